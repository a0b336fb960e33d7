// RUN: dfa opt %s --loop-invariant-code-motion | FileCheck %s --check-prefixes=CHECK,PURE
// RUN: dfa opt %s --affine-loop-invariant-code-motion | FileCheck %s --check-prefixes=CHECK,MEMORY

func.func private @effect()

// CHECK-LABEL: @an_op_leaves_every_loop_that_it_can(
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.parallel
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.while
func.func @an_op_leaves_every_loop_that_it_can(%n: index, %c: i1, %a: memref<?xindex>) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.while : () -> () {
      scf.condition(%c)
    } do {
      %x = arith.muli %n, %n : index
      %y = arith.addi %x, %i : index
      memref.store %y, %a[%i] : memref<?xindex>
      scf.yield
    }
  }
  return
}

// CHECK-LABEL: @a_division_leaves_only_where_it_surely_runs(
// CHECK: %safe = arith.divsi
// CHECK-NEXT: affine.for
// CHECK-NEXT: %maybe = arith.divsi
// CHECK: %surely = arith.divsi
// CHECK-NEXT: affine.for
// CHECK-NEXT: call @effect
// CHECK-NEXT: %later = arith.divsi
func.func @a_division_leaves_only_where_it_surely_runs(%n: index, %x: i32, %y: i32) {
  %three = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    %maybe = arith.divsi %x, %y : i32
    %safe = arith.divsi %x, %three : i32
  }
  affine.for %i = 0 to 8 {
    %surely = arith.divsi %x, %y : i32
    func.call @effect() : () -> ()
    %later = arith.divsi %y, %x : i32
  }
  return
}

// CHECK-LABEL: @accesses_leave_where_no_dependence_holds_them(
// PURE-NEXT: affine.for
// MEMORY-NEXT: %free = affine.load %a[9]
// MEMORY-NEXT: affine.store %free, %a[10]
// MEMORY-NEXT: affine.for
// MEMORY-NEXT: %held = affine.load %a[3]
func.func @accesses_leave_where_no_dependence_holds_them(%a: memref<16xi32>) {
  affine.for %i = 0 to 8 {
    %free = affine.load %a[9] : memref<16xi32>
    affine.store %free, %a[10] : memref<16xi32>
    %held = affine.load %a[3] : memref<16xi32>
    %sum = arith.addi %held, %free : i32
    affine.store %sum, %a[%i] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: @a_load_that_left_an_inner_loop_stays_behind_a_store(
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// MEMORY-NEXT: affine.load
func.func @a_load_that_left_an_inner_loop_stays_behind_a_store(%a: memref<i32>, %b: memref<6xi32>, %x: i32) {
  affine.for %i = 0 to 6 {
    affine.store %x, %a[] : memref<i32>
    %last = affine.for %j = 1 to 6 iter_args(%s = %x) -> i32 {
      %v = affine.load %a[] : memref<i32>
      affine.yield %v : i32
    }
    affine.store %last, %b[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @allocations_convergent_ops_and_sealed_regions_stay(
// CHECK-NEXT: affine.for
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: gpu.subgroup_reduce
// CHECK-NEXT: gpu.launch
// CHECK-NEXT: arith.muli
func.func @allocations_convergent_ops_and_sealed_regions_stay(%x: i32, %n: index) {
  affine.for %i = 0 to 8 {
    %m = memref.alloc() : memref<4xi32>
    %all = gpu.subgroup_reduce add %x : (i32) -> i32
    gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %n, %f = %n) threads(%g, %h, %j) in (%k = %n, %l = %n, %o = %n) {
      %y = arith.muli %x, %x : i32
      gpu.terminator
    }
  }
  return
}
