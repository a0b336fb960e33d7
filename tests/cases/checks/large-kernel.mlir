// RUN: sed s/addf/subf/ %s > %t && not dfa check %s %t --examples 1 --save %t.dir 2> %t.err && grep refuted %t.err
// A kernel that takes more steps than a run first gets still has an answer.
func.func @gemm(%A: memref<68x68xf32>, %B: memref<68x68xf32>, %C: memref<68x68xf32>) {
  affine.for %i = 0 to 68 { affine.for %j = 0 to 68 { affine.for %k = 0 to 68 {
    %a = affine.load %A[%i, %k] : memref<68x68xf32>
    %b = affine.load %B[%k, %j] : memref<68x68xf32>
    %c = affine.load %C[%i, %j] : memref<68x68xf32>
    %m = arith.mulf %a, %b : f32
    %s = arith.addf %c, %m : f32
    affine.store %s, %C[%i, %j] : memref<68x68xf32>
  }}}
  return
}
