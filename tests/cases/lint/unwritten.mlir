// CHECKS: uninitialised-read
func.func @elements(%x: f32) {
  %a = memref.alloca() : memref<8xf32>
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<8xf32>
  }
  %low = affine.load %a[3] : memref<8xf32>
  %high = affine.load %a[4] : memref<8xf32>  // BUG: uninitialised-read
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xf32>  // BUG: uninitialised-read
  }
  return
}
func.func @filled_by_a_loop(%n: index, %m: index, %x: f32) {
  %a = memref.alloca() : memref<64xf32>
  affine.for %i = 0 to %n {
    affine.if affine_set<(i) : (i mod 2 == 0)>(%i) {
      affine.store %x, %a[%i] : memref<64xf32>
    } else {
      affine.store %x, %a[%i] : memref<64xf32>
    }
  }
  %second = affine.load %a[1] : memref<64xf32>
  affine.for %i = 0 to %m {
    %v = affine.load %a[%i] : memref<64xf32>
  }
  return
}
func.func @accumulated(%n: index, %x: f32) {
  %sum = memref.alloca() : memref<f32>
  %set = memref.alloca() : memref<f32>
  affine.for %i = 0 to %n {
    %old = affine.load %sum[] : memref<f32>  // BUG: uninitialised-read
    %new = arith.addf %old, %x : f32
    affine.store %new, %sum[] : memref<f32>
    affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
      %previous = affine.load %set[] : memref<f32>
    }
    affine.store %x, %set[] : memref<f32>
  }
  return
}
func.func @structured(%a: memref<4x4xf32>, %x: f32) {
  %filled = memref.alloca() : memref<4x4xf32>
  %raw = memref.alloca() : memref<4x4xf32>
  linalg.fill ins(%x : f32) outs(%filled : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%filled : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%raw : memref<4x4xf32>)  // BUG: uninitialised-read
  return
}
func.func private @try(%out: memref<i32>, %x: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %true = arith.constant true
  %false = arith.constant false
  %ok = arith.cmpi sgt, %x, %zero : i32
  cf.cond_br %ok, ^yes, ^no
^yes:
  memref.store %x, %out[] : memref<i32>
  return %true : i1
^no:
  return %false : i1
}
func.func @out_parameter(%x: i32) {
  %slot = memref.alloca() : memref<i32>
  %ok = call @try(%slot, %x) : (memref<i32>, i32) -> i1
  scf.if %ok {
    %checked = memref.load %slot[] : memref<i32>
  }
  %unchecked = memref.load %slot[] : memref<i32>  // BUG: uninitialised-read
  return
}
llvm.func @external(!llvm.ptr)
llvm.func @fields(%x: i32, %flag: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
  %v = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i32)>
  llvm.store %x, %s : i32, !llvm.ptr
  %a = llvm.load %s : !llvm.ptr -> i32
  %b = llvm.load %second : !llvm.ptr -> i32  // BUG: uninitialised-read
  %unused = llvm.load %second : !llvm.ptr -> i32
  llvm.call @external(%s) : (!llvm.ptr) -> ()
  %c = llvm.load %second : !llvm.ptr -> i32
  %ab = llvm.add %a, %b : i32
  %abc = llvm.add %ab, %c : i32
  %f = llvm.load %flag : !llvm.ptr -> i32
  %set = llvm.icmp "ne" %f, %zero : i32
  llvm.cond_br %set, ^write, ^again
^write:
  llvm.store %x, %v : i32, !llvm.ptr
  llvm.br ^again
^again:
  %g = llvm.load %flag : !llvm.ptr -> i32
  %clear = llvm.icmp "eq" %g, %zero : i32
  llvm.cond_br %clear, ^end, ^read
^read:
  %d = llvm.load %v : !llvm.ptr -> i32
  %dd = llvm.add %d, %d : i32
  llvm.br ^end
^end:
  llvm.return
}
func.func private @get_if_set(%flag: memref<i1>, %out: memref<i1>) {
  %set = memref.load %flag[] : memref<i1>
  scf.if %set {
    memref.store %set, %out[] : memref<i1>
  }
  return
}
func.func @tested_before_the_call(%flag: memref<i1>) {
  %slot = memref.alloca() : memref<i1>
  %set = memref.load %flag[] : memref<i1>
  scf.if %set {
    func.call @get_if_set(%flag, %slot) : (memref<i1>, memref<i1>) -> ()
    %v = memref.load %slot[] : memref<i1>
  }
  return
}
// RUN: not dfa lint %s --check uninitialised-read > %t && grep -q ': error: ' %t
func.func @set_in_one_iteration(%x: f32) -> f32 {
  %slot = memref.alloca() : memref<f32>
  affine.for %i = 0 to 10 {
    affine.if affine_set<(i) : (i - 5 == 0)>(%i) {
      affine.store %x, %slot[] : memref<f32>
    }
  }
  %v = affine.load %slot[] : memref<f32>
  return %v : f32
}
func.func @set_in_a_parallel_loop(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %set = memref.alloca() : memref<f32>
  %unset = memref.alloca() : memref<f32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %x, %set[] : memref<f32>
    }
  }
  %y = memref.load %set[] : memref<f32>
  %z = memref.load %unset[] : memref<f32>  // BUG: uninitialised-read
  return %y : f32
}
