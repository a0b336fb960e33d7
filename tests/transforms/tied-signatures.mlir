// RUN: dfa opt %s -O | FileCheck %s
// A signature stays as it is while an attribute speaks of its parts.
func.func private @use(i32)

// CHECK: @returned(%p: i32 {llvm.returned}) -> i32
func.func private @returned(%p: i32 {llvm.returned}) -> i32 {
  call @use(%p) : (i32) -> ()
  return %p : i32
}
// CHECK: @returned_at_the_call(%p: i32) -> i32
func.func private @returned_at_the_call(%p: i32) -> i32 {
  call @use(%p) : (i32) -> ()
  return %p : i32
}
// CHECK: @sized(%unused: i32, %size: i32)
func.func private @sized(%unused: i32, %size: i32) attributes {passthrough = [["allocsize", "8589934591"]]} {
  call @use(%size) : (i32) -> ()
  return
}
// CHECK: @variadic(%last: i32)
func.func private @variadic(%last: i32) attributes {func.varargs = true} {
  return
}
// The callee has its own copy, which is not at the address that the call passes.
// CHECK: @copied(%p: !llvm.ptr {llvm.byval = i32})
func.func private @copied(%p: !llvm.ptr {llvm.byval = i32}) {
  return
}
func.func @f(%x: i32, %p: !llvm.ptr) {
  %a = call @returned(%x) : (i32) -> i32
  %b = call @returned_at_the_call(%x) {arg_attrs = [{llvm.returned}]} : (i32) -> i32
  call @sized(%x, %x) : (i32, i32) -> ()
  call @variadic(%x) : (i32) -> ()
  call @copied(%p) : (!llvm.ptr) -> ()
  return
}

// CHECK: @bundled(%p: !llvm.ptr) -> !llvm.ptr
llvm.func internal @bundled(%p: !llvm.ptr) -> !llvm.ptr {
  llvm.return %p : !llvm.ptr
}
llvm.func @g(%p: !llvm.ptr) {
  %r = llvm.call @bundled(%p) ["clang.arc.attachedcall"(%p : !llvm.ptr)] : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}
