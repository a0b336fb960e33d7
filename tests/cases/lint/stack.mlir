// CHECKS: use-after-free,double-free,leak
// Stack objects that are used after their function, their scope or their lifetime mark ends.
func.func private @scratch(%x: f32) -> memref<4xf32> {
  %a = memref.alloca() : memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  return %a : memref<4xf32>
}
func.func private @same(%a: memref<4xf32>) -> memref<4xf32> {
  return %a : memref<4xf32>
}
func.func @returned(%x: f32) -> f32 {
  %a = call @scratch(%x) : (f32) -> memref<4xf32>
  %y = affine.load %a[0] : memref<4xf32>  // BUG: use-after-free
  %own = memref.alloca() : memref<4xf32>
  %b = call @same(%own) : (memref<4xf32>) -> memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  return %y : f32
}
llvm.func @fill(!llvm.ptr)
llvm.func @returned_to_unknown_callers() -> !llvm.ptr {
  %n = llvm.mlir.constant(16 : i64) : i64
  %buffer = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  llvm.call @fill(%buffer) : (!llvm.ptr) -> ()
  llvm.return %buffer : !llvm.ptr  // BUG: use-after-free
}
func.func @small_on_the_stack(%small: i1, %other: memref<4xf32>, %x: f32) -> memref<4xf32> {
  %a = memref.alloca() : memref<4xf32>
  %used = arith.select %small, %a, %other : memref<4xf32>
  affine.store %x, %used[0] : memref<4xf32>
  %result = arith.select %small, %other, %used : memref<4xf32>
  return %result : memref<4xf32>
}
func.func @scope(%x: f32) {
  %outer = memref.alloca() : memref<4xf32>
  %r:2 = memref.alloca_scope -> (memref<4xf32>, memref<4xf32>) {
    %inner = memref.alloca() : memref<4xf32>
    affine.store %x, %inner[0] : memref<4xf32>
    memref.alloca_scope.return %outer, %inner : memref<4xf32>, memref<4xf32>
  }
  affine.store %x, %r#0[0] : memref<4xf32>
  affine.store %x, %r#1[0] : memref<4xf32>  // BUG: use-after-free
  return
}
llvm.func @marks(%x: i32, %again: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %a = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.br ^loop
^loop:
  llvm.intr.lifetime.start %a : !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.intr.lifetime.end %a : !llvm.ptr
  llvm.cond_br %again, ^loop, ^done
^done:
  %y = llvm.load %a : !llvm.ptr -> i32  // BUG: use-after-free
  llvm.return %y : i32
}
