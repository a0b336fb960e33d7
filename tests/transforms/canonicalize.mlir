// RUN: dfa opt %s --canonicalize | FileCheck %s
// RUN: dfa opt %s --canonicalize | mlir-opt --allow-unregistered-dialect

// CHECK-LABEL: @regrouping_drops_the_flags_and_keeps_the_rest
// CHECK: %b = arith.addi %x, %{{[^ ]*}} {mine} : i8 loc("b.c":1:2)
func.func @regrouping_drops_the_flags_and_keeps_the_rest(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %a = arith.addi %x, %c overflow<nsw> : i8
  %b = arith.addi %a, %c overflow<nsw> {mine} : i8 loc("b.c":1:2)
  return %b : i8
}

// CHECK-LABEL: @adding_positive_zero_is_no_identity
// CHECK: %a = arith.addf %x
// CHECK-NEXT: return %a, %x
func.func @adding_positive_zero_is_no_identity(%x: f32) -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %a = arith.addf %x, %plus : f32
  %b = arith.addf %x, %minus : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @adding_nan_is_no_identity_where_it_has_the_bits_of_negative_zero
// CHECK: arith.addf
func.func @adding_nan_is_no_identity_where_it_has_the_bits_of_negative_zero(%x: f8E4M3FNUZ) -> f8E4M3FNUZ {
  %nan = arith.constant 0x80 : f8E4M3FNUZ
  %a = arith.addf %x, %nan : f8E4M3FNUZ
  return %a : f8E4M3FNUZ
}

// CHECK-LABEL: @a_division_by_zero_and_a_frozen_poison_stay
// CHECK: llvm.sdiv
// CHECK: llvm.freeze
llvm.func @a_division_by_zero_and_a_frozen_poison_stay() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %poison = llvm.mlir.poison : i32
  %a = llvm.sdiv %zero, %zero : i32
  %b = llvm.freeze %poison : i32
  %c = llvm.add %a, %b : i32
  llvm.return %c : i32
}

llvm.func @work()

// CHECK-LABEL: @a_back_edge_keeps_its_annotation
// CHECK: llvm.br ^loop {loop_annotation
llvm.func @a_back_edge_keeps_its_annotation() {
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^loop
^loop:
  llvm.call @work() : () -> ()
  llvm.cond_br %true weights([9, 1]), ^loop, ^exit {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^exit:
  llvm.return
}

// CHECK-LABEL: @an_outer_loop_does_not_inherit_an_annotation
// CHECK-NOT: loop_annotation
// CHECK: llvm.return
llvm.func @an_outer_loop_does_not_inherit_an_annotation(%c: i1) {
  %false = llvm.mlir.constant(false) : i1
  llvm.br ^outer
^outer:
  llvm.cond_br %c, ^inner, ^exit
^inner:
  llvm.call @work() : () -> ()
  llvm.cond_br %false, ^inner, ^latch {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^latch:
  llvm.br ^outer
^exit:
  llvm.return
}

// CHECK-LABEL: @a_bypass_keeps_the_weights
// CHECK-NEXT: llvm.cond_br %c weights([9, 1]), ^exit, ^other
llvm.func @a_bypass_keeps_the_weights(%c: i1) {
  llvm.cond_br %c weights([9, 1]), ^forwards, ^other
^forwards:
  llvm.br ^exit
^other:
  llvm.call @work() : () -> ()
  llvm.br ^exit
^exit:
  llvm.return
}

// CHECK-LABEL: @a_block_whose_address_is_taken_stays
// CHECK: llvm.blocktag
llvm.func @a_block_whose_address_is_taken_stays() -> !llvm.ptr {
  %p = llvm.blockaddress <function = @a_block_whose_address_is_taken_stays, tag = <id = 0>> : !llvm.ptr
  llvm.return %p : !llvm.ptr
^label:
  llvm.blocktag <id = 0>
  llvm.unreachable
}

// CHECK-LABEL: @loops_that_may_not_end_stay
// CHECK-NOT: scf.for
// CHECK: scf.while
// CHECK: scf.execute_region
func.func @loops_that_may_not_end_stay(%c: i1, %d: i1, %n: index) {
  scf.for %i = %n to %n step %n {
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  scf.execute_region {
    cf.br ^loop
  ^loop:
    cf.cond_br %d, ^loop, ^exit
  ^exit:
    scf.yield
  }
  return
}

// CHECK-LABEL: @a_constant_stays_in_an_unknown_region
// CHECK-NEXT: other.region
// CHECK-NEXT: arith.constant 4
func.func @a_constant_stays_in_an_unknown_region() {
  "other.region"() ({
    %two = arith.constant 2 : i32
    %four = arith.addi %two, %two : i32
    "other.end"(%four) : (i32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @a_value_may_use_itself_in_a_graph_region
// CHECK: %a = arith.andi %a, %a
func.func @a_value_may_use_itself_in_a_graph_region() {
  "other.graph"() ({
    %a = arith.andi %a, %a : i32
    "other.end"(%a) : (i32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @a_fold_does_not_make_a_loop_variable_a_symbol
// CHECK: %[[HIDDEN:.*]] = arith.addi %i
// CHECK-NEXT: affine.apply {{.*}}[%[[HIDDEN]]]
func.func @a_fold_does_not_make_a_loop_variable_a_symbol() {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %s = arith.muli %i, %one : index
    %v = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%s]
    "other.use"(%v) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @a_dimension_and_a_symbol_may_become_one_value
// CHECK-NOT: affine.for
// CHECK: %[[HIDDEN:.*]] = arith.addi %n
// CHECK-NEXT: affine.load %m[%n * symbol(%[[HIDDEN]])]
func.func @a_dimension_and_a_symbol_may_become_one_value(%m: memref<?xf32>, %n: index) -> f32 {
  %i = affine.apply affine_map<(d0) -> (d0)>(%n)
  %j = affine.for %k = 0 to 0 iter_args(%a = %n) -> index {
    affine.yield %k : index
  }
  %v = affine.load %m[%i * symbol(%j)] : memref<?xf32>
  return %v : f32
}

// CHECK-LABEL: @a_step_does_not_become_a_constant_that_is_refused
// CHECK: scf.parallel
func.func @a_step_does_not_become_a_constant_that_is_refused(%n: index) {
  %zero = arith.subi %n, %n : index
  %m = "other.bound"() : () -> index
  scf.parallel (%i) = (%n) to (%m) step (%zero) {
    "other.use"(%i) : (index) -> ()
  }
  scf.for %i = %n to %m step %zero {
    "other.use"(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @a_test_of_bits_looks_through_a_shift_and_an_extension
// CHECK-DAG: %[[MASK:.*]] = arith.constant 48 : i8
// CHECK-DAG: %[[WANTED:.*]] = arith.constant 16 : i8
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK: %[[BITS:.*]] = arith.andi %x, %[[MASK]]
// CHECK-NEXT: %is = arith.cmpi eq, %[[BITS]], %[[WANTED]]
// CHECK-NEXT: return %is, %[[TRUE]]
func.func @a_test_of_bits_looks_through_a_shift_and_an_extension(%x: i8) -> (i1, i1) {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c16 = arith.constant 16 : i32
  %mask = arith.constant 19 : i32
  %wide = arith.extui %x : i8 to i32
  %shifted = arith.shrui %wide, %c4 : i32
  %bits = arith.andi %shifted, %mask : i32
  %is = arith.cmpi eq, %bits, %c1 : i32
  %high = arith.andi %shifted, %c16 : i32
  %always = arith.cmpi ne, %high, %c16 : i32
  return %is, %always : i1, i1
}

// CHECK-LABEL: @a_test_of_a_choice_of_constants_is_its_condition
// CHECK: return %c
func.func @a_test_of_a_choice_of_constants_is_its_condition(%c: i1) -> i1 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %s = arith.select %c, %three, %four : i32
  %r = arith.cmpi ne, %s, %four : i32
  return %r : i1
}
