// CHECKS: out-of-bounds,division-by-zero
// Kernels as people write them, each beside a faulty twin.
func.func @tiled_matmul(%a: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  scf.for %i0 = %c0 to %m step %c32 {
    %h = affine.min affine_map<(i)[m] -> (32, m - i)>(%i0)[%m]
    scf.for %j0 = %c0 to %n step %c32 {
      %w = affine.min affine_map<(j)[n] -> (32, n - j)>(%j0)[%n]
      %t = memref.subview %a[%i0, %j0] [%h, %w] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
      scf.for %i1 = %c0 to %h step %c4 {
        %hh = affine.min affine_map<(i)[m] -> (4, m - i)>(%i1)[%h]
        scf.for %i2 = %c0 to %hh step %c1 {
          %i = arith.addi %i1, %i2 : index
          %below = arith.addi %i, %c1 : index
          scf.for %j = %c0 to %w step %c1 {
            memref.store %x, %t[%i, %j] : memref<?x?xf32, strided<[?, 1], offset: ?>>
            memref.store %x, %t[%below, %j] : memref<?x?xf32, strided<[?, 1], offset: ?>>  // BUG: out-of-bounds
          }
        }
      }
    }
  }
  return
}
func.func @reverse(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.subi %n, %i : index
    %k = arith.subi %j, %c1 : index
    memref.store %x, %a[%k] : memref<?xf32>
    memref.store %x, %a[%j] : memref<?xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @pairs(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %half = arith.divui %n, %c2 : index
  scf.for %i = %c0 to %half step %c1 {
    %e = arith.muli %i, %c2 : index
    %o = arith.addi %e, %c1 : index
    memref.store %x, %a[%o] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c2 {
    %o = arith.addi %i, %c1 : index
    memref.store %x, %a[%o] : memref<?xf32>  // BUG: out-of-bounds
  }
  return
}
func.func @ring(%a: memref<?xf32>, %steps: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %j = arith.remui %next, %n : index
    memref.store %x, %a[%j] : memref<?xf32>
  }
  return
}
func.func @search(%a: memref<?xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  %r:2 = scf.while (%lo = %c0, %hi = %n) : (index, index) -> (index, index) {
    %go = arith.cmpi slt, %lo, %hi : index
    scf.condition(%go) %lo, %hi : index, index
  } do {
  ^bb0(%lo: index, %hi: index):
    %sum = arith.addi %lo, %hi : index
    %mid = arith.divui %sum, %c2 : index
    %v = memref.load %a[%mid] : memref<?xi32>
    %less = arith.cmpi slt, %v, %key : i32
    %up = arith.addi %mid, %c1 : index
    %l = arith.select %less, %up, %lo : index
    %h = arith.select %less, %hi, %mid : index
    scf.yield %l, %h : index, index
  }
  return %r#0 : index
}
func.func @while_inclusive(%x: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c10 = arith.constant 10 : i32
  %a = memref.alloca() : memref<10xi32>
  %r = scf.while (%i = %c0) : (i32) -> i32 {
    %go = arith.cmpi sle, %i, %c10 : i32
    scf.condition(%go) %i : i32
  } do {
  ^bb0(%i: i32):
    %at = arith.index_cast %i : i32 to index
    memref.store %x, %a[%at] : memref<10xi32>  // BUG: out-of-bounds
    %next = arith.addi %i, %c1 : i32
    scf.yield %next : i32
  }
  return
}
func.func @swapped_dimensions(%m: index, %n: index, %x: f32) {
  %a = memref.alloca() : memref<4x8xf32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%j, %i] : memref<4x8xf32>  // BUG: out-of-bounds
    }
  }
  return
}
func.func @at_the_size(%t: tensor<?xf32>) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %last = arith.subi %n, %c1 : index
  %x = tensor.extract %t[%last] : tensor<?xf32>
  %y = tensor.extract %t[%n] : tensor<?xf32>  // BUG: out-of-bounds
  return %x, %y : f32, f32
}
func.func @indexed(%t: tensor<8xf32>, %o: tensor<8xf32>) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%o : tensor<8xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = arith.addi %i, %c1 : index
    %own = tensor.extract %t[%i] : tensor<8xf32>
    %v = tensor.extract %t[%j] : tensor<8xf32>  // BUG: out-of-bounds
    linalg.yield %v : f32
  } -> tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @vector_tail(%a: memref<100xf32>, %p: f32, %m: vector<8xi1>) {
  affine.for %i = 0 to 100 step 8 {
    %padded = vector.transfer_read %a[%i], %p : memref<100xf32>, vector<8xf32>
    %masked = vector.transfer_read %a[%i], %p, %m {in_bounds = [true]} : memref<100xf32>, vector<8xf32>
    %wrapped = vector.mask %m { vector.transfer_read %a[%i], %p {in_bounds = [true]} : memref<100xf32>, vector<8xf32> } : vector<8xi1> -> vector<8xf32>
    vector.transfer_write %padded, %a[%i] {in_bounds = [true]} : vector<8xf32>, memref<100xf32>  // BUG: out-of-bounds
    %plain = vector.load %a[%i] : memref<100xf32>, vector<8xf32>  // BUG: out-of-bounds
  }
  return
}
memref.global "private" @table : memref<4xi32> = dense<1>
func.func @global_and_copy(%n: index) -> i32 {
  %c4 = arith.constant 4 : index
  %g = memref.get_global @table : memref<4xi32>
  %d = memref.cast %g : memref<4xi32> to memref<?xi32>
  %v = memref.load %d[%c4] : memref<?xi32>  // BUG: out-of-bounds
  return %v : i32
}
func.func @grown(%n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  %a = memref.alloc(%n) : memref<?xf32>
  %more = arith.addi %n, %c1 : index
  %b = memref.realloc %a(%more) : memref<?xf32> to memref<?xf32>
  memref.store %x, %b[%n] : memref<?xf32>
  memref.store %x, %b[%more] : memref<?xf32>  // BUG: out-of-bounds
  memref.dealloc %b : memref<?xf32>
  return
}
func.func @mean(%a: memref<?xi32>, %s: i32, %c: i1) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %count = arith.index_cast %n : index to i32
  %mean = arith.divsi %s, %count : i32
  %none = arith.cmpi eq, %count, %z : i32
  %r = scf.if %none -> i32 {
    %q = arith.divsi %s, %count : i32  // BUG: division-by-zero
    scf.yield %q : i32
  } else {
    scf.yield %z : i32
  }
  %d = arith.select %c, %s, %z : i32
  %g = scf.if %c -> i32 {
    %q = arith.remsi %s, %d : i32
    scf.yield %q : i32
  } else {
    scf.yield %z : i32
  }
  return %mean, %r, %g : i32, i32, i32
}
func.func @difference(%n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %d = arith.subi %i, %j : index
      %q = arith.divsi %n, %d : index  // BUG: division-by-zero
      %differ = arith.cmpi ne, %i, %j : index
      scf.if %differ {
        %safe = arith.divsi %n, %d : index
      }
    }
  }
  return
}
func.func @threads(%a: memref<100xf32>, %x: f32) {
  %c100 = arith.constant 100 : index
  scf.forall (%b, %t) in (4, 32) {
    %i = affine.apply affine_map<(b, t) -> (b * 32 + t)>(%b, %t)
    %inside = arith.cmpi ult, %i, %c100 : index
    scf.if %inside {
      memref.store %x, %a[%i] : memref<100xf32>
    }
    memref.store %x, %a[%i] : memref<100xf32>  // BUG: out-of-bounds
  }
  return
}
