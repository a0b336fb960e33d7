// CHECKS: division-by-zero
func.func @divisors(%x: i32, %d: i32, %c: i1, %m: memref<i32>) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %given = arith.divsi %x, %d : i32
  %loaded = memref.load %m[] : memref<i32>
  %stored = arith.remui %x, %loaded : i32
  %nothing = arith.subi %d, %d : i32
  %never = arith.remsi %x, %nothing : i32  // BUG: division-by-zero
  %e = scf.if %c -> i32 {
    scf.yield %two : i32
  } else {
    scf.yield %zero : i32
  }
  scf.if %c {
    %same_test = arith.divui %x, %e : i32
  }
  %is_zero = arith.cmpi eq, %e, %zero : i32
  scf.if %is_zero {
    %wrong_arm = arith.divui %x, %e : i32  // BUG: division-by-zero
  } else {
    %guarded = arith.divui %x, %e : i32
  }
  %merged = arith.divui %x, %e : i32  // BUG: division-by-zero
  return
}
func.func @counters(%x: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %n step %c1 {
    %first = arith.divui %x, %i : index  // BUG: division-by-zero
    %next = arith.addi %i, %c1 : index
    %a = arith.divui %x, %next : index
    %left = arith.subi %n, %i : index
    %b = arith.divui %x, %left : index
    %after = arith.subi %n, %next : index
    %last = index.divs %x, %after  // BUG: division-by-zero
  }
  scf.for %i = %c0 to %c10 step %c1 {
    %d = arith.subi %i, %c5 : index
    %middle = arith.divsi %x, %d : index  // BUG: division-by-zero
  }
  scf.for %i = %c0 to %c10 step %c2 {
    %d = arith.subi %i, %c5 : index
    %stepped_over = arith.divsi %x, %d : index
  }
  return
}
llvm.func internal @ratio(%x: i32, %d: i32) -> i32 {
  %q = llvm.sdiv %x, %d : i32  // BUG: division-by-zero
  llvm.return %q : i32
}
llvm.func internal @careful(%x: i32, %d: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ok = llvm.icmp "ne" %d, %zero : i32
  llvm.cond_br %ok, ^divide, ^skip
^divide:
  %q = llvm.sdiv %x, %d : i32
  llvm.return %q : i32
^skip:
  llvm.return %zero : i32
}
llvm.func @callers(%x: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %a = llvm.call @careful(%x, %zero) : (i32, i32) -> i32
  %b = llvm.call @ratio(%x, %x) : (i32, i32) -> i32
  %c = llvm.call @ratio(%x, %zero) : (i32, i32) -> i32
  llvm.return
}
func.func @lanes(%x: vector<2xi32>, %y: vector<2xi32>) {
  %d = arith.constant dense<[1, 0]> : vector<2xi32>
  %a = arith.divui %x, %y : vector<2xi32>
  %b = arith.divui %x, %d : vector<2xi32>  // BUG: division-by-zero
  return
}
// RUN: not dfa lint %s --check division-by-zero > %t && grep -q ': error: ' %t
