// RUN: dfa opt %s --mem2reg | FileCheck %s
// RUN: dfa opt %s --mem2reg | mlir-opt --allow-unregistered-dialect
// RUN: dfa opt %s --mem2reg --remarks 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

// CHECK-LABEL: @makes_a_missing_else
// CHECK: %[[R:.*]] = scf.if %c -> (i32)
// CHECK-NEXT: scf.yield %b
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %a
// CHECK: return %[[R]]
// REMARK: mem2reg.mlir:[[@LINE+2]]:{{.*}} remark: promoted a slot
func.func @makes_a_missing_else(%c: i1, %a: i32, %b: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %a, %slot[] : memref<i32>
  scf.if %c {
    memref.store %b, %slot[] : memref<i32>
  }
  %v = memref.load %slot[] : memref<i32>
  return %v : i32
}

// CHECK-LABEL: @stops_at_an_unknown_region
// CHECK: memref.alloca
// REMARK: mem2reg.mlir:[[@LINE+2]]:{{.*}} did not promote this slot: it is used in a region
func.func @stops_at_an_unknown_region(%a: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  "other.later"() ({
    memref.store %a, %slot[] : memref<i32>
    "other.end"() : () -> ()
  }) : () -> ()
  %v = memref.load %slot[] : memref<i32>
  return %v : i32
}

// CHECK-LABEL: @keeps_a_loop_variable_from_being_a_symbol
// CHECK: affine.for %i
// CHECK: %[[HIDDEN:.*]] = arith.addi %i
// CHECK-NEXT: affine.apply {{.*}}[%[[HIDDEN]]]
func.func @keeps_a_loop_variable_from_being_a_symbol() {
  %slot = memref.alloca() : memref<index>
  affine.for %i = 0 to 8 {
    memref.store %i, %slot[] : memref<index>
    %s = memref.load %slot[] : memref<index>
    %v = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%s]
    "other.use"(%v) : (index) -> ()
  }
  return
}

llvm.func @may_throw()
llvm.func @personality(...) -> i32

// CHECK-LABEL: @passes_a_value_to_a_landing_pad
// CHECK: llvm.invoke @may_throw() to ^next unwind ^pad(%a : i32)
// CHECK: llvm.invoke @may_throw() to ^done unwind ^pad(%b : i32)
// CHECK: ^pad(%[[V:.*]]: i32)
// CHECK-NEXT: llvm.landingpad
// CHECK-NEXT: llvm.return %[[V]]
llvm.func @passes_a_value_to_a_landing_pad(%a: i32, %b: i32) -> i32 attributes {personality = @personality} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %a, %slot : i32, !llvm.ptr
  llvm.invoke @may_throw() to ^next unwind ^pad : () -> ()
^next:
  llvm.store %b, %slot : i32, !llvm.ptr
  llvm.invoke @may_throw() to ^done unwind ^pad : () -> ()
^done:
  llvm.return %one : i32
^pad:
  %e = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %v = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %v : i32
}

// CHECK-LABEL: @freezes_the_bytes_that_a_narrow_store_leaves
// CHECK: llvm.freeze %a
// CHECK-NOT: llvm.load
llvm.func @freezes_the_bytes_that_a_narrow_store_leaves(%a: i32, %b: i8) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %a, %slot : i32, !llvm.ptr
  llvm.store %b, %slot : i8, !llvm.ptr
  %v = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %v : i32
}

// CHECK-LABEL: @a_pair_of_marks_goes_with_its_slot
// CHECK-NOT: llvm.alloca
llvm.func @a_pair_of_marks_goes_with_its_slot() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %mark = llvm.intr.invariant.start 4, %slot : !llvm.ptr
  llvm.intr.invariant.end %mark, 4, %slot : !llvm.ptr
  llvm.return
}
