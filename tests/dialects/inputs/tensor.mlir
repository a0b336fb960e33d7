#first = 0 : i64
#axes = array<i64: 1>
func.func @elements(%t: tensor<4x?xf32>, %u: tensor<*xf32>, %z: tensor<f32>, %x: f32, %i: index) {
  %0 = tensor.bitcast %t : tensor<4x?xf32> to tensor<4x8xui32>
  %1 = tensor.cast %u {note} : tensor<*xf32> to tensor<4x?xf32>
  %2 = tensor.concat dim(0) %t, %t : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<8x3xf32>
  %alone = tensor.concat dim(#first) %t : (tensor<4x?xf32>) -> tensor<4x?xf32>
  %3 = tensor.dim {note} %u, %i : tensor<*xf32>
  %4 = tensor.rank %u : tensor<*xf32>
  %5 = tensor.empty(%i) : tensor<4x?xf32, "encoded">
  %6 = tensor.empty() : tensor<f32>
  %7 = tensor.splat %x : tensor<4xf32>
  %8 = tensor.splat %x[%i, %i] : tensor<?x2x?xf32>
  %9 = tensor.from_elements %x, %x : tensor<2x1xf32>
  %10 = tensor.from_elements : tensor<0xf32>
  %11 = tensor.extract %t[%i, %i] : tensor<4x?xf32>
  %12 = tensor.extract %z[] : tensor<f32>
  %13 = tensor.insert %x into %t[%i, %i] : tensor<4x?xf32>
  return
}
func.func @slices(%t: tensor<8x16xf32>, %s: tensor<4xf32>, %at: tensor<3x1xi32>, %g: tensor<3x16xf32>, %i: index) {
  %0 = tensor.extract_slice %t[0, %i] [2, %i] [4, %i] : tensor<8x16xf32> to tensor<2x?xf32>
  %1 = tensor.extract_slice %t[7, 12] [1, 4] [1, 1] : tensor<8x16xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %s into %t[%i, 0] [1, 4] [1, 2] : tensor<4xf32> into tensor<8x16xf32>
  %3 = tensor.gather %t[%at] gather_dims([0]) : (tensor<8x16xf32>, tensor<3x1xi32>) -> tensor<3x1x16xf32>
  %4 = tensor.gather %t[%at] gather_dims(#axes) unique : (tensor<8x16xf32>, tensor<3x1xi32>) -> tensor<3x8xf32>
  %5 = tensor.scatter %g into %t[%at] scatter_dims([0]) unique : (tensor<3x16xf32>, tensor<8x16xf32>, tensor<3x1xi32>) -> tensor<8x16xf32>
  %6 = scf.forall (%j) in (8) shared_outs(%o = %t) -> (tensor<8x16xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%j, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x16xf32>
    }
  } {mapping = [#gpu.thread<x>]}
  return
}
func.func @shapes(%t: tensor<6x?xf32>, %s: tensor<2x3xf32>, %one: tensor<1x1xf32>, %z: tensor<f32>, %n: tensor<2xi32>, %m: tensor<?xindex>, %x: f32, %i: index) {
  %0 = tensor.reshape %s(%n) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %1 = tensor.reshape %t(%m) : (tensor<6x?xf32>, tensor<?xindex>) -> tensor<*xf32>
  %2 = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 3, %i, 4] : tensor<6x?xf32> into tensor<2x3x?x4xf32>
  %3 = tensor.expand_shape %z [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
  %4 = tensor.collapse_shape %s [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %5 = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
  %6 = tensor.generate %i {
  ^bb0(%a: index, %b: index):
    tensor.yield %x : f32
  } {note} : tensor<2x?xf32>
  %7 = tensor.generate {
    tensor.yield %x : f32
  } : tensor<f32>
  %8 = tensor.pad %s low[1, %i] high[2, 0] {
  ^bb0(%a: index, %b: index):
    tensor.yield %x : f32
  } : tensor<2x3xf32> to tensor<5x?xf32>
  %9 = tensor.pad %t nofold low[0, 0] high[0, 1] {
  ^bb0(%a: index, %b: index):
    tensor.yield %x {note} : f32
  } {note} : tensor<6x?xf32> to tensor<6x9xf32>
  return
}
