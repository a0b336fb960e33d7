// Each function gives what its GIVES line says, or has the undefined behaviour of its STOPS line.

// GIVES: ([[poison, 7]], 2)
func.func @an_empty_tensor_is_poison() -> (tensor<1x?xi5>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 7 : i5
  %e = tensor.empty(%c2) : tensor<1x?xi5>
  %t = tensor.insert %x into %e[%c0, %c1] : tensor<1x?xi5>
  %u = tensor.cast %t : tensor<1x?xi5> to tensor<*xi5>
  %r = tensor.rank %u : tensor<*xi5>
  return %t, %r : tensor<1x?xi5>, index
}

// GIVES: ([[3, 4], [1, 2]], [[[2], [4]], [[1], [3]]], [[2, 1], [4, 3]], [4, 3])
func.func @gather_scatter_and_a_backward_slice()
    -> (tensor<2x2xi8>, tensor<2x2x1xi8>, tensor<2x2xi8>, tensor<2xi8>) {
  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %i = arith.constant dense<[[1], [0]]> : tensor<2x1xindex>
  %back = arith.constant -1 : index
  %a = tensor.gather %t[%i] gather_dims([0]) : (tensor<2x2xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>
  %b = tensor.gather %t[%i] gather_dims([1])
    : (tensor<2x2xi8>, tensor<2x1xindex>) -> tensor<2x2x1xi8>
  %j = arith.constant dense<[[0], [1]]> : tensor<2x1xindex>
  %c = tensor.scatter %b into %t[%j] scatter_dims([1]) unique
    : (tensor<2x2x1xi8>, tensor<2x2xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>
  %d = tensor.extract_slice %t[1, 1] [1, 2] [1, %back] : tensor<2x2xi8> to tensor<2xi8>
  return %a, %b, %c, %d : tensor<2x2xi8>, tensor<2x2x1xi8>, tensor<2x2xi8>, tensor<2xi8>
}

// GIVES: ([], [[], []], [5, 5])
func.func @no_elements() -> (tensor<?x3xi8>, tensor<2x?xi8>, tensor<2xi8>) {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<1> : tensor<2x3xi8>
  %a = tensor.extract_slice %t[0, 0] [%c0, 3] [1, 1] : tensor<2x3xi8> to tensor<?x3xi8>
  %b = tensor.extract_slice %t[0, 0] [2, %c0] [1, 1] : tensor<2x3xi8> to tensor<2x?xi8>
  %five = arith.constant dense<5> : tensor<2xi8>
  %c = linalg.reduce { arith.addi } ins(%b : tensor<2x?xi8>) outs(%five : tensor<2xi8>)
    dimensions = [1]
  return %a, %b, %c : tensor<?x3xi8>, tensor<2x?xi8>, tensor<2xi8>
}

// GIVES: ([[0.5, 0.0], [0.5, 1.0]], [1065353216])
func.func @softmax_and_bitcast() -> (tensor<2x2xf32>, tensor<1xi32>) {
  %t = arith.constant dense<[[900.0, -500.0], [900.0, 1.0]]> : tensor<2x2xf32>
  %s = linalg.softmax dimension(0) ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>)
    -> tensor<2x2xf32>
  %one = arith.constant dense<1.0> : tensor<1xf32>
  %b = tensor.bitcast %one : tensor<1xf32> to tensor<1xi32>
  return %s, %b : tensor<2x2xf32>, tensor<1xi32>
}

// GIVES: ([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])
func.func @an_output_that_overlaps_an_input() -> tensor<12xi8> {
  %one = arith.constant 1 : i8
  %m = memref.alloca() : memref<12xi8>
  linalg.fill ins(%one : i8) outs(%m : memref<12xi8>)
  %a = memref.subview %m[0] [11] [1] : memref<12xi8> to memref<11xi8, strided<[1]>>
  %b = memref.subview %m[1] [11] [1] : memref<12xi8> to memref<11xi8, strided<[1], offset: 1>>
  linalg.add ins(%a, %b : memref<11xi8, strided<[1]>>, memref<11xi8, strided<[1], offset: 1>>)
    outs(%b : memref<11xi8, strided<[1], offset: 1>>)
  %t = bufferization.to_tensor %m : memref<12xi8> to tensor<12xi8>
  return %t : tensor<12xi8>
}

// GIVES: ([3, 4], 1, 0)
func.func @buffers() -> (tensor<2xi8>, i1, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %t = arith.constant dense<[3, 4]> : tensor<2xi8>
  %a = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8>
  %b = bufferization.clone %a : memref<2xi8> to memref<2xi8>
  %c = bufferization.clone %a : memref<2xi8> to memref<2xi8>
  %owned:2 = bufferization.dealloc (%b, %c : memref<2xi8>, memref<2xi8>) if (%true, %false)
    retain (%b, %c : memref<2xi8>, memref<2xi8>)
  %r = bufferization.to_tensor %b : memref<2xi8> to tensor<2xi8>
  %copy = bufferization.alloc_tensor() copy(%r) : tensor<2xi8>
  return %copy, %owned#0, %owned#1 : tensor<2xi8>, i1, i1
}

// GIVES: ([1, 3, 6], [6], [9, 10, 12], [12], [14, 25, 18, 30], [513], [1], [2])
func.func @scans_products_and_casts() -> (vector<1x3xi8>, vector<1xi8>, vector<1x3xi8>,
    vector<1xi8>, vector<2x2xi8>, vector<1xi16>, vector<1xi8>, vector<1xi8>) {
  %v = arith.constant dense<[[1, 2, 3]]> : vector<1x3xi8>
  %nine = arith.constant dense<9> : vector<1xi8>
  %a:2 = vector.scan <add>, %v, %nine {inclusive = true, reduction_dim = 1}
    : vector<1x3xi8>, vector<1xi8>
  %b:2 = vector.scan <add>, %v, %nine {inclusive = false, reduction_dim = 1}
    : vector<1x3xi8>, vector<1xi8>
  %l = arith.constant dense<[1, 2]> : vector<2xi8>
  %r = arith.constant dense<[4, 5]> : vector<2xi8>
  %acc = arith.constant dense<[[10, 20], [10, 20]]> : vector<2x2xi8>
  %o = vector.outerproduct %l, %r, %acc : vector<2xi8>, vector<2xi8>
  %w = vector.bitcast %l : vector<2xi8> to vector<1xi16>
  %even, %odd = vector.deinterleave %l : vector<2xi8> -> vector<1xi8>
  return %a#0, %a#1, %b#0, %b#1, %o, %w, %even, %odd : vector<1x3xi8>, vector<1xi8>,
    vector<1x3xi8>, vector<1xi8>, vector<2x2xi8>, vector<1xi16>, vector<1xi8>, vector<1xi8>
}

// GIVES: (30001, [5.0, 10.0], [1, 0], [0, 0, 0, 1])
func.func @a_masked_contraction_widens() -> (i32, vector<2xf32>, vector<2xindex>, vector<2x2xindex>) {
  %v = arith.constant dense<[100, -100, 100, 7]> : vector<4xi8>
  %one = arith.constant 1 : i32
  %m = vector.constant_mask [3] : vector<4xi1>
  %r = vector.mask %m {
    vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>,
      affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %one
      : vector<4xi8>, vector<4xi8> into i32
  } : vector<4xi1> -> i32
  %x = arith.constant dense<[2.0, 3.0]> : vector<2xf32>
  %y = arith.constant dense<1.0> : vector<2xf32>
  %f = vector.fma %x, %x, %y : vector<2xf32>
  %s = vector.step : vector<2xindex>
  %e:2 = vector.to_elements %s : vector<2xindex>
  %back = vector.from_elements %e#1, %e#0 : vector<2xindex>
  %zero = arith.constant dense<0> : vector<2x2xindex>
  %in = vector.insert_strided_slice %s, %zero {offsets = [1, 0], strides = [1]}
    : vector<2xindex> into vector<2x2xindex>
  return %r, %f, %back, %in : i32, vector<2xf32>, vector<2xindex>, vector<2x2xindex>
}

// GIVES: ([4, poison], [3, 4, 0, 0], poison, [poison, 4], [3, 8])
func.func @lanes_out_of_bounds() -> (vector<2xi8>, vector<2x2xi8>, i8, vector<2xi8>, vector<2xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  %m = memref.alloca() : memref<2x2xi8>
  vector.store %v, %m[%c0, %c0] : memref<2x2xi8>, vector<2x2xi8>
  %a = vector.load %m[%c1, %c1] : memref<2x2xi8>, vector<2xi8>
  %one = vector.type_cast %m : memref<2x2xi8> to memref<vector<2x2xi8>>
  %rows = vector.type_cast %one : memref<vector<2x2xi8>> to memref<2xvector<2xi8>>
  %pad = arith.constant dense<0> : vector<2xi8>
  %b = vector.transfer_read %rows[%c1], %pad : memref<2xvector<2xi8>>, vector<2x2xi8>
  %c = vector.extract %a[%c2] : i8 from vector<2xi8>
  %d = vector.shuffle %a, %a [-1, 2] : vector<2xi8>, vector<2xi8>
  %mask = vector.create_mask %c1 : vector<2xi1>
  %eight = arith.constant dense<8> : vector<2xi8>
  %zero = arith.constant 0 : i8
  %e = vector.mask %mask, %eight {
    vector.transfer_read %m[%c1, %c0], %zero : memref<2x2xi8>, vector<2xi8>
  } : vector<2xi1> -> vector<2xi8>
  return %a, %b, %c, %d, %e : vector<2xi8>, vector<2x2xi8>, i8, vector<2xi8>, vector<2xi8>
}

// STOPS: index 2 is out of bounds for size 2
func.func @a_broken_promise_to_be_in_bounds() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<1> : tensor<2xi8>
  %p = arith.constant 0 : i8
  %v = vector.transfer_read %t[%c1], %p {in_bounds = [true]} : tensor<2xi8>, vector<2xi8>
  return
}

// STOPS: index -1 is out of bounds for size 2
func.func @a_negative_subscript() {
  %i = arith.constant -1 : index
  %t = arith.constant dense<1> : tensor<2xi8>
  %x = tensor.extract %t[%i] : tensor<2xi8>
  return
}

// STOPS: a slice from 1 to 2 is outside a size of 2
func.func @a_slice_out_of_bounds() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<1> : tensor<2xi8>
  %s = tensor.extract_slice %t[%c1] [2] [1] : tensor<2xi8> to tensor<2xi8>
  return
}

// STOPS: the sizes [1] do not fit tensor<2xi8>
func.func @a_wrong_cast() {
  %c1 = arith.constant 1 : index
  %t = tensor.empty(%c1) : tensor<?xi8>
  %s = tensor.cast %t : tensor<?xi8> to tensor<2xi8>
  return
}

// STOPS: loop 0 has both the sizes 1 and 2
func.func @operands_that_disagree() {
  %c1 = arith.constant 1 : index
  %a = tensor.empty(%c1) : tensor<?xi8>
  %b = tensor.empty() : tensor<2xi8>
  %c = linalg.copy ins(%a : tensor<?xi8>) outs(%b : tensor<2xi8>) -> tensor<2xi8>
  return
}

// STOPS: division by zero
func.func @a_payload_that_traps() {
  %a = arith.constant dense<0> : tensor<20xi8>
  %c = linalg.div ins(%a, %a : tensor<20xi8>, tensor<20xi8>) outs(%a : tensor<20xi8>)
    -> tensor<20xi8>
  return
}

// STOPS: a tile is partial, and there is no padding value
func.func @a_partial_tile() {
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c3) : tensor<?xi8>
  %b = tensor.empty() : tensor<2x2xi8>
  %c = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b
    : tensor<?xi8> -> tensor<2x2xi8>
  return
}

// STOPS: the indices are declared unique, but are not
func.func @a_scatter_that_collides() {
  %t = arith.constant dense<1> : tensor<2xi8>
  %i = arith.constant dense<0> : tensor<2x1xindex>
  %s = tensor.scatter %t into %t[%i] scatter_dims([0]) unique
    : (tensor<2xi8>, tensor<2xi8>, tensor<2x1xindex>) -> tensor<2xi8>
  return
}

// STOPS: read of heap memory whose lifetime has ended
func.func @a_read_after_dealloc() {
  %true = arith.constant true
  %m = memref.alloc() : memref<2xi8>
  bufferization.dealloc (%m, %m : memref<2xi8>, memref<2xi8>) if (%true, %true)
  %t = bufferization.to_tensor %m : memref<2xi8> to tensor<2xi8>
  return
}

// STOPS: a size is negative
func.func @a_negative_size() {
  %n = arith.constant -1 : index
  %t = tensor.empty(%n) : tensor<?xi8>
  return
}
