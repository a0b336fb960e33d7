// RUN: dfa opt --cse --dce %s | FileCheck %s
// RUN: dfa opt -O %s | FileCheck %s
// RUN: dfa opt -O %s | mlir-opt

#id = affine_map<(i) -> (i)>
#one = {indexing_maps = [#id], iterator_types = ["parallel"]}
func.func private @log(f32)

// CHECK-LABEL: @equal_ops_on_tensors
// CHECK-NEXT: %e = tensor.empty
// CHECK-NEXT: %a = linalg.exp
// CHECK-NEXT: return %a, %a
func.func @equal_ops_on_tensors(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %f = tensor.empty() : tensor<4xf32>
  %a = linalg.exp ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %b = linalg.exp ins(%t : tensor<4xf32>) outs(%f : tensor<4xf32>) -> tensor<4xf32>
  %unused = linalg.log ins(%a : tensor<4xf32>) outs(%f : tensor<4xf32>) -> tensor<4xf32>
  %slice = tensor.extract_slice %unused[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @regions_that_differ
// CHECK: return %a, %b, %a
func.func @regions_that_differ(%x: f32, %y: f32) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %a = tensor.generate { tensor.yield %x : f32 } : tensor<f32>
  %b = tensor.generate { tensor.yield %y : f32 } : tensor<f32>
  %c = tensor.generate { tensor.yield %x : f32 } : tensor<f32>
  return %a, %b, %c : tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @regions_with_effects
// CHECK: call @log
// CHECK: return %a, %b
func.func @regions_with_effects(%m: memref<f32>, %x: f32) -> (tensor<f32>, tensor<f32>) {
  %a = tensor.generate {
    %v = memref.load %m[] : memref<f32>
    tensor.yield %v : f32
  } : tensor<f32>
  %unused = linalg.map outs(%a : tensor<f32>) (%o: f32) {
    func.call @log(%x) : (f32) -> ()
    linalg.yield %x : f32
  }
  %b = tensor.generate {
    %v = memref.load %m[] : memref<f32>
    tensor.yield %v : f32
  } : tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @ops_on_buffers
// CHECK: memref.store %x, %m
// CHECK-NEXT: linalg.add
// CHECK-NEXT: linalg.add
// CHECK-NEXT: %v = memref.load
// CHECK-NEXT: return %v
func.func @ops_on_buffers(%x: f32, %in: memref<f32>) -> f32 {
  %m = memref.alloca() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  linalg.add ins(%m, %in : memref<f32>, memref<f32>) outs(%m : memref<f32>)
  linalg.add ins(%m, %in : memref<f32>, memref<f32>) outs(%m : memref<f32>)
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

// CHECK-LABEL: @an_address_that_is_an_input_escapes
// CHECK: %v = llvm.load
func.func @an_address_that_is_an_input_escapes(%x: f32, %one: i32, %m: memref<4xf32>) -> f32 {
  %p = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
  llvm.store %x, %p : f32, !llvm.ptr
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, #id], iterator_types = ["reduction"]}
      ins(%p, %m : !llvm.ptr, memref<4xf32>) {
  ^bb0(%q: !llvm.ptr, %a: f32):
    llvm.store %a, %q : f32, !llvm.ptr
    linalg.yield
  }
  %v = llvm.load %p : !llvm.ptr -> f32
  return %v : f32
}

// CHECK-LABEL: @an_index_belongs_to_its_op
// CHECK: %i = linalg.index 0
// CHECK-NEXT: linalg.generic
// CHECK: %k = linalg.index 0
// CHECK-NEXT: arith.muli %k, %i
func.func @an_index_belongs_to_its_op(%m: memref<4xindex>, %n: memref<8xindex>) {
  linalg.generic #one outs(%m : memref<4xindex>) {
  ^bb0(%a: index):
    %i = linalg.index 0 : index
    %j = linalg.index 0 : index
    linalg.generic #one outs(%n : memref<8xindex>) {
    ^bb0(%b: index):
      %k = linalg.index 0 : index
      %product = arith.muli %k, %j : index
      linalg.yield %product : index
    }
    linalg.yield %i : index
  }
  return
}

// CHECK-LABEL: @a_hidden_region_stays
// CHECK: = linalg.reciprocal ins
// CHECK: = linalg.fill_rng_2d ins
func.func @a_hidden_region_stays(%t: tensor<2x2xf32>, %d: f64) -> (f32, tensor<2x2xf32>) {
  %one = arith.constant 1.0 : f32
  %seed = arith.constant 0 : i32
  %a = linalg.reciprocal ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
  %b = linalg.fill_rng_2d ins(%d, %d, %seed : f64, f64, i32) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %one, %b : f32, tensor<2x2xf32>
}

// CHECK-LABEL: @dead_operands_of_a_generic
// CHECK: linalg.generic {{.*}} ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
// CHECK: linalg.generic {{.*}} ins(%sizes : tensor<4xf32>) outs(%sum : tensor<f32>)
func.func @dead_operands_of_a_generic(%t: tensor<4xf32>, %u: tensor<4xf32>, %sum: tensor<f32>) -> (tensor<4xf32>, tensor<f32>) {
  %r:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%u, %t : tensor<4xf32>, tensor<4xf32>) outs(%u, %t : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32):
    %negated = arith.negf %b : f32
    linalg.yield %a, %negated : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  %sizes = tensor.empty() : tensor<4xf32>
  %s = linalg.generic {indexing_maps = [#id, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%sizes : tensor<4xf32>) outs(%sum : tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    %twice = arith.addf %b, %b : f32
    linalg.yield %twice : f32
  } -> tensor<f32>
  return %r#1, %s : tensor<4xf32>, tensor<f32>
}

// CHECK-LABEL: @a_library_call_keeps_its_operands
// CHECK: ins(%u : tensor<4xf32>)
func.func @a_library_call_keeps_its_operands(%t: tensor<4xf32>, %u: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"], library_call = "f"}
      ins(%u : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %b : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @new_buffers_are_distinct
// CHECK-NOT: %unused
// CHECK: return %a, %b, %c, %d, %e, %f, %g, %g
func.func @new_buffers_are_distinct(%t: tensor<f32>, %m: memref<f32>)
    -> (tensor<f32>, tensor<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>) {
  %a = bufferization.alloc_tensor() : tensor<f32>
  %b = bufferization.alloc_tensor() : tensor<f32>
  %c = bufferization.clone %m : memref<f32> to memref<f32>
  %d = bufferization.clone %m : memref<f32> to memref<f32>
  %e = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %f = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %g = bufferization.to_buffer %t read_only : tensor<f32> to memref<f32>
  %h = bufferization.to_buffer %t read_only : tensor<f32> to memref<f32>
  %unused0 = bufferization.alloc_tensor() : tensor<f32>
  %unused1 = bufferization.to_tensor %m restrict : memref<f32> to tensor<f32>
  %unused2 = bufferization.clone %m : memref<f32> to memref<f32>
  return %a, %b, %c, %d, %e, %f, %g, %h
      : tensor<f32>, tensor<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>, memref<f32>
}

// CHECK-LABEL: @a_buffer_comes_back_through_its_tensor
// CHECK: memref.store %x, %m
// CHECK: memref.store %y, %same
// CHECK: %v = memref.load %m
func.func @a_buffer_comes_back_through_its_tensor(%x: f32, %y: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %t = bufferization.to_tensor %m restrict writable : memref<f32> to tensor<f32>
  %same = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %y, %same[] : memref<f32>
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

// CHECK-LABEL: @writes_and_conditional_frees
// CHECK: memref.store %x, %m
// CHECK-NEXT: bufferization.dealloc
// CHECK-NEXT: %v = memref.load
// CHECK-NEXT: bufferization.materialize_in_destination
// CHECK-NEXT: %w = memref.load
func.func @writes_and_conditional_frees(%x: f32, %c: i1, %t: tensor<f32>) -> (f32, f32) {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  bufferization.dealloc (%m : memref<f32>) if (%c)
  %v = memref.load %m[] : memref<f32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<f32>, memref<f32>) -> ()
  %w = memref.load %m[] : memref<f32>
  return %v, %w : f32, f32
}

// MLIR refuses a partial tile that it can see.
// CHECK-LABEL: @a_tile_that_folds
// CHECK: linalg.pack
func.func @a_tile_that_folds(%t: tensor<8xf32>, %p: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %three = arith.addi %one, %two : index
  %r = linalg.pack %t inner_dims_pos = [0] inner_tiles = [%three] into %p : tensor<8xf32> -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
