// CHECKS: out-of-bounds
func.func @inclusive(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca(%n) : memref<?xf32>
  %more = arith.addi %n, %c1 : index
  %b = memref.alloca(%more) : memref<?xf32>
  cf.br ^head(%c0 : index)
^head(%i: index):
  %go = arith.cmpi sle, %i, %n : index
  cf.cond_br %go, ^body, ^exit
^body:
  memref.store %x, %b[%i] : memref<?xf32>
  memref.store %x, %a[%i] : memref<?xf32>  // BUG: out-of-bounds
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^exit:
  return
}
func.func @downward(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %r = scf.while (%i = %n) : (index) -> index {
    %go = arith.cmpi sgt, %i, %c0 : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%i: index):
    %j = arith.subi %i, %c1 : index
    memref.store %x, %a[%j] : memref<?xf32>
    memref.store %x, %a[%i] : memref<?xf32>  // BUG: out-of-bounds
    scf.yield %j : index
  }
  return
}
llvm.func @malloc(i64) -> !llvm.ptr
llvm.mlir.global internal @table(dense<0> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.mlir.global external @elsewhere() : !llvm.array<0 x i32>
llvm.func @objects(%x: i32, %i: i64, %from: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %a = llvm.alloca %one x !llvm.array<4 x i32> : (i64) -> !llvm.ptr
  %last = llvm.getelementptr %a[3] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %last : i32, !llvm.ptr
  llvm.store %i, %last : i64, !llvm.ptr  // BUG: out-of-bounds
  %any = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %x, %any : i32, !llvm.ptr
  %g = llvm.mlir.addressof @table : !llvm.ptr
  %before = llvm.getelementptr %g[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %before : i32, !llvm.ptr  // BUG: out-of-bounds
  %e = llvm.mlir.addressof @elsewhere : !llvm.ptr
  llvm.store %x, %e : i32, !llvm.ptr
  %c17 = llvm.mlir.constant(17 : i64) : i64
  "llvm.intr.memcpy"(%a, %from, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%a, %from, %c17) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()  // BUG: out-of-bounds
  llvm.return
}
llvm.func @counter_in_a_slot(%n: i64, %x: i32) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %bytes = llvm.mul %n, %four : i64
  %p = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.store %zero, %slot : i64, !llvm.ptr
  llvm.br ^head
^head:
  %i = llvm.load %slot : !llvm.ptr -> i64
  %go = llvm.icmp "slt" %i, %n : i64
  llvm.cond_br %go, ^body, ^exit
^body:
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %x, %at : i32, !llvm.ptr
  %after = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %after : i32, !llvm.ptr  // BUG: out-of-bounds
  %next = llvm.add %i, %one : i64
  llvm.store %next, %slot : i64, !llvm.ptr
  llvm.br ^head
^exit:
  llvm.return
}
llvm.func internal @second(%p: !llvm.ptr, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q : i32, !llvm.ptr  // BUG: out-of-bounds
  llvm.return
}
llvm.func @too_small(%x: i32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %a = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.call @second(%a, %x) : (!llvm.ptr, i32) -> ()
  llvm.return
}
// RUN: not dfa lint %s --check out-of-bounds > %t && grep -q ': error: ' %t
func.func @array_of_one(%x: f32) {
  %a = memref.alloca() : memref<1xf32>
  affine.store %x, %a[1] : memref<1xf32>  // BUG: out-of-bounds
  return
}
llvm.func @field_of_a_word(%p: !llvm.ptr) -> i32 {
  %seven = llvm.mlir.constant(7 : i64) : i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  %g = llvm.mlir.addressof @table : !llvm.ptr
  %word = llvm.load %p : !llvm.ptr -> i64
  %field = llvm.and %word, %seven : i64
  %set = llvm.icmp "ne" %field, %zero : i64
  llvm.cond_br %set, ^look, ^look_too
^look:
  %at = llvm.getelementptr %g[%field] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %v = llvm.load %at : !llvm.ptr -> i32
  llvm.return %v : i32
^look_too:
  %w = llvm.load %g : !llvm.ptr -> i32
  llvm.return %w : i32
}
llvm.func @advancing_pointer(%x: i32) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %g = llvm.mlir.addressof @table : !llvm.ptr
  llvm.br ^head(%g, %zero : !llvm.ptr, i64)
^head(%p: !llvm.ptr, %i: i64):
  %go = llvm.icmp "slt" %i, %four : i64
  llvm.cond_br %go, ^body, ^exit
^body:
  llvm.store %x, %p : i32, !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q : i32, !llvm.ptr  // BUG: out-of-bounds
  %next = llvm.add %i, %one : i64
  llvm.br ^head(%q, %next : !llvm.ptr, i64)
^exit:
  llvm.return
}
