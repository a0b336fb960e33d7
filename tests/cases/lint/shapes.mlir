// CHECKS: out-of-bounds,division-by-zero
// Faults without a load or a division op: sizes that disagree, lanes, and divisors in maps.
func.func @short_input(%n: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %less = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  %a = tensor.empty(%n) : tensor<?xf32>
  %b = tensor.empty(%less) : tensor<?xf32>
  %sum = linalg.add ins(%a, %a : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  %bad = linalg.add ins(%sum, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>  // BUG: out-of-bounds
  return %sum, %bad : tensor<?xf32>, tensor<?xf32>
}
func.func @window(%in: memref<?xf32>, %filter: memref<3xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %in, %c0 : memref<?xf32>
  %valid = affine.apply affine_map<()[n] -> (n - 2)>()[%n]
  %good = memref.alloca(%valid) : memref<?xf32>
  %long = memref.alloca(%n) : memref<?xf32>
  linalg.conv_1d ins(%in, %filter : memref<?xf32>, memref<3xf32>) outs(%good : memref<?xf32>)
  linalg.conv_1d ins(%in, %filter : memref<?xf32>, memref<3xf32>) outs(%long : memref<?xf32>)  // BUG: out-of-bounds
  return
}
func.func @sizes_from_the_caller(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<4x4xf32> {
  %p = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = tensor.cast %p : tensor<?x?xf32> to tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
func.func @cast(%a: tensor<3xf32>) -> (tensor<3xf32>, tensor<4xf32>) {
  %any = tensor.cast %a : tensor<3xf32> to tensor<?xf32>
  %same = tensor.cast %any : tensor<?xf32> to tensor<3xf32>
  %more = tensor.cast %any : tensor<?xf32> to tensor<4xf32>  // BUG: out-of-bounds
  return %same, %more : tensor<3xf32>, tensor<4xf32>
}
func.func @lanes(%v: vector<4xf32>, %wide: vector<[4]xf32>, %k: index) {
  affine.for %i = 0 to 4 {
    %x = vector.extract %v[%i] : f32 from vector<4xf32>
  }
  affine.for %i = 0 to 5 {
    %x = vector.extract %wide[%i] : f32 from vector<[4]xf32>
    %w = vector.insert %x, %v[%i] : f32 into vector<4xf32>  // BUG: out-of-bounds
  }
  %y = vector.extract %v[%k] : f32 from vector<4xf32>
  %poison = vector.extract %v[-1] : f32 from vector<4xf32>
  return
}
func.func private @tiles(%n: index, %size: index) -> index {
  %count = affine.apply affine_map<()[n, s] -> (n ceildiv s)>()[%n, %size]  // BUG: division-by-zero
  return %count : index
}
func.func @divisors(%n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %rest = affine.apply affine_map<()[n, k] -> (n mod k)>()[%n, %k]
  affine.for %i = 0 to 4 {
    %row:2 = affine.delinearize_index %n into (%i) : index, index  // BUG: division-by-zero
  }
  %count = call @tiles(%n, %c0) : (index, index) -> index
  return %count : index
}
func.func @generated(%t: tensor<?xf32>, %u: tensor<4x8xf32>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %shifted = tensor.generate %n {
  ^bb0(%i: index):
    %same = tensor.extract %t[%i] : tensor<?xf32>
    %after = arith.addi %i, %c1 : index
    %next = tensor.extract %t[%after] : tensor<?xf32>  // BUG: out-of-bounds
    %before = arith.subi %i, %c1 : index
    %previous = tensor.extract %t[%before] : tensor<?xf32>  // BUG: out-of-bounds
    tensor.yield %next : f32
  } : tensor<?xf32>
  %transposed = tensor.generate {
  ^bb0(%i: index, %j: index):
    %right = tensor.extract %u[%j, %i] : tensor<4x8xf32>
    %wrong = tensor.extract %u[%i, %j] : tensor<4x8xf32>  // BUG: out-of-bounds
    tensor.yield %right : f32
  } : tensor<8x4xf32>
  %as_long_as_the_caller_says = tensor.generate %k {
  ^bb0(%i: index):
    %x = tensor.extract %t[%i] : tensor<?xf32>
    tensor.yield %x : f32
  } : tensor<?xf32>
  return
}
