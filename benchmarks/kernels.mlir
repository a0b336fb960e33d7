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

// -----

func.func @layer_convolution(%x: memref<16x58x58xf32>, %w: memref<16x16x3x3xf32>, %b: memref<16xf32>, %o: memref<16x56x56xf32>) {
  %c0 = arith.constant 0.0 : f32
  affine.for %f = 0 to 16 {
    affine.for %i = 0 to 56 {
      affine.for %j = 0 to 56 {
        %3 = affine.load %b[%f] : memref<16xf32>
        %4 = affine.for %c = 0 to 16 iter_args(%s4 = %3) -> (f32) {
          %5 = affine.for %p = 0 to 3 iter_args(%s5 = %s4) -> (f32) {
            %6 = affine.for %q = 0 to 3 iter_args(%s6 = %s5) -> (f32) {
              %7 = affine.load %x[%c, %i + %p, %j + %q] : memref<16x58x58xf32>
              %8 = affine.load %w[%f, %c, %p, %q] : memref<16x16x3x3xf32>
              %9 = arith.mulf %7, %8 : f32
              %10 = arith.addf %s6, %9 : f32
              affine.yield %10 : f32
            }
            affine.yield %6 : f32
          }
          affine.yield %5 : f32
        }
        %11 = arith.maximumf %4, %c0 : f32
        affine.store %11, %o[%f, %i, %j] : memref<16x56x56xf32>
      }
    }
  }
  return
}

// -----

func.func @batched_product(%a: memref<8x100x100xi32>, %b: memref<8x100x100xi32>, %c: memref<8x100x100xi32>) {
  %c0 = arith.constant 0 : i32
  affine.for %n = 0 to 8 {
    affine.for %i = 0 to 100 {
      affine.for %j = 0 to 100 {
        affine.store %c0, %c[%n, %i, %j] : memref<8x100x100xi32>
        affine.for %k = 0 to 100 {
          %4 = affine.load %c[%n, %i, %j] : memref<8x100x100xi32>
          %5 = affine.load %a[%n, %i, %k] : memref<8x100x100xi32>
          %6 = affine.load %b[%n, %k, %j] : memref<8x100x100xi32>
          %7 = arith.muli %5, %6 : i32
          %8 = arith.addi %4, %7 : i32
          affine.store %8, %c[%n, %i, %j] : memref<8x100x100xi32>
        }
      }
    }
  }
  return
}

// -----

func.func @attention(%q: memref<200x64xf32>, %kk: memref<200x64xf32>, %v: memref<200x64xf32>, %s: memref<200x200xf32>, %o: memref<200x64xf32>) {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 0.125 : f32
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to 200 {
      %2 = affine.for %d = 0 to 64 iter_args(%t2 = %c0) -> (f32) {
        %3 = affine.load %q[%i, %d] : memref<200x64xf32>
        %4 = affine.load %kk[%j, %d] : memref<200x64xf32>
        %5 = arith.mulf %3, %4 : f32
        %6 = arith.addf %t2, %5 : f32
        affine.yield %6 : f32
      }
      %7 = arith.mulf %2, %c1 : f32
      affine.store %7, %s[%i, %j] : memref<200x200xf32>
    }
  }
  affine.for %i = 0 to 200 {
    %9 = affine.for %j = 0 to 200 iter_args(%m9 = %c0) -> (f32) {
      %10 = affine.load %s[%i, %j] : memref<200x200xf32>
      %11 = arith.maximumf %m9, %10 : f32
      affine.yield %11 : f32
    }
    %12 = affine.for %j = 0 to 200 iter_args(%z12 = %c0) -> (f32) {
      %13 = affine.load %s[%i, %j] : memref<200x200xf32>
      %14 = arith.subf %13, %9 : f32
      %15 = math.exp %14 : f32
      affine.store %15, %s[%i, %j] : memref<200x200xf32>
      %16 = arith.addf %z12, %15 : f32
      affine.yield %16 : f32
    }
    affine.for %j = 0 to 200 {
      %18 = affine.load %s[%i, %j] : memref<200x200xf32>
      %19 = arith.divf %18, %12 : f32
      affine.store %19, %s[%i, %j] : memref<200x200xf32>
    }
  }
  affine.for %i = 0 to 200 {
    affine.for %d = 0 to 64 {
      %22 = affine.for %j = 0 to 200 iter_args(%u22 = %c0) -> (f32) {
        %23 = affine.load %s[%i, %j] : memref<200x200xf32>
        %24 = affine.load %v[%j, %d] : memref<200x64xf32>
        %25 = arith.mulf %23, %24 : f32
        %26 = arith.addf %u22, %25 : f32
        affine.yield %26 : f32
      }
      affine.store %22, %o[%i, %d] : memref<200x64xf32>
    }
  }
  return
}

// -----

func.func @column_moments(%a: memref<1000x1000xf64>, %m: memref<1000xf64>, %v: memref<1000xf64>) {
  %c0 = arith.constant 0.0 : f64
  %c1 = arith.constant 1000.0 : f64
  affine.for %j = 0 to 1000 {
    %1:2 = affine.for %i = 0 to 1000 iter_args(%s1 = %c0, %q1 = %c0) -> (f64, f64) {
      %2 = affine.load %a[%i, %j] : memref<1000x1000xf64>
      %3 = arith.addf %s1, %2 : f64
      %4 = affine.load %a[%i, %j] : memref<1000x1000xf64>
      %5 = affine.load %a[%i, %j] : memref<1000x1000xf64>
      %6 = arith.mulf %4, %5 : f64
      %7 = arith.addf %q1, %6 : f64
      affine.yield %3, %7 : f64, f64
    }
    %8 = arith.divf %1#0, %c1 : f64
    affine.store %8, %m[%j] : memref<1000xf64>
    %9 = arith.divf %1#1, %c1 : f64
    affine.store %9, %v[%j] : memref<1000xf64>
  }
  return
}

// -----

func.func @gram_matrix(%x: memref<300x200xf64>, %c: memref<200x200xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 200 : index
  %c2 = arith.constant 1 : index
  %c3 = arith.constant 0.0 : f64
  %c4 = arith.constant 300 : index
  scf.for %i = %c0 to %c1 step %c2 {
    scf.for %j = %i to %c1 step %c2 {
      %2 = scf.for %k = %c0 to %c4 step %c2 iter_args(%s2 = %c3) -> (f64) {
        %3 = memref.load %x[%k, %i] : memref<300x200xf64>
        %4 = memref.load %x[%k, %j] : memref<300x200xf64>
        %5 = arith.mulf %3, %4 : f64
        %6 = arith.addf %s2, %5 : f64
        scf.yield %6 : f64
      }
      memref.store %2, %c[%i, %j] : memref<200x200xf64>
      memref.store %2, %c[%j, %i] : memref<200x200xf64>
    }
  }
  return
}

// -----

func.func @triangular_solve(%l: memref<200x200xf64>, %b: memref<200x200xf64>) {
  %c0 = arith.constant 0.001 : f64
  %c1 = arith.constant 1.0 : f64
  affine.for %j = 0 to 200 {
    affine.for %i = 0 to 200 {
      %2 = affine.load %b[%i, %j] : memref<200x200xf64>
      %3 = affine.for %k = 0 to affine_map<(i) -> (i)>(%i) iter_args(%s3 = %2) -> (f64) {
        %4 = affine.load %l[%i, %k] : memref<200x200xf64>
        %5 = affine.load %b[%k, %j] : memref<200x200xf64>
        %6 = arith.mulf %4, %5 : f64
        %7 = arith.mulf %6, %c0 : f64
        %8 = arith.subf %s3, %7 : f64
        affine.yield %8 : f64
      }
      %9 = affine.load %l[%i, %i] : memref<200x200xf64>
      %10 = arith.addf %9, %c1 : f64
      %11 = arith.divf %3, %10 : f64
      affine.store %11, %b[%i, %j] : memref<200x200xf64>
    }
  }
  return
}

// -----

func.func @blur(%a: memref<602x602xf32>, %b: memref<600x600xf32>) {
  %c0 = arith.constant 0.3 : f32
  %t = memref.alloca() : memref<602x600xf32>
  affine.for %i = 0 to 602 {
    affine.for %j = 0 to 600 {
      %2 = affine.load %a[%i, %j] : memref<602x602xf32>
      %3 = affine.load %a[%i, %j + 1] : memref<602x602xf32>
      %4 = arith.addf %2, %3 : f32
      %5 = affine.load %a[%i, %j + 2] : memref<602x602xf32>
      %6 = arith.addf %4, %5 : f32
      %7 = arith.mulf %6, %c0 : f32
      affine.store %7, %t[%i, %j] : memref<602x600xf32>
    }
  }
  affine.for %i = 0 to 600 {
    affine.for %j = 0 to 600 {
      %10 = affine.load %t[%i, %j] : memref<602x600xf32>
      %11 = affine.load %t[%i + 1, %j] : memref<602x600xf32>
      %12 = arith.addf %10, %11 : f32
      %13 = affine.load %t[%i + 2, %j] : memref<602x600xf32>
      %14 = arith.addf %12, %13 : f32
      %15 = arith.mulf %14, %c0 : f32
      affine.store %15, %b[%i, %j] : memref<600x600xf32>
    }
  }
  return
}

// -----

func.func @gradient_magnitude(%a: memref<402x402xf32>, %b: memref<400x400xf32>) {
  %c0 = arith.constant 2.0 : f32
  %gx = memref.alloca() : memref<400x400xf32>
  %gy = memref.alloca() : memref<400x400xf32>
  affine.for %i = 0 to 400 {
    affine.for %j = 0 to 400 {
      %2 = affine.load %a[%i, %j + 2] : memref<402x402xf32>
      %3 = affine.load %a[%i, %j] : memref<402x402xf32>
      %4 = arith.subf %2, %3 : f32
      %5 = affine.load %a[%i + 1, %j + 2] : memref<402x402xf32>
      %6 = affine.load %a[%i + 1, %j] : memref<402x402xf32>
      %7 = arith.subf %5, %6 : f32
      %8 = arith.mulf %c0, %7 : f32
      %9 = arith.addf %4, %8 : f32
      affine.store %9, %gx[%i, %j] : memref<400x400xf32>
    }
  }
  affine.for %i = 0 to 400 {
    affine.for %j = 0 to 400 {
      %12 = affine.load %a[%i + 2, %j] : memref<402x402xf32>
      %13 = affine.load %a[%i, %j] : memref<402x402xf32>
      %14 = arith.subf %12, %13 : f32
      %15 = affine.load %a[%i + 2, %j + 1] : memref<402x402xf32>
      %16 = affine.load %a[%i, %j + 1] : memref<402x402xf32>
      %17 = arith.subf %15, %16 : f32
      %18 = arith.mulf %c0, %17 : f32
      %19 = arith.addf %14, %18 : f32
      affine.store %19, %gy[%i, %j] : memref<400x400xf32>
    }
  }
  affine.for %i = 0 to 400 {
    affine.for %j = 0 to 400 {
      %22 = affine.load %gx[%i, %j] : memref<400x400xf32>
      %23 = affine.load %gx[%i, %j] : memref<400x400xf32>
      %24 = arith.mulf %22, %23 : f32
      %25 = affine.load %gy[%i, %j] : memref<400x400xf32>
      %26 = affine.load %gy[%i, %j] : memref<400x400xf32>
      %27 = arith.mulf %25, %26 : f32
      %28 = arith.addf %24, %27 : f32
      %29 = math.sqrt %28 : f32
      affine.store %29, %b[%i, %j] : memref<400x400xf32>
    }
  }
  return
}
