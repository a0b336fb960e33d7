// RUN: dfa opt %s --sccp | FileCheck %s
// RUN: dfa opt %s -O | FileCheck %s --check-prefix=TAIL

// CHECK-LABEL: func.func private @double
// CHECK-NEXT: %[[C:.*]] = arith.constant 42
// CHECK: return %[[C]]
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: @a_constant_crosses_a_call_and_a_loop
// CHECK: %[[C:.*]] = arith.constant 42
// CHECK: return %[[C]]
func.func @a_constant_crosses_a_call_and_a_loop(%n: i32) -> i32 {
  %c = arith.constant 21 : i32
  %r = scf.for %i = %c to %n step %c iter_args(%a = %c) -> i32 : i32 {
    %same = arith.andi %a, %c : i32
    scf.yield %same : i32
  }
  %d = call @double(%r) : (i32) -> i32
  return %d : i32
}

llvm.func weak @replaceable() -> i32 {
  %c = llvm.mlir.constant(1 : i32) : i32
  llvm.return %c : i32
}

// CHECK-LABEL: @a_body_that_a_linker_may_replace_tells_nothing
// CHECK: llvm.return %r
llvm.func @a_body_that_a_linker_may_replace_tells_nothing() -> i32 {
  %r = llvm.call @replaceable() : () -> i32
  llvm.return %r : i32
}

llvm.func internal @one() -> i32 {
  %c = llvm.mlir.constant(1 : i32) : i32
  llvm.return %c : i32
}

// TAIL-LABEL: @a_guaranteed_tail_call_keeps_its_result
// TAIL-NEXT: %r = llvm.call musttail @one
// TAIL-NEXT: llvm.return %r
llvm.func @a_guaranteed_tail_call_keeps_its_result() -> i32 {
  %r = llvm.call musttail @one() : () -> i32
  llvm.return %r : i32
}
