// CHECKS: data-race
func.func @one_dimension(%a: memref<?xf32>, %b: memref<?xf32>, %at: memref<?xindex>, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = memref.alloca() : memref<f32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %j = arith.addi %i, %c1 : index
    %v = memref.load %b[%j] : memref<?xf32>
    memref.store %v, %a[%i] : memref<?xf32>
    %own = memref.alloca() : memref<f32>
    memref.store %v, %own[] : memref<f32>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %j = arith.addi %i, %c1 : index
    %v = memref.load %a[%j] : memref<?xf32>
    memref.store %v, %a[%i] : memref<?xf32>  // BUG: data-race
  }
  scf.forall (%i) in (%n) {
    %v = memref.load %sum[] : memref<f32>
    memref.store %v, %sum[] : memref<f32>  // BUG: data-race
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %b[%i] : memref<?xf32>
    %old = memref.atomic_rmw addf %v, %sum[] : (f32, memref<f32>) -> f32
    %j = memref.load %at[%i] : memref<?xindex>
    memref.store %v, %a[%j] : memref<?xf32>
  }
  affine.parallel (%i) = (0) to (%n) {
    %v = affine.load %a[%i + symbol(%k)] : memref<?xf32>
    affine.store %v, %a[%i] : memref<?xf32>
  }
  affine.parallel (%i) = (0) to (%n) {
    %v = affine.load %a[%i * 2 + 1] : memref<?xf32>
    affine.store %v, %a[%i * 2] : memref<?xf32>
    affine.if affine_set<(i) : (i == 0)>(%i) {
      affine.store %v, %sum[] : memref<f32>
    }
  }
  return
}
func.func @nests(%a: memref<8x8xf32>, %row: memref<8xf32>, %flat: memref<?xf32>, %n: index, %s: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    affine.store %x, %a[%i, %j] : memref<8x8xf32>
    affine.store %x, %row[%i] : memref<8xf32>  // BUG: data-race
  }
  affine.parallel (%i) = (0) to (8) {
    affine.for %j = 0 to 8 {
      affine.store %x, %row[%i] : memref<8xf32>
      affine.store %x, %flat[%i * 8 + %j] : memref<?xf32>
    }
  }
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    %v = affine.load %a[%j, %i] : memref<8x8xf32>
    affine.store %v, %a[%i, %j] : memref<8x8xf32>  // BUG: data-race
    affine.store %v, %flat[%i * 7 + %j] : memref<?xf32>  // BUG: data-race
  }
  scf.parallel (%t) = (%c0) to (%n) step (%s) {
    scf.for %j = %c0 to %s step %c1 {
      %k = arith.addi %t, %j : index
      memref.store %x, %flat[%k] : memref<?xf32>
    }
  }
  return
}
func.func private @mark(%m: memref<8xf32>, %i: index, %x: f32) {
  memref.store %x, %m[%i] : memref<8xf32>
  return
}
func.func @calls(%m: memref<8xf32>, %x: f32) {
  scf.forall (%i) in (8) {
    func.call @mark(%m, %i, %x) : (memref<8xf32>, index, f32) -> ()
  }
  return
}
// RUN: not dfa lint %s --check data-race > %t && grep -q ': error: ' %t
