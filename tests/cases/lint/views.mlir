// CHECKS: out-of-bounds
// Views with a layout of their own are held against the bytes beneath them.
func.func @view_too_large(%x: f32) {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<64xi8>
  %v = memref.view %bytes[%c0][] : memref<64xi8> to memref<32xf32>
  affine.for %i = 0 to 16 {
    affine.store %x, %v[%i] : memref<32xf32>
  }
  affine.for %i = 0 to 17 {
    affine.store %x, %v[%i] : memref<32xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @shifted_view(%x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = affine.apply affine_map<()[n] -> (n * 4)>()[%n]
  %bytes = memref.alloc(%size) : memref<?xi8>
  %all = memref.view %bytes[%c0][%n] : memref<?xi8> to memref<?xf32>
  %late = memref.view %bytes[%c4][%n] : memref<?xi8> to memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %all[%i] : memref<?xf32>
    affine.store %x, %late[%i] : memref<?xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @rows_too_far_apart(%a: memref<16xf32>, %x: f32) {
  %fits = memref.reinterpret_cast %a to offset: [0], sizes: [4, 4], strides: [4, 1] : memref<16xf32> to memref<4x4xf32>
  %wide = memref.reinterpret_cast %a to offset: [0], sizes: [4, 4], strides: [5, 1] : memref<16xf32> to memref<4x4xf32, strided<[5, 1]>>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %fits[%i, %j] : memref<4x4xf32>
      affine.store %x, %wide[%i, %j] : memref<4x4xf32, strided<[5, 1]>>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @tiles(%x: f32) {
  %a = memref.alloc() : memref<4x8xf32>
  affine.for %t = 0 to 32 step 8 {
    %next = affine.apply affine_map<(t) -> (t + 1)>(%t)
    %tile = memref.reinterpret_cast %a to offset: [%t], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    %off = memref.reinterpret_cast %a to offset: [%next], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<8xf32, strided<[1], offset: ?>>)
    linalg.fill ins(%x : f32) outs(%off : memref<8xf32, strided<[1], offset: ?>>)  // BUG: out-of-bounds
  }
  return
}
func.func @offset_counts_from_the_buffer(%x: f32) {
  %a = memref.alloc() : memref<16xf32>
  %half = memref.subview %a[8] [8] [1] : memref<16xf32> to memref<8xf32, strided<[1], offset: 8>>
  %all = memref.reinterpret_cast %half to offset: [0], sizes: [16], strides: [1] : memref<8xf32, strided<[1], offset: 8>> to memref<16xf32>
  affine.store %x, %all[15] : memref<16xf32>
  return
}
func.func @buffers_of_unknown_size(%a: memref<16xf32>, %b: memref<*xf32>, %c: memref<?xf32>, %x: f32) {
  %base, %o, %n, %s = memref.extract_strided_metadata %a : memref<16xf32> -> memref<f32>, index, index, index
  %p = memref.reinterpret_cast %base to offset: [0], sizes: [16], strides: [1] : memref<f32> to memref<16xf32>
  %q = memref.reinterpret_cast %b to offset: [0], sizes: [16], strides: [1] : memref<*xf32> to memref<16xf32>
  %r = memref.reinterpret_cast %c to offset: [0], sizes: [16], strides: [1] : memref<?xf32> to memref<16xf32>
  affine.store %x, %p[15] : memref<16xf32>
  affine.store %x, %q[15] : memref<16xf32>
  affine.store %x, %r[15] : memref<16xf32>
  return
}
