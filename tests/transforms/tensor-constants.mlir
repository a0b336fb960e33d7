// RUN: dfa opt --canonicalize %s | FileCheck %s
// RUN: dfa opt --sccp --dce %s | FileCheck %s

// CHECK-LABEL: @slice_of_constants
// CHECK-NEXT: dense<[4, 6, 8]>
// CHECK-NEXT: return
func.func @slice_of_constants() -> tensor<3xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = arith.constant dense<[[0, 0], [7, 8]]> : tensor<2x2xi32>
  %j = tensor.concat dim(1) %a, %b : (tensor<2x3xi32>, tensor<2x2xi32>) -> tensor<2x5xi32>
  %s = tensor.extract_slice %j[1, 0] [1, 3] [1, 2] : tensor<2x5xi32> to tensor<3xi32>
  return %s : tensor<3xi32>
}

// CHECK-LABEL: @slice_into_constant
// CHECK-NEXT: dense<{{\[}}[1, 2, 3], [7, 5, 8]]>
// CHECK-NEXT: return
func.func @slice_into_constant() -> tensor<2x3xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = arith.constant dense<[7, 8]> : tensor<2xi32>
  %r = tensor.insert_slice %b into %a[1, 0] [1, 2] [1, 2] : tensor<2xi32> into tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// CHECK-LABEL: @slice_at_unknown_place
// CHECK: tensor.insert_slice
func.func @slice_at_unknown_place(%i: index) -> tensor<3xi32> {
  %a = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %b = arith.constant dense<[7, 8]> : tensor<2xi32>
  %r = tensor.insert_slice %b into %a[%i] [2] [1] : tensor<2xi32> into tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @broadcast_and_transpose
// CHECK-NEXT: dense<{{\[\[}}[1, 2], [1, 2], [1, 2]]]>
// CHECK-NEXT: return
func.func @broadcast_and_transpose() -> vector<1x3x2xi32> {
  %a = arith.constant dense<[[1], [2]]> : vector<2x1xi32>
  %b = vector.broadcast %a : vector<2x1xi32> to vector<1x2x3xi32>
  %r = vector.transpose %b, [0, 2, 1] : vector<1x2x3xi32> to vector<1x3x2xi32>
  return %r : vector<1x3x2xi32>
}

// CHECK-LABEL: @rows_of_vectors
// CHECK-NEXT: dense<{{\[}}[5, 6], [5, 6], [1, 2]]>
// CHECK-NEXT: return
func.func @rows_of_vectors() -> vector<3x2xi32> {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %b = arith.constant dense<[[5, 6]]> : vector<1x2xi32>
  %s = vector.shuffle %a, %b [2, 1, 0] : vector<2x2xi32>, vector<1x2xi32>
  %e = vector.extract %s[0] : vector<2xi32> from vector<3x2xi32>
  %r = vector.insert %e, %s [1] : vector<2xi32> into vector<3x2xi32>
  return %r : vector<3x2xi32>
}

// CHECK-LABEL: @strided_slices
// CHECK-NEXT: dense<{{\[}}[1, 2, 3], [4, 7, 2]]>
// CHECK-NEXT: return
func.func @strided_slices() -> vector<2x3xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %b = arith.constant dense<[1, 2]> : vector<2xi32>
  %c = arith.constant dense<[7, 8]> : vector<2xi32>
  %m = vector.interleave %b, %c : vector<2xi32> -> vector<4xi32>
  %e = vector.extract_strided_slice %m {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %r = vector.insert_strided_slice %e, %a {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// CHECK-LABEL: @poison_lanes
// CHECK: vector.shuffle
// CHECK: vector.extract
func.func @poison_lanes() -> (vector<2xi32>, i32) {
  %a = arith.constant dense<[1, 2]> : vector<2xi32>
  %s = vector.shuffle %a, %a [-1, 0] : vector<2xi32>, vector<2xi32>
  %e = vector.extract %a[-1] : i32 from vector<2xi32>
  return %s, %e : vector<2xi32>, i32
}
