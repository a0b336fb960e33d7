// RUN: dfa opt %s --dce | FileCheck %s

// CHECK-LABEL: @a_branch_goes_with_the_division_that_it_guards
// CHECK-NOT: arith.cmpi
// CHECK-NOT: arith.divsi
// CHECK: return
func.func @a_branch_goes_with_the_division_that_it_guards(%a: i32, %b: i32) {
  %zero = arith.constant 0 : i32
  %c = arith.cmpi eq, %b, %zero : i32
  cf.cond_br %c, ^exit(%a : i32), ^divide
^divide:
  %q = arith.divsi %a, %b : i32
  cf.br ^exit(%q : i32)
^exit(%unused: i32):
  return
}

// CHECK-LABEL: @a_branch_round_an_endless_loop_stays
// CHECK-NEXT: cf.cond_br %c
func.func @a_branch_round_an_endless_loop_stays(%c: i1) {
  cf.cond_br %c, ^spin, ^exit
^spin:
  cf.br ^spin
^exit:
  return
}

// CHECK-LABEL: @an_unknown_terminator_keeps_its_operands
// CHECK-NEXT: %b = arith.addi
// CHECK-NEXT: "other.jump"(%b)[^next]
// CHECK-NEXT: ^next(%unused: i32)
func.func @an_unknown_terminator_keeps_its_operands(%a: i32) {
  %b = arith.addi %a, %a : i32
  "other.jump"(%b)[^next] : (i32) -> ()
^next(%unused: i32):
  return
}

// CHECK-LABEL: @an_effect_in_a_terminators_region_stays
// CHECK: memref.store
func.func @an_effect_in_a_terminators_region_stays(%n: index, %m: memref<index>) {
  %unused = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      memref.store %a, %m[] : memref<index>
      scf.reduce.return %a : index
    }
  }
  return
}
