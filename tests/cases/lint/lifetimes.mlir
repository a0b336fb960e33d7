// CHECKS: use-after-free,double-free,leak
func.func @opposite_tests(%n: i32, %x: f32) {
  %zero = arith.constant 0 : i32
  %a = memref.alloc() : memref<f32>
  %positive = arith.cmpi sgt, %n, %zero : i32
  scf.if %positive {
    memref.dealloc %a : memref<f32>
  }
  %other = arith.cmpi sle, %n, %zero : i32
  scf.if %other {
    memref.store %x, %a[] : memref<f32>
    memref.dealloc %a : memref<f32>
  }
  return
}
func.func @flag(%p: f32, %x: f32) {
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : memref<f32>
  %c = arith.cmpf olt, %p, %x : f32
  %done = scf.if %c -> i1 {
    memref.dealloc %a : memref<f32>
    scf.yield %true : i1
  } else {
    scf.yield %false : i1
  }
  %open = arith.xori %done, %true : i1
  scf.if %open {
    memref.dealloc %a : memref<f32>
  }
  return
}
func.func @fresh_in_each_iteration(%n: index, %x: f32) {
  %first = memref.alloc() : memref<f32>
  %last = affine.for %i = 0 to %n iter_args(%old = %first) -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    memref.copy %old, %new : memref<f32> to memref<f32>
    memref.dealloc %old : memref<f32>
    affine.yield %new : memref<f32>
  }
  memref.store %x, %last[] : memref<f32>
  memref.dealloc %last : memref<f32>
  return
}
func.func @swapped(%n: index, %x: f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %r:2 = affine.for %i = 0 to %n iter_args(%p = %a, %q = %b) -> (memref<f32>, memref<f32>) {
    affine.yield %q, %p : memref<f32>, memref<f32>
  }
  memref.dealloc %r#0 : memref<f32>
  memref.dealloc %r#1 : memref<f32>
  return
}
func.func @freed_in_the_last_iteration(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  affine.for %i = 0 to 10 {
    memref.store %x, %a[] : memref<f32>
    memref.store %x, %b[] : memref<f32>  // BUG: use-after-free
    affine.if affine_set<(i) : (i - 9 == 0)>(%i) {
      memref.dealloc %a : memref<f32>
    }
    affine.if affine_set<(i) : (i == 0)>(%i) {
      memref.dealloc %b : memref<f32>
    }
  }
  return
}
func.func @selected(%c: i1, %x: f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %one = arith.select %c, %a, %b : memref<f32>
  %other = arith.select %c, %b, %a : memref<f32>
  memref.dealloc %one : memref<f32>
  memref.store %x, %other[] : memref<f32>
  memref.store %x, %a[] : memref<f32>  // BUG: use-after-free
  memref.dealloc %other : memref<f32>
  return
}
func.func @early_return(%c: i1) {
  %a = memref.alloc() : memref<f32>  // BUG: leak
  cf.cond_br %c, ^early, ^late
^early:
  return
^late:
  memref.dealloc %a : memref<f32>
  return
}
func.func @in_a_loop(%n: index, %kept: memref<memref<f32>>) -> memref<f32> {
  affine.for %i = 0 to %n {
    %lost = memref.alloc() : memref<f32>  // BUG: leak
  }
  %stored = memref.alloc() : memref<f32>
  memref.store %stored, %kept[] : memref<memref<f32>>
  %returned = memref.alloc() : memref<f32>
  return %returned : memref<f32>
}
func.func @argument(%a: memref<4xf32>) -> f32 {
  %b = memref.realloc %a : memref<4xf32> to memref<8xf32>
  memref.dealloc %b : memref<8xf32>
  %v = affine.load %a[0] : memref<4xf32>  // BUG: use-after-free
  return %v : f32
}
func.func private @make() -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  return %a : memref<f32>
}
func.func private @release_if(%a: memref<f32>, %c: i1) {
  scf.if %c {
    memref.dealloc %a : memref<f32>
  }
  return
}
func.func private @read(%a: memref<f32>) -> f32 {
  %v = memref.load %a[] : memref<f32>  // BUG: use-after-free
  return %v : f32
}
func.func @helpers(%c: i1, %x: f32) {
  %true = arith.constant true
  %false = arith.constant false
  %a = call @make() : () -> memref<f32>
  %b = call @make() : () -> memref<f32>
  %forgotten = call @make() : () -> memref<f32>  // BUG: leak
  call @release_if(%a, %false) : (memref<f32>, i1) -> ()
  call @release_if(%b, %true) : (memref<f32>, i1) -> ()
  memref.store %x, %a[] : memref<f32>
  %v = call @read(%b) : (memref<f32>) -> f32
  %w = call @read(%forgotten) : (memref<f32>) -> f32
  call @release_if(%a, %c) : (memref<f32>, i1) -> ()
  scf.if %c {
  } else {
    memref.dealloc %a : memref<f32>
  }
  return
}
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @abort()
llvm.func @keep(!llvm.ptr)
llvm.func @checked(%n: i64, %c: i1) {
  %null = llvm.mlir.zero : !llvm.ptr
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %failed = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.cond_br %failed, ^out, ^ok
^ok:
  llvm.cond_br %c, ^stop, ^free
^stop:
  llvm.call @abort() : () -> ()
  llvm.unreachable
^free:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^out
^out:
  llvm.return
}
llvm.func @through_a_slot(%n: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %lost = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // BUG: leak
  llvm.store %lost, %slot : !llvm.ptr, !llvm.ptr
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %p, %slot : !llvm.ptr, !llvm.ptr
  %q = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%q) : (!llvm.ptr) -> ()
  %r = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %r : i64, !llvm.ptr  // BUG: use-after-free
  llvm.call @free(%r) : (!llvm.ptr) -> ()  // BUG: double-free
  %given = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @keep(%given) : (!llvm.ptr) -> ()
  llvm.return
}
// RUN: not dfa lint %s --check use-after-free,double-free,leak > %t && grep -q ': error: ' %t
