// Two layers, with a dynamic batch.
#m = affine_map<(i, j) -> (i, j)>
#b = affine_map<(i, j) -> (j)>
func.func @mlp(%x: tensor<?x4xf32>, %w1: tensor<4x10xf32>, %b1: tensor<10xf32>, %w2: tensor<10x3xf32>, %b2: tensor<3xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e1 = tensor.empty(%n) : tensor<?x10xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<?x10xf32>) -> tensor<?x10xf32>
  %h = linalg.matmul ins(%x, %w1 : tensor<?x4xf32>, tensor<4x10xf32>) outs(%z1 : tensor<?x10xf32>) -> tensor<?x10xf32>
  %wide = linalg.broadcast ins(%b1 : tensor<10xf32>) outs(%e1 : tensor<?x10xf32>) dimensions = [0]
  %s = linalg.add ins(%h, %wide : tensor<?x10xf32>, tensor<?x10xf32>) outs(%e1 : tensor<?x10xf32>) -> tensor<?x10xf32>
  %r = linalg.generic {indexing_maps = [#m, #m], iterator_types = ["parallel", "parallel"]} ins(%s : tensor<?x10xf32>) outs(%e1 : tensor<?x10xf32>) {
  ^bb0(%a: f32, %o: f32):
    %p = arith.maximumf %a, %zero : f32
    linalg.yield %p : f32
  } -> tensor<?x10xf32>
  %e2 = tensor.empty(%n) : tensor<?x3xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<?x3xf32>) -> tensor<?x3xf32>
  %y = linalg.matmul ins(%r, %w2 : tensor<?x10xf32>, tensor<10x3xf32>) outs(%z2 : tensor<?x3xf32>) -> tensor<?x3xf32>
  %out = linalg.generic {indexing_maps = [#m, #b, #m], iterator_types = ["parallel", "parallel"]} ins(%y, %b2 : tensor<?x3xf32>, tensor<3xf32>) outs(%e2 : tensor<?x3xf32>) {
  ^bb0(%a: f32, %c: f32, %o: f32):
    %p = arith.addf %a, %c : f32
    linalg.yield %p : f32
  } -> tensor<?x3xf32>
  return %out : tensor<?x3xf32>
}
