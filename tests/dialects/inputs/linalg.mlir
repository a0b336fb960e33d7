#id = affine_map<(d0, d1) -> (d0, d1)>
#row = affine_map<(d0, d1) -> (d0)>
#none = affine_map<(d0, d1) -> ()>
#flip = affine_map<(d0, d1) -> (d1, d0)>
#km = affine_map<(d0, d1, d2) -> (d2, d0)>
#k = affine_map<(d0, d1, d2) -> (d2)>
#kn = affine_map<(d0, d1, d2) -> (d2, d1)>
#mn = affine_map<(d0, d1, d2) -> (d0, d1)>
#bkm = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>
#skn = affine_map<(d0, d1, d2, d3) -> (d3, d2)>
#bmn = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#smn = affine_map<(d0, d1, d2, d3) -> (d1, d2)>
#trait = {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
func.func @generic(%t: tensor<4x8xf32>, %r: tensor<4xf32>, %m: memref<4x8xindex>, %x: f32, %v: vector<2xf32>) {
  %0:2 = linalg.generic {doc = "sums", indexing_maps = [#id, #none, #none, #row, #id], iterator_types = ["parallel", "reduction"], library_call = "sums"} ins(%t, %x, %v : tensor<4x8xf32>, f32, vector<2xf32>) outs(%r, %t : tensor<4xf32>, tensor<4x8xf32>) attrs = {note} {
  ^bb0(%a: f32, %b: f32, %w: vector<2xf32>, %c: f32, %d: f32):
    %s = arith.addf %a, %c : f32
    linalg.yield %s, %b {note} : f32, f32
  } -> (tensor<4xf32>, tensor<4x8xf32>)
  linalg.generic #trait outs(%m : memref<4x8xindex>) {
  ^bb0(%a: index):
    %i = linalg.index 1 : index
    %j = affine.load %m[%i, symbol(%i)] : memref<4x8xindex>
    linalg.yield %j : index
  }
  linalg.generic #trait {note} ins(%t : tensor<4x8xf32>) {
  ^bb0(%a: f32):
    linalg.yield
  }
  return
}
func.func @regions(%t: tensor<4x8xf32>, %f: tensor<8x4xf32>, %r: tensor<4xf32>, %c: tensor<4x8xi1>, %m: memref<?xi32>, %s: memref<i32>, %x: f32) {
  %0 = linalg.map { arith.addf } ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%t : tensor<4x8xf32>)
  %1 = linalg.map { arith.cmpf {fastmath = #arith.fastmath<nnan>, note, predicate = 2 : i64} } ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%c : tensor<4x8xi1>) {note}
  %2 = linalg.map outs(%t : tensor<4x8xf32>)
    (%o: f32) {
    linalg.yield %x : f32
  }
  %3 = linalg.map ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%t : tensor<4x8xf32>)
    (%a: f32, %b: f32, %o: f32) {
    %d = arith.subf %b, %a : f32
    linalg.yield %d : f32
  }
  linalg.map { my.step {by = 2 : i64} } ins(%m : memref<?xi32>) outs(%m : memref<?xi32>)
  %4 = linalg.reduce { arith.subf } ins(%t : tensor<4x8xf32>) outs(%r : tensor<4xf32>) dimensions = [1]
  linalg.reduce ins(%m : memref<?xi32>) outs(%s : memref<i32>) dimensions = [0] {note}
    (%a: i32, %o: i32) {
    %d = arith.subi %a, %o : i32
    linalg.yield %d : i32
  }
  %5:2 = linalg.reduce ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%r, %r : tensor<4xf32>, tensor<4xf32>) dimensions = [1]
    (%a: f32, %b: f32, %o: f32, %p: f32) {
    linalg.yield %b, %o : f32, f32
  }
  %6 = linalg.transpose ins(%t : tensor<4x8xf32>) outs(%f : tensor<8x4xf32>) permutation = [1, 0] {note}
  %7 = linalg.broadcast ins(%r : tensor<4xf32>) outs(%f : tensor<8x4xf32>) dimensions = [0]
  linalg.broadcast {note} ins(%s : memref<i32>) outs(%m : memref<?xi32>) dimensions = [0]
  return
}
func.func @named(%t: tensor<4x8xf32>, %f: tensor<8x4xf32>, %q: tensor<4x4xf32>, %k: tensor<8xf32>, %b: tensor<2x8x4xf32>, %o: tensor<2x4x4xf32>, %n: memref<4x4xi8>, %w: memref<4x4xi32>, %x: f32, %i: tensor<1x9x2xf32>, %h: tensor<3x2x5xf32>, %y: tensor<1x3x5xf32>) {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4x8xf32>) -> tensor<4x8xf32>
  %1 = linalg.add {note} ins(%t, %x : tensor<4x8xf32>, f32) outs(%t : tensor<4x8xf32>) -> tensor<4x8xf32>
  %2 = linalg.matmul ins(%t, %f : tensor<4x8xf32>, tensor<8x4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = linalg.matmul indexing_maps = [#km, #k, #mn] ins(%f, %k : tensor<8x4xf32>, tensor<8xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.matmul ins(%n, %n : memref<4x4xi8>, memref<4x4xi8>) outs(%w : memref<4x4xi32>) {cast = #linalg.type_fn<cast_unsigned>}
  linalg.copy {cast = #linalg.type_fn<cast_signed>} ins(%n : memref<4x4xi8>) outs(%w : memref<4x4xi32>)
  %4 = linalg.batch_matmul indexing_maps = [#bkm, #skn, #bmn] ins(%b, %f : tensor<2x8x4xf32>, tensor<8x4xf32>) outs(%o : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  %5 = linalg.batch_reduce_matmul indexing_maps = [#bkm, #skn, #smn] ins(%b, %f : tensor<2x8x4xf32>, tensor<8x4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.contract indexing_maps = [#km, #kn, #mn] {cast = #linalg.type_fn<cast_unsigned>} ins(%n, %n : memref<4x4xi8>, memref<4x4xi8>) outs(%w : memref<4x4xi32>)
  %odd = linalg.contract indexing_maps = [#km, #kn, #mn] ins(%w, %w : memref<4x4xi32>, memref<4x4xi32>) outs(%w : memref<4x4xi32>) -> memref<4x4xi32>
  %6 = linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%t : tensor<4x8xf32>) outs(%t : tensor<4x8xf32>) -> tensor<4x8xf32>
  %7 = linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = [#flip, #none, #id] {note} ins(%f, %x : tensor<8x4xf32>, f32) outs(%t : tensor<4x8xf32>) -> tensor<4x8xf32>
  %8 = linalg.conv_1d_nwc_wcf {dilations = dense<2> : vector<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%i, %h : tensor<1x9x2xf32>, tensor<3x2x5xf32>) outs(%y : tensor<1x3x5xf32>) -> tensor<1x3x5xf32>
  %9 = linalg.conv_1d_nwc_wcf <{strides = dense<3> : tensor<1xi64>}> ins(%i, %h : tensor<1x9x2xf32>, tensor<3x2x5xf32>) outs(%y : tensor<1x3x5xf32>) -> tensor<1x3x5xf32>
  return
}
func.func @others(%t: tensor<8x6xf32>, %p: tensor<3x2x4x2xf32>, %d: tensor<8x?x?xf32>, %m: memref<4x?xf32>, %x: f32, %i: index) {
  %0 = linalg.pack %t outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %p : tensor<8x6xf32> -> tensor<3x2x4x2xf32>
  %1 = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [1] inner_tiles = [%i] into %d {note} : tensor<8x6xf32> -> tensor<8x?x?xf32>
  %2 = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %t : tensor<3x2x4x2xf32> -> tensor<8x6xf32>
  %3 = linalg.unpack %d inner_dims_pos = [1] inner_tiles = [%i] into %t : tensor<8x?x?xf32> -> tensor<8x6xf32>
  %4 = linalg.softmax dimension(1) ins(%t : tensor<8x6xf32>) outs(%t : tensor<8x6xf32>) -> tensor<8x6xf32>
  linalg.softmax {note} dimension(0) ins(%m : memref<4x?xf32>) outs(%m : memref<4x?xf32>)
  return
}
func.func @winograd(%f: tensor<2x3x3x5xf32>, %g: tensor<6x6x5x2xf32>, %i: tensor<2x10x1x5xf32>, %j: tensor<6x1x2x1x2x5xf32>, %v: tensor<6x6x3x3x2x7xf32>, %o: tensor<2x6x6x7xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%g : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%i : tensor<2x10x1x5xf32>) outs(%j : tensor<6x1x2x1x2x5xf32>) -> tensor<6x1x2x1x2x5xf32>
  %2 = linalg.winograd_output_transform {note} fmr(F_2_5) ins(%v : tensor<6x6x3x3x2x7xf32>) outs(%o : tensor<2x6x6x7xf32>) -> tensor<2x6x6x7xf32>
  return
}
