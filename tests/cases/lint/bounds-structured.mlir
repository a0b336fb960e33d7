// CHECKS: out-of-bounds
func.func @constants(%a: memref<8x4xf32>, %x: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  memref.store %x, %a[%c4, %c3] : memref<8x4xf32>
  memref.store %x, %a[%c3, %c4] : memref<8x4xf32>  // BUG: out-of-bounds
  return
}
func.func @stencil(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %l = affine.load %a[%i - 1] : memref<?xf32>  // BUG: out-of-bounds
    %m = affine.load %a[symbol(%n) - %i] : memref<?xf32>  // BUG: out-of-bounds
    %r = affine.load %a[symbol(%n) - %i - 1] : memref<?xf32>
    affine.if affine_set<(i)[n] : (i - 1 >= 0, n - i - 2 >= 0)>(%i)[%n] {
      %p = affine.load %a[%i - 1] : memref<?xf32>
      %q = affine.load %a[%i + 1] : memref<?xf32>
      %s = affine.load %a[%i + 2] : memref<?xf32>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @tile_without_min(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %t = 0 to %n step 8 {
    affine.for %i = 0 to 8 {
      affine.store %x, %a[%t + %i] : memref<?xf32>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @trip_count_from_the_caller(%a: memref<64xf32>, %b: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<64xf32>
    affine.store %x, %b[%i + 1] : memref<?xf32>
  }
  affine.for %i = 0 to 100 {
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
func.func @triangle(%n: index, %x: f32) {
  %a = memref.alloca(%n, %n) : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.store %x, %a[%i, %j] : memref<?x?xf32>
      affine.store %x, %a[%i, %j + 1] : memref<?x?xf32>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @guards(%a: memref<?xf32>, %i: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %lt = arith.cmpi ult, %i, %n : index
  scf.if %lt {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  %le = arith.cmpi ule, %i, %n : index
  scf.if %le {
    memref.store %x, %a[%i] : memref<?xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @clamps(%a: memref<16xf32>, %i: index, %c: i1, %x: f32) {
  %c15 = arith.constant 15 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %good = arith.minui %i, %c15 : index
  memref.store %x, %a[%good] : memref<16xf32>
  %bad = arith.minui %i, %c16 : index
  memref.store %x, %a[%bad] : memref<16xf32>  // BUG: out-of-bounds
  %rest = arith.remui %i, %c16 : index
  memref.store %x, %a[%rest] : memref<16xf32>
  %wide = arith.remui %i, %c32 : index
  memref.store %x, %a[%wide] : memref<16xf32>  // BUG: out-of-bounds
  %either = arith.select %c, %c15, %c16 : index
  scf.if %c {
    memref.store %x, %a[%either] : memref<16xf32>
  }
  memref.store %x, %a[%either] : memref<16xf32>  // BUG: out-of-bounds
  return
}
func.func @from_memory(%a: memref<16xf32>, %at: memref<16xi8>, %x: f32) {
  affine.for %i = 0 to 16 {
    %k = affine.load %at[%i] : memref<16xi8>
    %j = arith.index_castui %k : i8 to index
    memref.store %x, %a[%j] : memref<16xf32>
  }
  return
}
func.func @linearised(%n: index, %m: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.muli %n, %m : index
  %a = memref.alloca(%size) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %row = arith.muli %i, %m : index
      %k = arith.addi %row, %j : index
      memref.store %x, %a[%k] : memref<?xf32>
      %next = arith.addi %k, %c1 : index
      memref.store %x, %a[%next] : memref<?xf32>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @views(%a: memref<16xf32>, %x: f32) {
  %s = memref.subview %a[4] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 4>>
  affine.for %i = 0 to 5 {
    affine.store %x, %s[%i] : memref<4xf32, strided<[1], offset: 4>>  // BUG: out-of-bounds
  }
  affine.for %t = 0 to 16 step 6 {
    %v = memref.subview %a[%t] [6] [1] : memref<16xf32> to memref<6xf32, strided<[1], offset: ?>>
    affine.store %x, %v[3] : memref<6xf32, strided<[1], offset: ?>>
    affine.store %x, %v[4] : memref<6xf32, strided<[1], offset: ?>>  // BUG: out-of-bounds
    linalg.fill ins(%x : f32) outs(%v : memref<6xf32, strided<[1], offset: ?>>)  // BUG: out-of-bounds
  }
  return
}
func.func @tensors(%t: tensor<?xf32>, %u: tensor<10xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %end = tensor.extract %t[%n] : tensor<?xf32>  // BUG: out-of-bounds
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %t) -> tensor<?xf32> {
    %v = tensor.extract %s[%i] : tensor<?xf32>
    %j = arith.addi %i, %c1 : index
    %w = tensor.insert %v into %s[%j] : tensor<?xf32>  // BUG: out-of-bounds
    scf.yield %w : tensor<?xf32>
  }
  affine.for %i = 0 to 10 step 4 {
    %two = tensor.extract_slice %u[%i] [2] [1] : tensor<10xf32> to tensor<2xf32>
    %four = tensor.extract_slice %u[%i] [4] [1] : tensor<10xf32> to tensor<4xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @vectors(%a: memref<10xf32>, %t: tensor<10xf32>, %mask: vector<4xi1>, %x: f32) {
  affine.for %i = 0 to 10 step 4 {
    %padded = vector.transfer_read %a[%i], %x : memref<10xf32>, vector<4xf32>
    %masked = vector.transfer_read %a[%i], %x, %mask {in_bounds = [true]} : memref<10xf32>, vector<4xf32>
    %promised = vector.transfer_read %t[%i], %x {in_bounds = [true]} : tensor<10xf32>, vector<4xf32>  // BUG: out-of-bounds
    vector.transfer_write %padded, %a[%i] {in_bounds = [true]} : vector<4xf32>, memref<10xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @parallel(%a: memref<8x8xf32>, %x: f32) {
  affine.parallel (%i, %j) = (0, 0) to (8, 9) {
    affine.store %x, %a[%i, %i] : memref<8x8xf32>
    %old = memref.atomic_rmw addf %x, %a[%i, %j] : (f32, memref<8x8xf32>) -> f32  // BUG: out-of-bounds
  }
  return
}
func.func private @fill(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xf32>  // BUG: out-of-bounds
  }
  return
}
func.func private @set(%a: memref<?xf32>, %i: index, %wanted: i1, %x: f32) {
  scf.if %wanted {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  return
}
func.func private @make(%n: index) -> memref<?xf32> {
  %a = memref.alloc(%n) : memref<?xf32>
  return %a : memref<?xf32>
}
func.func @callers(%x: f32) {
  %true = arith.constant true
  %false = arith.constant false
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c50 = arith.constant 50 : index
  %c99 = arith.constant 99 : index
  %small = call @make(%c4) : (index) -> memref<?xf32>
  %large = call @make(%c99) : (index) -> memref<?xf32>
  call @set(%small, %c3, %true, %x) : (memref<?xf32>, index, i1, f32) -> ()
  call @set(%large, %c50, %true, %x) : (memref<?xf32>, index, i1, f32) -> ()
  call @set(%small, %c50, %false, %x) : (memref<?xf32>, index, i1, f32) -> ()
  call @fill(%large, %c50, %x) : (memref<?xf32>, index, f32) -> ()
  call @fill(%small, %c50, %x) : (memref<?xf32>, index, f32) -> ()
  memref.store %x, %large[%c50] : memref<?xf32>
  memref.store %x, %small[%c4] : memref<?xf32>  // BUG: out-of-bounds
  return
}
// RUN: not dfa lint %s --check out-of-bounds > %t && grep -q ': error: ' %t
func.func @rows(%t: tensor<4x4xf32>, %row: tensor<1x4xf32>) -> tensor<4x4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4x4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %o[%i, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<4x4xf32>
    }
  }
  return %r : tensor<4x4xf32>
}
