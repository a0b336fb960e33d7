// RUN: dfa opt %s --affine-parallelize | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: dfa opt %s --affine-parallelize='max-nested=1 parallel-reductions=true' | FileCheck %s --check-prefixes=CHECK,OTHER

// CHECK-LABEL: @nest(
// CHECK: affine.parallel (%i) = (-3) to (min(symbol(%n), 5)) step (2)
// PLAIN-NEXT: affine.parallel (%j)
// OTHER-NEXT: affine.for %j
func.func @nest(%a: memref<8x8xi32>, %n: index, %x: i32) {
  affine.for %i = -3 to min affine_map<()[n] -> (n, 5)>()[%n] step 2 {
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%i + 3, %j] : memref<8x8xi32>
    }
  }
  return
}

// CHECK-LABEL: @a_sum_loses_its_overflow_flags(
// PLAIN: scf.for
// OTHER: scf.parallel {{.*}} init (%x)
// OTHER-NOT: overflow
// OTHER: scf.reduce.return
func.func @a_sum_loses_its_overflow_flags(%low: i32, %high: i32, %step: i32, %x: i32) -> i32 {
  %r = scf.for %i = %low to %high step %step iter_args(%s = %x) -> i32 : i32 {
    %t = arith.addi %s, %i overflow<nsw> : i32
    %u = arith.addi %x, %t overflow<nsw> : i32
    scf.yield %u : i32
  }
  return %r : i32
}

// CHECK-LABEL: @arguments_may_overlap(
// CHECK-NEXT: affine.for
func.func @arguments_may_overlap(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xi32>
    affine.store %v, %b[%i] : memref<8xi32>
  }
  return
}
