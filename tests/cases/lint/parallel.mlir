// CHECKS: data-race
// Reductions, private buffers, tiles and helpers in parallel loops.
func.func @sums(%a: memref<64xf32>, %s: memref<f32>, %rows: memref<8xf32>, %m: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %v = memref.load %a[%i] : memref<64xf32>
    %r = memref.atomic_rmw addf %v, %s[] : (f32, memref<f32>) -> f32
  }
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %v = memref.load %s[] : memref<f32>
    memref.store %v, %s[] : memref<f32>  // BUG: data-race
  }
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    scf.for %j = %c0 to %c8 step %c1 {
      %v = memref.load %m[%i, %j] : memref<8x8xf32>
      memref.store %v, %rows[%i] : memref<8xf32>
    }
  }
  scf.parallel (%i, %j) = (%c0, %c0) to (%c8, %c8) step (%c1, %c1) {
    %v = memref.load %m[%i, %j] : memref<8x8xf32>
    memref.store %v, %rows[%i] : memref<8xf32>  // BUG: data-race
  }
  scf.parallel (%i, %j) = (%c0, %c0) to (%c8, %c8) step (%c1, %c1) {
    %v = memref.load %m[%j, %i] : memref<8x8xf32>
    memref.store %v, %m[%i, %j] : memref<8x8xf32>  // BUG: data-race
  }
  return
}
func.func @scratch(%a: memref<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %shared = memref.alloca() : memref<f32>
  scf.forall (%i) in (%n) {
    %own = memref.alloca() : memref<f32>
    memref.store %x, %own[] : memref<f32>
    memref.store %x, %shared[] : memref<f32>  // BUG: data-race
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %x, %a[%c0] : memref<?xf32>
    }
  }
  return
}
func.func @tiles(%a: memref<64xf32>, %b: memref<68xf32>, %x: f32) {
  affine.parallel (%t) = (0) to (64) step (4) {
    %tile = memref.subview %a[%t] [4] [1] : memref<64xf32> to memref<4xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<4xf32, strided<[1], offset: ?>>)
  }
  affine.parallel (%t) = (0) to (64) step (4) {
    %halo = memref.subview %b[%t] [5] [1] : memref<68xf32> to memref<5xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%halo : memref<5xf32, strided<[1], offset: ?>>)  // BUG: data-race
  }
  return
}
func.func @vectors(%a: memref<128xf32>, %v: vector<8xf32>) {
  affine.parallel (%t) = (0) to (64) step (8) {
    vector.store %v, %a[%t] : memref<128xf32>, vector<8xf32>
  }
  affine.parallel (%t) = (0) to (64) step (4) {
    vector.store %v, %a[%t] : memref<128xf32>, vector<8xf32>  // BUG: data-race
  }
  return
}
func.func @linearised(%a: memref<?xf32>, %m: index, %n: index, %x: f32) {
  scf.forall (%i, %j) in (%m, %n) {
    %row = arith.muli %i, %n : index
    %at = arith.addi %row, %j : index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.forall (%i, %j) in (%m, %n) {
    %at = arith.addi %i, %j : index
    memref.store %x, %a[%at] : memref<?xf32>  // BUG: data-race
  }
  return
}
func.func @red_black(%a: memref<65xf32>, %x: f32) {
  affine.parallel (%i) = (0) to (32) {
    %v = affine.load %a[2 * %i + 1] : memref<65xf32>
    affine.store %v, %a[2 * %i] : memref<65xf32>
  }
  affine.parallel (%i) = (0) to (1) {
    affine.store %x, %a[0] : memref<65xf32>
  }
  %c4 = arith.constant 4 : index
  affine.parallel (%i) = (0) to (32) {
    %j = arith.remui %i, %c4 : index
    memref.store %x, %a[%j] : memref<65xf32>  // BUG: data-race
  }
  return
}
func.func @no_race_by_overflow(%a: memref<?xf32>, %base: index, %m: index, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  scf.forall (%i) in (%n) {
    %even = arith.muli %i, %c2 : index
    %odd = arith.addi %even, %c1 : index
    %v = memref.load %a[%odd] : memref<?xf32>
    memref.store %v, %a[%even] : memref<?xf32>
  }
  scf.forall (%i, %j) in (%n, 8) {
    %row = arith.muli %i, %c8 : index
    %start = arith.addi %base, %row : index
    %at = arith.addi %start, %j : index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %narrow = arith.index_cast %i : index to i32
    %at = arith.index_cast %narrow : i32 to index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %at = arith.muli %i, %m : index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %rest = arith.subi %n, %i : index
    %at = arith.subi %rest, %c1 : index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %at = arith.xori %i, %c1 : index
    memref.store %x, %a[%at] : memref<?xf32>
  }
  scf.parallel (%t) = (%c0) to (%n) step (%m) {
    %end = arith.addi %t, %m : index
    scf.for %i = %t to %end step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  scf.forall (%t) in (%n) {
    %start = arith.muli %t, %m : index
    %end = arith.addi %start, %m : index
    scf.for %i = %start to %end step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  scf.forall (%t) in (%n) {
    %start = arith.muli %t, %c8 : index
    %end = arith.addi %start, %c8 : index
    scf.for %i = %start to %end step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  return
}
func.func @rows_from_memory(%starts: memref<?xindex>, %a: memref<?xf32>, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.forall (%row) in (%n) {
    %next = arith.addi %row, %c1 : index
    %start = memref.load %starts[%row] : memref<?xindex>
    %end = memref.load %starts[%next] : memref<?xindex>
    scf.for %i = %start to %end step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  return
}
func.func @other_half(%a: memref<?xf32>, %n: index) {
  scf.forall (%i) in (%n) {
    %j = arith.addi %i, %n : index
    %v = memref.load %a[%j] : memref<?xf32>
    memref.store %v, %a[%i] : memref<?xf32>
  }
  return
}
func.func @counter_left_out(%a: memref<?xf32>, %m: index, %n: index, %x: f32) {
  scf.forall (%i, %j) in (%m, %n) {
    %at = arith.muli %i, %n : index
    memref.store %x, %a[%at] : memref<?xf32>  // BUG: data-race
  }
  affine.parallel (%t) = (0) to (symbol(%n)) step (8) {
    affine.for %i = affine_map<(t) -> (t)>(%t) to affine_map<(t) -> (t + 9)>(%t) {
      affine.store %x, %a[%i] : memref<?xf32>  // BUG: data-race
    }
  }
  return
}
