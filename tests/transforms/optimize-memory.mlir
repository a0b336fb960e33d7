// RUN: dfa opt %s --optimize-memory | FileCheck %s
// RUN: dfa opt %s --cse --remove-dead-stores | FileCheck %s --check-prefix=ALONE

llvm.mlir.global @a(0 : i32) : i32
llvm.mlir.global @b(0 : i32) : i32
llvm.func @unknown()
llvm.func @abort()
llvm.func @personality(...) -> i32
llvm.func @malloc(i64) -> (!llvm.ptr {llvm.noalias})
llvm.func @look(!llvm.ptr {llvm.nocapture, llvm.readonly})
llvm.func @length(!llvm.ptr) -> i32 attributes {memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}
llvm.func @root(i32) -> i32 attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = write, targetMem0 = none, targetMem1 = none>}

llvm.func @set_a(%x: i32) {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.return
}
llvm.func @get(%p: !llvm.ptr) -> i32 {
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}
llvm.func weak @replaceable() {
  llvm.return
}
llvm.func @require(%c: i1) {
  llvm.cond_br %c, ^fine, ^fail
^fine:
  llvm.return
^fail:
  llvm.call @abort() : () -> ()
  llvm.unreachable
}

// CHECK-LABEL: @other_global
// CHECK: %[[A:.*]] = llvm.load %a
// CHECK-NEXT: llvm.add %[[A]], %x
// ALONE-LABEL: @other_global
// ALONE-COUNT-2: llvm.load
llvm.func @other_global(%x: i32, %y: i32) -> i32 {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  %b = llvm.mlir.addressof @b : !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.store %x, %b : i32, !llvm.ptr
  llvm.call @set_a(%y) : (i32) -> ()
  %u = llvm.load %a : !llvm.ptr -> i32
  %v = llvm.load %b : !llvm.ptr -> i32
  %r = llvm.add %u, %v : i32
  llvm.return %r : i32
}

// CHECK-LABEL: @not_kept
// CHECK: llvm.store %x, %own
// CHECK-NEXT: %first = llvm.call @get
// CHECK-NEXT: llvm.call @unknown
// CHECK-NEXT: llvm.add %first, %x
llvm.func @not_kept(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %own : i32, !llvm.ptr
  %first = llvm.call @get(%own) : (!llvm.ptr) -> i32
  llvm.call @unknown() : () -> ()
  %second = llvm.call @get(%own) : (!llvm.ptr) -> i32
  %v = llvm.load %own : !llvm.ptr -> i32
  %r = llvm.add %second, %v : i32
  llvm.return %r : i32
}

// CHECK-LABEL: @body_is_not_trusted
// CHECK: llvm.load
llvm.func @body_is_not_trusted(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @replaceable() : () -> ()
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}

// A path that does not return changes nothing for what follows, but sees the first store.
// CHECK-LABEL: @checked
// CHECK-COUNT-2: llvm.store
// CHECK-NEXT: llvm.return %x
llvm.func @checked(%p: !llvm.ptr, %x: i32, %y: i32, %c: i1) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @require(%c) : (i1) -> ()
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return %v : i32
}

// CHECK-LABEL: @caught
// CHECK: llvm.landingpad
// CHECK-NEXT: llvm.load
llvm.func @caught(%p: !llvm.ptr, %x: i32, %c: i1) -> i32 attributes {personality = @personality} {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.invoke @require(%c) to ^done unwind ^catch : (i1) -> ()
^done:
  llvm.return %x : i32
^catch:
  %e = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}

// Attributes need no summary. A call that may set `errno` may write through any pointer.
// ALONE-LABEL: @promised
// ALONE-NOT: llvm.load
// ALONE: llvm.call @root(%x)
// ALONE-NEXT: llvm.load %p
// ALONE-NOT: llvm.load
// ALONE: llvm.add %w, %x
llvm.func @promised(%p: !llvm.ptr, %x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %own : i32, !llvm.ptr
  llvm.call @look(%own) : (!llvm.ptr) -> ()
  llvm.store %x, %p : i32, !llvm.ptr
  %n = llvm.call @length(%p) : (!llvm.ptr) -> i32
  %u = llvm.load %p : !llvm.ptr -> i32
  %v = llvm.call @root(%u) : (i32) -> i32
  %w = llvm.load %p : !llvm.ptr -> i32
  %z = llvm.load %own : !llvm.ptr -> i32
  %r = llvm.add %w, %z : i32
  llvm.return %r : i32
}

// The caller still sees what a `noalias` argument holds at the end.
// ALONE-LABEL: @distinct
// ALONE-NOT: llvm.load
// ALONE: llvm.store %x, %p
// ALONE-NOT: llvm.load
// ALONE: llvm.add %x, %x
llvm.func @distinct(%p: !llvm.ptr {llvm.noalias}, %q: !llvm.ptr, %x: i32, %n: i64) -> i32 {
  %new = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %x, %new : i32, !llvm.ptr
  llvm.store %n, %q : i64, !llvm.ptr
  %u = llvm.load %p : !llvm.ptr -> i32
  %v = llvm.load %new : !llvm.ptr -> i32
  %r = llvm.add %u, %v : i32
  llvm.return %r : i32
}

// CHECK-LABEL: @shared_address
// CHECK-NEXT: %[[FIELD:.*]] = llvm.getelementptr inbounds %p[1]
// CHECK-NEXT: llvm.cond_br
// CHECK-NOT: {{getelementptr|store}}
// CHECK: llvm.store %x, %[[FIELD]]
llvm.func @shared_address(%p: !llvm.ptr, %x: i32, %c: i1) -> i32 {
  llvm.cond_br %c, ^left, ^right
^left:
  %l = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %v = llvm.load %l : !llvm.ptr -> i32
  llvm.store %v, %l : i32, !llvm.ptr
  llvm.return %v : i32
^right:
  %r = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %r : i32, !llvm.ptr
  llvm.return %x : i32
}

// In the next trip, the same operands give another cell.
// ALONE-LABEL: @moving
// ALONE: scf.for
// ALONE-NEXT: memref.store %x
// ALONE: memref.store %y
func.func @moving(%m: memref<8xi32>, %x: i32, %y: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %m[%i] : memref<8xi32>
  }
  memref.store %y, %m[%c0] : memref<8xi32>
  return
}

// The second select is replaced by the first, after the uses of that have been looked at.
// ALONE-LABEL: @equal_merges
// ALONE: llvm.call @unknown
// ALONE-NEXT: llvm.load %b
llvm.func @equal_merges(%out: !llvm.ptr, %x: i32, %c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %b = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %first = llvm.select %c, %a, %b : i1, !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  %second = llvm.select %c, %a, %b : i1, !llvm.ptr
  llvm.store %a, %out : !llvm.ptr, !llvm.ptr
  llvm.store %second, %out : !llvm.ptr, !llvm.ptr
  llvm.store %x, %b : i32, !llvm.ptr
  llvm.call @unknown() : () -> ()
  %v = llvm.load %b : !llvm.ptr -> i32
  llvm.return %v : i32
}
