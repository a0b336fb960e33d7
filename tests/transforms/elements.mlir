// RUN: dfa opt -O %s | FileCheck %s
// RUN: dfa opt -O %s | mlir-opt-22

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: @a_splat_of_any_size
// CHECK-NEXT: arith.constant dense<42> : tensor<1000000x1000000xi32>
// CHECK-NEXT: return
func.func @a_splat_of_any_size() -> tensor<1000000x1000000xi32> {
  %six = arith.constant dense<6> : tensor<1000000x1000000xi32>
  %seven = arith.constant 7 : i32
  %sevens = tensor.splat %seven : tensor<1000000x1000000xi32>
  %product = arith.muli %six, %sevens : tensor<1000000x1000000xi32>
  return %product : tensor<1000000x1000000xi32>
}

// CHECK-LABEL: @small_dense_tensors
// CHECK-DAG: %[[T:.*]] = arith.constant dense<{{\[\[}}2, 3], [4, 5]]> : tensor<2x2xi8>
// CHECK-DAG: %[[E:.*]] = arith.constant 4 : i8
// CHECK: return %[[T]], %[[E]]
func.func @small_dense_tensors() -> (tensor<2x2xi8>, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %b = arith.constant dense<1> : tensor<4xi8>
  %sum = arith.addi %a, %b : tensor<4xi8>
  %square = tensor.expand_shape %sum [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  %e = tensor.extract %square[%c1, %c0] : tensor<2x2xi8>
  return %square, %e : tensor<2x2xi8>, i8
}

// CHECK-LABEL: @moving_unequal_elements_gives_no_copy_of_them
// CHECK: %[[SWAPPED:.*]] = arith.constant dense<[2, 1]> : vector<2xi8>
// CHECK: %[[TRANSPOSED:.*]] = linalg.transpose
// CHECK: return %[[TRANSPOSED]], %[[SWAPPED]]
func.func @moving_unequal_elements_gives_no_copy_of_them() -> (tensor<2x2xi8>, vector<2xi8>) {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %t = linalg.transpose ins(%a : tensor<2x2xi8>) outs(%a : tensor<2x2xi8>) permutation = [1, 0]
  %v = arith.constant dense<[1, 2]> : vector<2xi8>
  %s = vector.shuffle %v, %v [1, 0] : vector<2xi8>, vector<2xi8>
  return %t, %s : tensor<2x2xi8>, vector<2xi8>
}

// CHECK-LABEL: @static_sizes
// CHECK-DAG: %[[FOUR:.*]] = arith.constant 4 : index
// CHECK-DAG: %[[FIVE:.*]] = arith.constant 5 : index
// CHECK: %[[DYNAMIC:.*]] = tensor.dim
// CHECK-NEXT: return %[[DYNAMIC]], %[[FOUR]], %[[FIVE]]
func.func @static_sizes(%t: tensor<?x4xf32>, %m: memref<5x?xf32>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.dim %t, %c0 : tensor<?x4xf32>
  %b = tensor.dim %t, %c1 : tensor<?x4xf32>
  %c = memref.dim %m, %c0 : memref<5x?xf32>
  return %a, %b, %c : index, index, index
}

// CHECK-LABEL: @an_extract_of_an_insert
// CHECK: %[[OPEN:.*]] = tensor.extract
// CHECK-NEXT: return %x, %y, %[[OPEN]]
func.func @an_extract_of_an_insert(%t: tensor<?xf32>, %x: f32, %y: f32, %i: index) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.insert %x into %t[%c0] : tensor<?xf32>
  %b = tensor.insert %y into %a[%c1] : tensor<?xf32>
  %first = tensor.extract %b[%c0] : tensor<?xf32>
  %c = tensor.insert %y into %b[%i] : tensor<?xf32>
  %second = tensor.extract %c[%i] : tensor<?xf32>
  %open = tensor.extract %c[%c0] : tensor<?xf32>
  return %first, %second, %open : f32, f32, f32
}

// CHECK-LABEL: @a_fill_stays_and_an_empty_tensor_holds_anything
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: %[[FULL:.*]] = linalg.fill
// CHECK: %[[ANY:.*]] = tensor.extract
// CHECK-NEXT: return %[[FULL]], %[[ONE]], %[[ANY]]
func.func @a_fill_stays_and_an_empty_tensor_holds_anything(%i: index, %j: index) -> (tensor<8xi32>, i32, i32) {
  %one = arith.constant 1 : i32
  %empty = tensor.empty() : tensor<8xi32>
  %full = linalg.fill ins(%one : i32) outs(%empty : tensor<8xi32>) -> tensor<8xi32>
  %known = tensor.extract %full[%i] : tensor<8xi32>
  %some = tensor.insert %one into %empty[%j] : tensor<8xi32>
  %any = tensor.extract %some[%i] : tensor<8xi32>
  return %full, %known, %any : tensor<8xi32>, i32, i32
}

// CHECK-LABEL: @dead_inputs_and_results
// CHECK: linalg.generic {{.*}} ins(%a : tensor<8xi32>) outs(%a : tensor<8xi32>)
// CHECK-NOT: arith.cmpi
// CHECK: linalg.reduce { arith.addi } ins(%{{.*}} : tensor<8xi32>) outs(%z : tensor<i32>)
// CHECK: linalg.map { math.absi } ins(%b : tensor<8xi32>)
func.func @dead_inputs_and_results(%a: tensor<8xi32>, %b: tensor<8xi32>, %z: tensor<i32>) -> (tensor<i32>, tensor<8xi32>) {
  %threes = arith.constant dense<3> : tensor<8xi32>
  %eight = arith.constant 8 : index
  %g:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%a, %b, %threes : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>) outs(%a, %b : tensor<8xi32>, tensor<8xi32>) {
  ^bb0(%x: i32, %y: i32, %three: i32, %o: i32, %p: i32):
    %i = linalg.index 0 : index
    %inside = arith.cmpi ult, %i, %eight : index
    %m = arith.muli %x, %three : i32
    %r = arith.select %inside, %m, %y : i32
    linalg.yield %r, %y : i32, i32
  } -> (tensor<8xi32>, tensor<8xi32>)
  %r:2 = linalg.reduce ins(%g#1, %g#0 : tensor<8xi32>, tensor<8xi32>) outs(%z, %z : tensor<i32>, tensor<i32>) dimensions = [0]
    (%x: i32, %y: i32, %p: i32, %q: i32) {
      %s = arith.muli %p, %x : i32
      %t = arith.addi %q, %y : i32
      linalg.yield %s, %t : i32, i32
    }
  %m = linalg.map ins(%a, %b : tensor<8xi32>, tensor<8xi32>) outs(%a : tensor<8xi32>)
    (%x: i32, %y: i32, %o: i32) {
      %s = math.absi %y : i32
      linalg.yield %s : i32
    }
  return %r#1, %m : tensor<i32>, tensor<8xi32>
}

// CHECK-LABEL: @a_masked_op_stays_in_its_mask
// CHECK: vector.mask %m { vector.transfer_read
func.func @a_masked_op_stays_in_its_mask(%m: vector<4xi1>, %i: index) -> vector<4xi32> {
  %t = arith.constant dense<1> : tensor<8xi32>
  %one = arith.constant 1 : i32
  %v = vector.mask %m { vector.transfer_read %t[%i], %one : tensor<8xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %v : vector<4xi32>
}
