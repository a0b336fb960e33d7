// RUN: dfa opt %s --propagate-conditions | FileCheck %s

func.func private @use(i32)
func.func private @flag(i1)

// CHECK-LABEL: @uses_under_a_branch_take_the_arm(
// CHECK: scf.if %not
// CHECK-NEXT: call @use(%b)
// CHECK-NEXT: call @flag(%false)
// CHECK: call @use(%c)
// CHECK-NEXT: call @use(%a)
// CHECK: return %y
func.func @uses_under_a_branch_take_the_arm(%p: i1, %a: i32, %b: i32, %c: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %p, %true : i1
  %x = arith.select %p, %a, %b : i32
  %y = arith.select %p, %c, %x : i32
  scf.if %not {
    func.call @use(%y) : (i32) -> ()
    func.call @flag(%p) : (i1) -> ()
  } else {
    func.call @use(%y) : (i32) -> ()
    func.call @use(%x) : (i32) -> ()
  }
  return %y : i32
}

// CHECK-LABEL: @and_tells_of_both_sides_only_when_true(
// CHECK: scf.if
// CHECK-NEXT: call @flag(%true)
// CHECK-NEXT: else
// CHECK-NEXT: call @flag(%either)
func.func @and_tells_of_both_sides_only_when_true(%p: i1, %q: i1, %r: i1) {
  %both = arith.andi %p, %q : i1
  %either = arith.ori %r, %p : i1
  scf.if %both {
    func.call @flag(%either) : (i1) -> ()
  } else {
    func.call @flag(%either) : (i1) -> ()
  }
  return
}

// CHECK-LABEL: @comparisons_imply_others(
// CHECK: scf.if %small
// CHECK-NEXT: call @flag(%true)
// CHECK-NEXT: call @flag(%unsigned)
// CHECK: scf.if %less
// CHECK-NEXT: call @flag(%true)
// CHECK-NEXT: call @flag(%below)
func.func @comparisons_imply_others(%x: i32, %y: i32) {
  %c10 = arith.constant 10 : i32
  %c20 = arith.constant 20 : i32
  %small = arith.cmpi slt, %x, %c10 : i32
  %wider = arith.cmpi sgt, %c20, %x : i32
  %unsigned = arith.cmpi ult, %x, %c20 : i32
  %less = arith.cmpi slt, %x, %y : i32
  %swapped = arith.cmpi sge, %y, %x : i32
  %below = arith.cmpi ult, %x, %y : i32
  scf.if %small {
    func.call @flag(%wider) : (i1) -> ()
    func.call @flag(%unsigned) : (i1) -> ()
  }
  scf.if %less {
    func.call @flag(%swapped) : (i1) -> ()
    func.call @flag(%below) : (i1) -> ()
  }
  return
}

// CHECK-LABEL: @a_switch_fixes_its_value_on_each_edge(
// CHECK: default: ^other,
// CHECK-NEXT: 1: ^one,
// CHECK-NEXT: 2: ^join(%c2_i32 : i32),
// CHECK-NEXT: 3: ^join(%c3_i32 : i32)
// CHECK: call @use(%c1{{.*}})
// CHECK: call @flag(%false)
// CHECK: call @use(%x)
func.func @a_switch_fixes_its_value_on_each_edge(%x: i32) {
  cf.switch %x : i32, [default: ^other, 1: ^one, 2: ^join(%x : i32), 3: ^join(%x : i32)]
^one:
  func.call @use(%x) : (i32) -> ()
  return
^other:
  %one = arith.constant 1 : i32
  %is = arith.cmpi eq, %x, %one : i32
  func.call @flag(%is) : (i1) -> ()
  return
^join(%v: i32):
  func.call @use(%x) : (i32) -> ()
  return
}

// CHECK-LABEL: @a_while_loop_forwards_what_it_tested(
// CHECK: scf.condition(%go) %go, %i, %s
// CHECK: call @flag(%true)
// CHECK-NEXT: call @flag(%true)
// CHECK-NEXT: call @use(%a)
// CHECK: return %false, %r#2
func.func @a_while_loop_forwards_what_it_tested(%a: i32, %n: i32) -> (i1, i32) {
  %r:3 = scf.while (%i = %a) : (i32) -> (i1, i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    %local = arith.muli %i, %i : i32
    %s = arith.select %go, %a, %local : i32
    scf.condition(%go) %go, %i, %s : i1, i32, i32
  } do {
  ^body(%g: i1, %j: i32, %t: i32):
    %again = arith.cmpi ne, %j, %n : i32
    func.call @flag(%g) : (i1) -> ()
    func.call @flag(%again) : (i1) -> ()
    func.call @use(%t) : (i32) -> ()
    %next = arith.addi %j, %j : i32
    scf.yield %next : i32
  }
  return %r#0, %r#2 : i1, i32
}

// CHECK-LABEL: @equal_pointers_are_not_substituted(
// CHECK: %[[FALSE:.*]] = llvm.mlir.constant(false)
// CHECK: "some.use"(%p, %[[FALSE]])
llvm.func @equal_pointers_are_not_substituted(%p: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %is = llvm.icmp "eq" %p, %null : !llvm.ptr
  llvm.cond_br %is, ^yes, ^no
^yes:
  %not = llvm.icmp "ne" %null, %p : !llvm.ptr
  "some.use"(%p, %not) : (!llvm.ptr, i1) -> ()
  llvm.return
^no:
  llvm.return
}

// CHECK-LABEL: @conditions_enter_parallel_but_not_unknown_regions(
// CHECK: "some.region"
// CHECK-NEXT: "some.use"(%p)
// CHECK: scf.forall
// CHECK: call @flag(%true
// CHECK: call @flag(%true
func.func @conditions_enter_parallel_but_not_unknown_regions(%p: i1) {
  scf.if %p {
    "some.region"() ({
      "some.use"(%p) : (i1) -> ()
      "some.end"() : () -> ()
    }) : () -> ()
    scf.forall (%i) in (4) {
      func.call @flag(%p) : (i1) -> ()
    }
    func.call @flag(%p) : (i1) -> ()
  }
  return
}

// CHECK-LABEL: @loop_bounds_and_outer_sets_decide_a_set(
// CHECK: affine.if #[[ALWAYS:set[0-9]*]]() {
// CHECK: affine.if #[[ALWAYS]]() {
// CHECK: affine.if #{{.*}}(%i)[%n] {
// CHECK: affine.if #[[ALWAYS]]() {
// CHECK: else
// CHECK-NOT: #[[ALWAYS]]()
// CHECK: affine.if #{{.*}}() {
// CHECK: affine.if #{{.*}}(%i) {
func.func @loop_bounds_and_outer_sets_decide_a_set(%n: index, %x: i32) {
  affine.for %i = 0 to %n step 2 {
    affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%n] {
      func.call @use(%x) : (i32) -> ()
    }
    affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
      func.call @use(%x) : (i32) -> ()
    }
    affine.if affine_set<(d0)[s0] : (d0 - 5 >= 0, 99 - s0 >= 0)>(%i)[%n] {
      affine.if affine_set<(d0) : (d0 - 6 >= 0, 98 - d0 >= 0)>(%i) {
        func.call @use(%x) : (i32) -> ()
      }
    } else {
      affine.if affine_set<(d0)[s0] : (d0 - 7 >= 0, 50 - s0 >= 0)>(%i)[%n] {
        func.call @use(%x) : (i32) -> ()
      }
      affine.if affine_set<(d0) : (d0 - 5 >= 0)>(%i) {
        func.call @use(%x) : (i32) -> ()
      }
    }
  }
  return
}

// CHECK-LABEL: @a_sum_that_may_wrap_decides_no_set(
// CHECK: affine.if #{{.*}}()[%next]
func.func @a_sum_that_may_wrap_decides_no_set(%n: index, %x: i32) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %n, %c1 : index
  affine.if affine_set<()[s0] : (s0 >= 0)>()[%n] {
    affine.if affine_set<()[s0] : (s0 >= 0)>()[%next] {
      func.call @use(%x) : (i32) -> ()
    }
  }
  return
}
