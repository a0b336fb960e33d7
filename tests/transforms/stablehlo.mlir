// RUN: dfa opt -O %s | FileCheck %s --implicit-check-not arith.

!i = tensor<i32>
!v = tensor<4xi32>
!p = tensor<i1>

// CHECK-LABEL: @a_counter_is_bounded_by_its_condition
// CHECK: %[[TEN:.*]] = stablehlo.constant dense<10>
// CHECK: %[[SUM:.*]]:2 = stablehlo.while
// CHECK-NOT: stablehlo.select
// CHECK: return %[[TEN]], %[[SUM]]#1
func.func @a_counter_is_bounded_by_its_condition(%x: !i, %dead: !v) -> (!i, !i) {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %ten = stablehlo.constant dense<10> : !i
  %r:3 = stablehlo.while(%i = %zero, %d = %dead, %s = %x) : !i, !v, !i
  cond {
    %go = stablehlo.compare LT, %i, %ten, SIGNED : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %negative = stablehlo.compare LT, %i, %zero, SIGNED : (!i, !i) -> !p
    %at = stablehlo.select %negative, %ten, %i : !p, !i
    %sum = stablehlo.add %s, %at : !i
    %next = stablehlo.add %i, %one : !i
    %e = stablehlo.multiply %d, %d : !v
    stablehlo.return %next, %e, %sum : !i, !v, !i
  }
  return %r#0, %r#2 : !i, !i
}

// CHECK-LABEL: @only_what_every_implementation_gives_is_folded
// CHECK-DAG: stablehlo.constant dense<-3> : tensor<i32>
// CHECK-DAG: stablehlo.constant dense<true> : tensor<i1>
// CHECK-DAG: stablehlo.constant dense<200> : tensor<ui8>
// CHECK: stablehlo.divide
// CHECK-NEXT: stablehlo.shift_left
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: return
func.func @only_what_every_implementation_gives_is_folded() -> (!i, !p, tensor<ui8>, !i, !i, !i) {
  %zero = stablehlo.constant dense<0> : !i
  %a = stablehlo.constant dense<-100> : !i
  %b = stablehlo.constant dense<32> : !i
  %true = stablehlo.constant dense<true> : !p
  %small = stablehlo.constant dense<1> : tensor<ui8>
  %large = stablehlo.constant dense<200> : tensor<ui8>
  %huge = stablehlo.constant dense<1.0e30> : tensor<f32>
  %0 = stablehlo.divide %a, %b : !i
  %1 = stablehlo.add %true, %true : !p
  %2 = stablehlo.maximum %small, %large : tensor<ui8>
  %3 = stablehlo.divide %a, %zero : !i
  %4 = stablehlo.shift_left %a, %b : !i
  %5 = stablehlo.convert %huge : (tensor<f32>) -> !i
  return %0, %1, %2, %3, %4, %5 : !i, !p, tensor<ui8>, !i, !i, !i
}

// CHECK-LABEL: @a_divisor_may_be_zero
// CHECK: stablehlo.remainder
// CHECK-NEXT: stablehlo.compare
func.func @a_divisor_may_be_zero(%x: tensor<ui8>, %y: tensor<ui8>) -> !p {
  %three = stablehlo.constant dense<3> : tensor<ui8>
  %divisor = stablehlo.and %y, %three : tensor<ui8>
  %r = stablehlo.remainder %x, %divisor : tensor<ui8>
  %small = stablehlo.compare LT, %r, %three : (tensor<ui8>, tensor<ui8>) -> !p
  return %small : !p
}

// CHECK-LABEL: @an_iota_may_wrap_round
// CHECK: stablehlo.constant dense<true> : tensor<128xi1>
// CHECK: stablehlo.compare {{.*}} -> tensor<129xi1>
func.func @an_iota_may_wrap_round() -> (tensor<128xi1>, tensor<129xi1>) {
  %a = stablehlo.iota dim = 0 : tensor<128xi8>
  %b = stablehlo.iota dim = 0 : tensor<129xi8>
  %y = stablehlo.constant dense<0> : tensor<128xi8>
  %z = stablehlo.constant dense<0> : tensor<129xi8>
  %0 = stablehlo.compare GE, %a, %y : (tensor<128xi8>, tensor<128xi8>) -> tensor<128xi1>
  %1 = stablehlo.compare GE, %b, %z : (tensor<129xi8>, tensor<129xi8>) -> tensor<129xi1>
  return %0, %1 : tensor<128xi1>, tensor<129xi1>
}

// CHECK-LABEL: @dead_results_leave_a_reduction_and_a_sort
// CHECK: "stablehlo.sort"(%a, %c)
// CHECK: stablehlo.reduce(%{{.*}}#1 init: %z) applies stablehlo.add
func.func @dead_results_leave_a_reduction_and_a_sort(%a: !v, %b: !v, %c: !v, %z: !i) -> !i {
  %s:3 = "stablehlo.sort"(%a, %b, %c) ({
  ^bb0(%a0: !i, %a1: !i, %b0: !i, %b1: !i, %c0: !i, %c1: !i):
    %less = stablehlo.compare LT, %a0, %a1 : (!i, !i) -> !p
    stablehlo.return %less : !p
  }) : (!v, !v, !v) -> (!v, !v, !v)
  %r:2 = stablehlo.reduce(%s#1 init: %z), (%s#2 init: %z) across dimensions = [0] : (!v, !v, !i, !i) -> (!i, !i)
  reducer(%x0: !i, %x1: !i) (%y0: !i, %y1: !i) {
    %x = stablehlo.maximum %x0, %x1 : !i
    %y = stablehlo.add %y0, %y1 : !i
    stablehlo.return %x, %y : !i, !i
  }
  return %r#1 : !i
}

// CHECK-LABEL: @a_reducer_takes_nothing_from_outside
// CHECK: reducer
// CHECK-NEXT: stablehlo.constant dense<9>
func.func @a_reducer_takes_nothing_from_outside(%a: !v) -> !i {
  %nine = stablehlo.constant dense<9> : !i
  %r = stablehlo.reduce(%a init: %nine) across dimensions = [0] : (!v, !i) -> !i
  reducer(%x: !i, %y: !i) {
    %limit = stablehlo.constant dense<9> : !i
    %most = stablehlo.maximum %x, %y : !i
    %capped = stablehlo.minimum %most, %limit : !i
    stablehlo.return %capped : !i
  }
  return %r : !i
}

// CHECK-LABEL: @a_constant_crosses_a_call_in_its_own_dialect
// CHECK-NEXT: stablehlo.constant dense<2> : tensor<4xi32>
// CHECK: stablehlo.multiply
// CHECK-NOT: stablehlo.case
func.func @a_constant_crosses_a_call_in_its_own_dialect(%a: !v) -> !v {
  %two = func.call @two() : () -> !i
  %r = "stablehlo.case"(%two) ({
    stablehlo.return %a : !v
  }, {
    %twos = stablehlo.broadcast_in_dim %two, dims = [] : (!i) -> !v
    %m = stablehlo.multiply %a, %twos : !v
    stablehlo.return %m : !v
  }) : (!i) -> !v
  return %r : !v
}

func.func private @two() -> !i {
  %two = stablehlo.constant dense<2> : !i
  return %two : !i
}

// CHECK-LABEL: @rearranged
// CHECK-NEXT: dense<{{\[\[}}9, 9], [6, 4], [9, 9], [3, 1]]>
// CHECK-NEXT: return
func.func @rearranged() -> tensor<4x2xi32> {
  %c = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %nine = stablehlo.constant dense<9> : tensor<i32>
  %t = stablehlo.transpose %c, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %s = stablehlo.slice %t [0:3:2, 0:2] : (tensor<3x2xi32>) -> tensor<2x2xi32>
  %r = stablehlo.reverse %s, dims = [0, 1] : tensor<2x2xi32>
  %u = stablehlo.transpose %r, dims = [1, 0] : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %j = stablehlo.concatenate %u, %s, dim = 1 : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x4xi32>
  %p = stablehlo.pad %j, %nine, low = [1, 0], high = [0, -2], interior = [1, 0] : (tensor<2x4xi32>, tensor<i32>) -> tensor<4x2xi32>
  return %p : tensor<4x2xi32>
}

// CHECK-LABEL: @composed_constants
// CHECK-NEXT: dense<[0, 3, 5]>
// CHECK-NEXT: return
func.func @composed_constants() -> tensor<3xi8> {
  %c = stablehlo.constant dense<[-7, 2, 100]> : tensor<3xi8>
  %low = stablehlo.constant dense<0> : tensor<i8>
  %high = stablehlo.constant dense<5> : tensor<i8>
  %n = stablehlo.not %c : tensor<3xi8>
  %more = stablehlo.negate %n : tensor<3xi8>
  %r = stablehlo.clamp %low, %more, %high : (tensor<i8>, tensor<3xi8>, tensor<i8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// CHECK-LABEL: @composed_ranges
// CHECK-NEXT: dense<true>
// CHECK-NEXT: return
func.func @composed_ranges(%x: tensor<3xi8>) -> tensor<3xi1> {
  %low = stablehlo.constant dense<0> : tensor<3xi8>
  %high = stablehlo.constant dense<5> : tensor<3xi8>
  %c = stablehlo.clamp %low, %x, %high : tensor<3xi8>
  %n = stablehlo.not %c : tensor<3xi8>
  %more = stablehlo.negate %n : tensor<3xi8>
  %r = stablehlo.compare GT, %more, %low : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi1>
  return %r : tensor<3xi1>
}
