// CHECKS: use-after-free,double-free,leak,uninitialised-read
// Ownership that moves through loops, helpers, clones and memory.
func.func private @make(%x: f32) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  return %a : memref<4xf32>
}
func.func private @drop(%a: memref<4xf32>) {
  memref.dealloc %a : memref<4xf32>  // BUG: double-free
  return
}
func.func private @drop_too(%a: memref<4xf32>) {
  func.call @drop(%a) : (memref<4xf32>) -> ()
  return
}
func.func @twice_through_helpers(%x: f32) {
  %a = call @make(%x) : (f32) -> memref<4xf32>
  call @drop_too(%a) : (memref<4xf32>) -> ()
  call @drop(%a) : (memref<4xf32>) -> ()
  return
}
func.func @replaced_in_a_loop(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = call @make(%x) : (f32) -> memref<4xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    memref.dealloc %old : memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  memref.dealloc %last : memref<4xf32>
  return
}
func.func @forgotten_in_a_loop(%n: index, %first: memref<4xf32>) -> memref<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>  // BUG: leak
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  return %last : memref<4xf32>
}
func.func @owned_flag(%c: i1, %given: memref<4xf32>, %x: f32) -> f32 {
  %true = arith.constant true
  %false = arith.constant false
  %m, %own = scf.if %c -> (memref<4xf32>, i1) {
    %a = func.call @make(%x) : (f32) -> memref<4xf32>
    scf.yield %a, %true : memref<4xf32>, i1
  } else {
    scf.yield %given, %false : memref<4xf32>, i1
  }
  %v = affine.load %m[0] : memref<4xf32>
  scf.if %own {
    memref.dealloc %m : memref<4xf32>
  }
  return %v : f32
}
func.func @cloned(%x: f32) -> f32 {
  %a = call @make(%x) : (f32) -> memref<4xf32>
  %b = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  %v = affine.load %b[0] : memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  return %v : f32
}
func.func @deallocation_pass(%x: f32) {
  %true = arith.constant true
  %a = call @make(%x) : (f32) -> memref<4xf32>
  %base, %o, %n, %s = memref.extract_strided_metadata %a : memref<4xf32> -> memref<f32>, index, index, index
  bufferization.dealloc (%base : memref<f32>) if (%true)
  return
}
func.func @stale_after_realloc(%x: f32) -> f32 {
  %a = call @make(%x) : (f32) -> memref<4xf32>
  %b = memref.realloc %a : memref<4xf32> to memref<8xf32>
  %v = affine.load %a[0] : memref<4xf32>  // BUG: use-after-free
  memref.dealloc %b : memref<8xf32>
  return %v : f32
}
func.func @copied_from_freed(%x: f32, %out: memref<4xf32>) {
  %a = call @make(%x) : (f32) -> memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  memref.copy %a, %out : memref<4xf32> to memref<4xf32>  // BUG: use-after-free
  return
}
func.func @switch(%k: index, %x: f32) {
  %a = call @make(%x) : (f32) -> memref<4xf32>  // BUG: leak
  scf.index_switch %k
  case 0 {
    memref.dealloc %a : memref<4xf32>
    scf.yield
  }
  case 1 {
    scf.yield
  }
  default {
    memref.dealloc %a : memref<4xf32>
  }
  return
}
func.func private @free_at_the_bottom(%a: memref<4xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  scf.if %done {
    memref.dealloc %a : memref<4xf32>
  } else {
    %m = arith.subi %n, %c1 : index
    func.call @free_at_the_bottom(%a, %m) : (memref<4xf32>, index) -> ()
  }
  return
}
func.func @recursion(%n: index, %x: f32) {
  %a = call @make(%x) : (f32) -> memref<4xf32>
  call @free_at_the_bottom(%a, %n) : (memref<4xf32>, index) -> ()
  return
}
func.func @matmul_into_fresh(%a: memref<4x4xf32>, %z: f32) -> (memref<4x4xf32>, memref<4x4xf32>) {
  %c = memref.alloc() : memref<4x4xf32>
  %d = memref.alloc() : memref<4x4xf32>
  linalg.fill ins(%z : f32) outs(%c : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%d : memref<4x4xf32>)  // BUG: uninitialised-read
  return %c, %d : memref<4x4xf32>, memref<4x4xf32>
}
func.func @prefix_sums(%x: f32) -> f32 {
  %a = memref.alloca() : memref<8xf32>
  %b = memref.alloca() : memref<8xf32>
  affine.store %x, %a[0] : memref<8xf32>
  affine.for %i = 1 to 8 {
    %p = affine.load %a[%i - 1] : memref<8xf32>
    affine.store %p, %a[%i] : memref<8xf32>
    %q = affine.load %b[%i - 1] : memref<8xf32>  // BUG: uninitialised-read
    %s = arith.addf %q, %x : f32
    affine.store %s, %b[%i] : memref<8xf32>
  }
  %v = affine.load %a[7] : memref<8xf32>
  return %v : f32
}
func.func @half_written(%x: f32) -> (f32, f32) {
  %a = memref.alloca() : memref<8xf32>
  %low = memref.subview %a[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  linalg.fill ins(%x : f32) outs(%low : memref<4xf32, strided<[1]>>)
  %u = affine.load %a[3] : memref<8xf32>
  %v = affine.load %a[4] : memref<8xf32>  // BUG: uninitialised-read
  return %u, %v : f32, f32
}
func.func @scalar_set_in_a_loop_that_may_not_run(%n: index, %x: f32) -> f32 {
  %s = memref.alloca() : memref<f32>
  affine.for %i = 0 to %n {
    affine.store %x, %s[] : memref<f32>
  }
  %v = affine.load %s[] : memref<f32>  // BUG: uninitialised-read
  return %v : f32
}
func.func @lanes_written(%v: vector<4xf32>, %p: f32) -> (vector<4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca() : memref<8xf32>
  vector.transfer_write %v, %a[%c0] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
  %u = vector.transfer_read %a[%c0], %p {in_bounds = [true]} : memref<8xf32>, vector<4xf32>
  %w = vector.transfer_read %a[%c4], %p {in_bounds = [true]} : memref<8xf32>, vector<4xf32>  // BUG: uninitialised-read
  return %u, %w : vector<4xf32>, vector<4xf32>
}
func.func private @first_set(%x: f32) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  return %a : memref<4xf32>
}
func.func @partly_written_by_a_helper(%x: f32) -> f32 {
  %a = call @first_set(%x) : (f32) -> memref<4xf32>
  %v = affine.load %a[0] : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return %v : f32
}
