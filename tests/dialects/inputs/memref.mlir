// Every memref op and option, just as mlir-opt prints it.
#map = affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>
module {
  memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64}
  memref.global @blank : memref<2xi32> = uninitialized
  memref.global "private" @elsewhere : memref<f32>
  func.func @objects(%arg0: index, %arg1: f32) {
    %alloc = memref.alloc(%arg0) {alignment = 16 : i64} : memref<?xf32>
    %alloc_0 = memref.alloc()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
    %alloca = memref.alloca(%arg0)[%arg0] : memref<?x2xf32, #map, 1>
    %0 = memref.realloc %alloc(%arg0) {alignment = 8 : i64} : memref<?xf32> to memref<?xf32>
    %1 = memref.realloc %0 : memref<?xf32> to memref<8xf32>
    memref.dealloc %1 : memref<8xf32>
    %2 = memref.get_global @table : memref<2xi32> {a}
    %3 = memref.alloca_scope  -> (f32) {
      memref.alloca_scope.return %arg1 : f32
    } {a}
    memref.alloca_scope  {
    }
    return
  }
  func.func @accesses(%arg0: index, %arg1: f32, %arg2: i32, %arg3: memref<?x4xf32>, %arg4: memref<1xi32>, %arg5: memref<f32>) {
    %0 = memref.load %arg3[%arg0, %arg0] {alignment = 4 : i64, nontemporal = true} : memref<?x4xf32>
    memref.store %arg1, %arg5[] : memref<f32>
    memref.copy %arg3, %arg3 : memref<?x4xf32> to memref<?x4xf32>
    memref.prefetch %arg3[%arg0, %arg0], write, locality<1>, instr : memref<?x4xf32>
    %1 = memref.atomic_rmw maximumf %arg1, %arg3[%arg0, %arg0] : (f32, memref<?x4xf32>) -> f32
    %2 = memref.atomic_rmw xori %arg2, %arg4[%arg0] : (i32, memref<1xi32>) -> i32
    %3 = memref.generic_atomic_rmw %arg3[%arg0, %arg0] : memref<?x4xf32> {
    ^bb0(%arg6: f32):
      memref.atomic_yield %arg6 : f32
    } {a}
    memref.dma_start %arg3[%arg0, %arg0], %arg5[], %arg0, %arg4[%arg0] : memref<?x4xf32>, memref<f32>, memref<1xi32>
    memref.dma_start %arg5[], %arg3[%arg0, %arg0], %arg0, %arg4[%arg0], %arg0, %arg0 : memref<f32>, memref<?x4xf32>, memref<1xi32>
    memref.dma_wait %arg4[%arg0], %arg0 : memref<1xi32>
    return
  }
  func.func @views(%arg0: index, %arg1: memref<8x4xf32>, %arg2: memref<?x4xf32, strided<[8, 2], offset: 3>>, %arg3: memref<64xi8>, %arg4: memref<2xi32>) {
    %cast = memref.cast %arg1 : memref<8x4xf32> to memref<?x4xf32, strided<[?, 1], offset: ?>>
    %cast_0 = memref.cast %arg1 : memref<8x4xf32> to memref<*xf32>
    %memspacecast = memref.memory_space_cast %arg1 : memref<8x4xf32> to memref<8x4xf32, 1>
    %assume_align = memref.assume_alignment %arg1, 4 : memref<8x4xf32>
    %reinterpret_cast = memref.reinterpret_cast %arg1 to offset: [%arg0], sizes: [2, %arg0], strides: [%arg0, 1] : memref<8x4xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
    %subview = memref.subview %arg1[2, 1] [1, 2] [1, 2] : memref<8x4xf32> to memref<2xf32, strided<[2], offset: 9>>
    %subview_1 = memref.subview %arg2[%arg0, 0] [%arg0, 4] [2, 1] : memref<?x4xf32, strided<[8, 2], offset: 3>> to memref<?x4xf32, strided<[16, 2], offset: ?>>
    %view = memref.view %arg3[%arg0][%arg0] : memref<64xi8> to memref<?x2xf32>
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) {a} : memref<8x4xf32> to memref<4x8xf32, strided<[1, 4]>>
    %expand_shape = memref.expand_shape %arg1 [[0, 1], [2]] output_shape [2, 4, 4] : memref<8x4xf32> into memref<2x4x4xf32>
    %expand_shape_2 = memref.expand_shape %arg2 [[0, 1], [2]] output_shape [%arg0, 2, 4] : memref<?x4xf32, strided<[8, 2], offset: 3>> into memref<?x2x4xf32, strided<[16, 8, 2], offset: 3>>
    %collapse_shape = memref.collapse_shape %arg1 [[0, 1]] : memref<8x4xf32> into memref<32xf32>
    %collapse_shape_3 = memref.collapse_shape %arg2 [[0, 1]] : memref<?x4xf32, strided<[8, 2], offset: 3>> into memref<?xf32, strided<[2], offset: 3>>
    %reshape = memref.reshape %arg1(%arg4) : (memref<8x4xf32>, memref<2xi32>) -> memref<?x?xf32>
    %0:2 = memref.distinct_objects %arg1, %arg3 : memref<8x4xf32>, memref<64xi8>
    %intptr = memref.extract_aligned_pointer_as_index %arg1 : memref<8x4xf32> -> index
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg1 : memref<8x4xf32> -> memref<f32>, index, index, index, index, index
    %dim = memref.dim {a} %arg1, %arg0 : memref<8x4xf32>
    %1 = memref.rank %cast_0 : memref<*xf32>
    return
  }
}
