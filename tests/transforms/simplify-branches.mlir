// RUN: dfa opt %s --simplify-branches | FileCheck %s

llvm.func @work()

// CHECK-LABEL: @a_constant_is_threaded_through_a_comparison
// CHECK: llvm.cond_br %c, ^exit, ^test(%x : i32)
llvm.func @a_constant_is_threaded_through_a_comparison(%c: i1, %x: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.cond_br %c, ^test(%zero : i32), ^test(%x : i32)
^test(%v: i32):
  %set = llvm.icmp "ne" %v, %zero : i32
  llvm.cond_br %set, ^work, ^exit
^work:
  llvm.call @work() : () -> ()
  llvm.br ^exit
^exit:
  llvm.return
}

// CHECK-LABEL: @a_loop_keeps_its_one_entrance
// CHECK: llvm.br ^head(%true : i1)
llvm.func @a_loop_keeps_its_one_entrance(%c: i1) {
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^head(%true : i1)
^head(%go: i1):
  llvm.cond_br %go, ^body, ^exit
^body:
  llvm.call @work() : () -> ()
  llvm.br ^head(%c : i1)
^exit:
  llvm.return
}

// CHECK-LABEL: @a_triangle_becomes_a_select
// CHECK-NEXT: %y = arith.addi
// CHECK-NEXT: %[[S:.*]] = arith.select %c, %y, %x
// CHECK-NEXT: cf.br ^join(%[[S]] : i32)
func.func @a_triangle_becomes_a_select(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^arm, ^join(%x : i32)
^arm:
  %y = arith.addi %x, %x : i32
  cf.br ^join(%y : i32)
^join(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @a_division_stays_behind_its_test_which_loses_its_negation
// CHECK: cf.cond_br %c, ^join(%x : i32), ^arm
// CHECK-NEXT: ^arm
// CHECK-NEXT: arith.divsi
func.func @a_division_stays_behind_its_test_which_loses_its_negation(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  cf.cond_br %not, ^arm, ^join(%x : i32)
^arm:
  %y = arith.divsi %x, %x : i32
  cf.br ^join(%y : i32)
^join(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @a_branch_with_weights_stays
// CHECK-NEXT: llvm.cond_br %c weights([9, 1])
llvm.func @a_branch_with_weights_stays(%c: i1, %x: i32, %y: i32) -> i32 {
  llvm.cond_br %c weights([9, 1]), ^join(%x : i32), ^join(%y : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// CHECK-LABEL: @an_edge_to_undefined_behaviour_goes
// CHECK-NEXT: llvm.br ^exit
llvm.func @an_edge_to_undefined_behaviour_goes(%c: i1) {
  llvm.cond_br %c, ^never, ^exit
^never:
  llvm.unreachable
^exit:
  llvm.return
}
