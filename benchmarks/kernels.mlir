// Kernels that are not in PolyBench. Each index argument is given 384.

func.func @column_sums(%a: memref<1500x1500xf64>, %s: memref<1500xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to 1500 {
    %sum = affine.for %i = 0 to 1500 iter_args(%t = %zero) -> f64 {
      %x = affine.load %a[%i, %j] : memref<1500x1500xf64>
      %u = arith.addf %t, %x : f64
      affine.yield %u : f64
    }
    affine.store %sum, %s[%j] : memref<1500xf64>
  }
  return
}

// -----

func.func @scaled_columns(%a: memref<1500x1500xf32>, %s: memref<1500xf32>) {
  affine.for %j = 0 to 1500 {
    %by = affine.load %s[%j] : memref<1500xf32>
    affine.for %i = 0 to 1500 {
      %x = affine.load %a[%i, %j] : memref<1500x1500xf32>
      %y = arith.mulf %x, %by : f32
      affine.store %y, %a[%i, %j] : memref<1500x1500xf32>
    }
  }
  return
}

// -----

func.func @convolution(%in: memref<904x904xf32>, %w: memref<5x5xf32>, %out: memref<900x900xf32>) {
  affine.for %i = 0 to 900 {
    affine.for %j = 0 to 900 {
      affine.for %p = 0 to 5 {
        affine.for %q = 0 to 5 {
          %x = affine.load %in[%i + %p, %j + %q] : memref<904x904xf32>
          %c = affine.load %w[%p, %q] : memref<5x5xf32>
          %o = affine.load %out[%i, %j] : memref<900x900xf32>
          %m = arith.mulf %x, %c : f32
          %s = arith.addf %o, %m : f32
          affine.store %s, %out[%i, %j] : memref<900x900xf32>
        }
      }
    }
  }
  return
}

// -----

func.func @filter(%in: memref<200064xf32>, %w: memref<64xf32>, %out: memref<200000xf32>) {
  affine.for %i = 0 to 200000 {
    affine.for %k = 0 to 64 {
      %x = affine.load %in[%i + %k] : memref<200064xf32>
      %c = affine.load %w[%k] : memref<64xf32>
      %o = affine.load %out[%i] : memref<200000xf32>
      %m = arith.mulf %x, %c : f32
      %s = arith.addf %o, %m : f32
      affine.store %s, %out[%i] : memref<200000xf32>
    }
  }
  return
}

// -----

func.func @symbolic_product(%n: index, %m: index, %l: index, %a: memref<384x384xf64>, %b: memref<384x384xf64>, %c: memref<384x384xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.for %k = 0 to %l {
        %x = affine.load %a[%i, %k] : memref<384x384xf64>
        %y = affine.load %b[%k, %j] : memref<384x384xf64>
        %o = affine.load %c[%i, %j] : memref<384x384xf64>
        %p = arith.mulf %x, %y : f64
        %s = arith.addf %o, %p : f64
        affine.store %s, %c[%i, %j] : memref<384x384xf64>
      }
    }
  }
  return
}

// -----

func.func @linearised_product(%n: index, %a: memref<147456xf32>, %b: memref<147456xf32>, %c: memref<147456xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      scf.for %k = %c0 to %n step %c1 {
        %in = arith.muli %i, %n overflow<nsw> : index
        %kn = arith.muli %k, %n overflow<nsw> : index
        %ik = arith.addi %in, %k overflow<nsw> : index
        %kj = arith.addi %kn, %j overflow<nsw> : index
        %ij = arith.addi %in, %j overflow<nsw> : index
        %x = memref.load %a[%ik] : memref<147456xf32>
        %y = memref.load %b[%kj] : memref<147456xf32>
        %o = memref.load %c[%ij] : memref<147456xf32>
        %p = arith.mulf %x, %y : f32
        %s = arith.addf %o, %p : f32
        memref.store %s, %c[%ij] : memref<147456xf32>
      }
    }
  }
  return
}

// -----

func.func @distances(%a: memref<500x96xf64>, %b: memref<500x96xf64>, %d: memref<500x500xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      %sum = affine.for %k = 0 to 96 iter_args(%t = %zero) -> f64 {
        %x = affine.load %a[%i, %k] : memref<500x96xf64>
        %y = affine.load %b[%j, %k] : memref<500x96xf64>
        %e = arith.subf %x, %y : f64
        %q = arith.mulf %e, %e : f64
        %u = arith.addf %t, %q : f64
        affine.yield %u : f64
      }
      %root = math.sqrt %sum : f64
      affine.store %root, %d[%i, %j] : memref<500x500xf64>
    }
  }
  return
}

// -----

func.func @running_rows(%a: memref<1200x1200xf64>, %b: memref<1200x1200xf64>) {
  %half = arith.constant 0.5 : f64
  affine.for %i = 0 to 1200 {
    affine.for %j = 1 to 1200 {
      %x = affine.load %a[%i, %j] : memref<1200x1200xf64>
      %last = affine.load %b[%i, %j - 1] : memref<1200x1200xf64>
      %m = arith.mulf %last, %half : f64
      %s = arith.addf %m, %x : f64
      affine.store %s, %b[%i, %j] : memref<1200x1200xf64>
    }
  }
  return
}

// -----

func.func @transposition(%a: memref<1400x1400xf64>, %b: memref<1400x1400xf64>) {
  affine.for %i = 0 to 1400 {
    affine.for %j = 0 to 1400 {
      %x = affine.load %a[%j, %i] : memref<1400x1400xf64>
      affine.store %x, %b[%i, %j] : memref<1400x1400xf64>
    }
  }
  return
}

// -----

func.func @edit_distance(%s: memref<1500xi32>, %t: memref<1500xi32>, %d: memref<1500x1500xi32>) {
  %one = arith.constant 1 : i32
  affine.for %i = 1 to 1500 {
    affine.for %j = 1 to 1500 {
      %x = affine.load %s[%i] : memref<1500xi32>
      %y = affine.load %t[%j] : memref<1500xi32>
      %differ = arith.cmpi ne, %x, %y : i32
      %cost = arith.extui %differ : i1 to i32
      %both = affine.load %d[%i - 1, %j - 1] : memref<1500x1500xi32>
      %up = affine.load %d[%i - 1, %j] : memref<1500x1500xi32>
      %left = affine.load %d[%i, %j - 1] : memref<1500x1500xi32>
      %swap = arith.addi %both, %cost : i32
      %least = arith.minsi %up, %left : i32
      %gap = arith.addi %least, %one : i32
      %best = arith.minsi %swap, %gap : i32
      affine.store %best, %d[%i, %j] : memref<1500x1500xi32>
    }
  }
  return
}

// -----

func.func @dynamic_product(%n: index, %a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %n {
      %x = affine.load %a[%i, %k] : memref<?x?xf64>
      affine.for %j = 0 to %n {
        %y = affine.load %b[%k, %j] : memref<?x?xf64>
        %o = affine.load %c[%i, %j] : memref<?x?xf64>
        %p = arith.mulf %x, %y : f64
        %s = arith.addf %o, %p : f64
        affine.store %s, %c[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}

// -----

func.func @integer_rows(%a: memref<600x600xi32>, %x: memref<600xi32>, %y: memref<600xi32>) {
  affine.for %t = 0 to 20 {
    affine.for %i = 0 to 600 {
      %old = affine.load %y[%i] : memref<600xi32>
      %new = affine.for %j = 0 to 600 iter_args(%s = %old) -> i32 {
        %v = affine.load %a[%i, %j] : memref<600x600xi32>
        %w = affine.load %x[%j] : memref<600xi32>
        %p = arith.xori %v, %w : i32
        %u = arith.addi %s, %p : i32
        affine.yield %u : i32
      }
      affine.store %new, %y[%i] : memref<600xi32>
    }
  }
  return
}

// -----

func.func @biased_rows(%a: memref<512x512xf32>, %bias: memref<512xf32>, %b: memref<512x512xf32>) {
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      %x = affine.load %a[%i, %j] : memref<512x512xf32>
      %y = affine.load %bias[%j] : memref<512xf32>
      %s = arith.addf %x, %y : f32
      affine.store %s, %b[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
