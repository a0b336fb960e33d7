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
