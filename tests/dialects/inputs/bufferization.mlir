func.func @f(%t: tensor<4x?xf32>, %m: memref<4x?xf32>, %u: memref<*xf32>, %c: i1, %i: index) {
  %0 = bufferization.alloc_tensor(%i) : tensor<4x?xf32>
  %1 = bufferization.alloc_tensor() copy(%t) {memory_space = 1 : i64} : tensor<4x?xf32>
  %2 = bufferization.alloc_tensor() size_hint=%i : tensor<4xf32>
  bufferization.dealloc_tensor %0 : tensor<4x?xf32>
  %3 = bufferization.clone %m : memref<4x?xf32> to memref<4x?xf32>
  %4 = bufferization.to_tensor %m : memref<4x?xf32> to tensor<4x?xf32>
  %5 = bufferization.to_tensor %u restrict writable {note} : memref<*xf32> to tensor<*xf32>
  %6 = bufferization.to_buffer %t : tensor<4x?xf32> to memref<4x?xf32, strided<[?, ?], offset: ?>>
  %7 = bufferization.to_buffer %t read_only : tensor<4x?xf32> to memref<4x?xf32, 1>
  %8 = bufferization.materialize_in_destination %t in %1 : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<4x?xf32>, memref<4x?xf32>) -> ()
  bufferization.dealloc (%m, %u : memref<4x?xf32>, memref<*xf32>) if (%c, %c)
  %9:2 = bufferization.dealloc (%m : memref<4x?xf32>) if (%c) retain (%3, %u : memref<4x?xf32>, memref<*xf32>) {note}
  %10 = bufferization.dealloc retain (%m : memref<4x?xf32>)
  bufferization.dealloc
  return
}
