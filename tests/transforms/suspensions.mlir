// RUN: dfa opt %s -O | FileCheck %s
// Another thread may go on after a suspension, so what depends on the thread is computed again.
llvm.mlir.global internal thread_local @tl(7 : i32) : i32
llvm.func @use(!llvm.ptr, !llvm.ptr)
llvm.func @llvm.coro.suspend(!llvm.token, i1) -> i8

// CHECK-LABEL: @intrinsic
// CHECK-COUNT-2: threadlocal.address
// CHECK-NOT: threadlocal.address
llvm.func @intrinsic(%token: !llvm.token, %final: i1) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  %way = llvm.intr.coro.suspend %token, %final : i8
  %after = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @by_name
// CHECK-COUNT-2: threadlocal.address
// CHECK-NOT: threadlocal.address
llvm.func @by_name(%token: !llvm.token, %final: i1) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  %way = llvm.call_intrinsic "llvm.coro.suspend.retcon"() : () -> i1
  %after = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @as_a_call
// CHECK-COUNT-2: threadlocal.address
// CHECK-NOT: threadlocal.address
llvm.func @as_a_call(%token: !llvm.token, %final: i1) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  %way = llvm.call @llvm.coro.suspend(%token, %final) : (!llvm.token, i1) -> i8
  %after = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @unknown_op
// CHECK-COUNT-2: threadlocal.address
// CHECK-NOT: threadlocal.address
llvm.func @unknown_op(%token: !llvm.token, %final: i1) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  "fiber.switch"() : () -> ()
  %after = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @plain_call
// CHECK-COUNT-1: threadlocal.address
// CHECK-NOT: threadlocal.address
llvm.func @plain_call(%token: !llvm.token, %final: i1) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%tl, %tl) : (!llvm.ptr, !llvm.ptr) -> ()
  %after = "llvm.intr.threadlocal.address"(%tl) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @bare_address
// CHECK-COUNT-2: llvm.getelementptr
llvm.func @bare_address(%token: !llvm.token, %final: i1, %i: i64) {
  %tl = llvm.mlir.addressof @tl : !llvm.ptr
  %before = llvm.getelementptr %tl[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %way = llvm.intr.coro.suspend %token, %final : i8
  %again = llvm.mlir.addressof @tl : !llvm.ptr
  %after = llvm.getelementptr %again[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.call @use(%before, %after) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
