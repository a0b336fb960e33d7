// RUN: dfa opt %s --cse | FileCheck %s

func.func private @effect()
func.func private @keep(memref<i32>)

// CHECK-LABEL: @only_commutative_operands_may_be_swapped(
// CHECK: return %sum, %sum, %less, %more
func.func @only_commutative_operands_may_be_swapped(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %sum = arith.addi %a, %b : i32
  %again = arith.addi %b, %a : i32
  %less = arith.subi %a, %b : i32
  %more = arith.subi %b, %a : i32
  return %sum, %again, %less, %more : i32, i32, i32, i32
}

// CHECK-LABEL: @values_enter_known_regions_and_leave_none(
// CHECK: scf.yield %outer
// CHECK: "some.use"(%hidden)
// CHECK: return %after
func.func @values_enter_known_regions_and_leave_none(%a: i32) -> i32 {
  %outer = arith.addi %a, %a : i32
  %r = scf.execute_region -> i32 {
    %inner = arith.addi %a, %a : i32
    %local = arith.muli %a, %a : i32
    scf.yield %inner : i32
  }
  "some.region"() ({
    %hidden = arith.addi %a, %a : i32
    "some.use"(%hidden) : (i32) -> ()
  }) : () -> ()
  %after = arith.muli %a, %a : i32
  return %after : i32
}

// CHECK-LABEL: @a_call_changes_only_what_escapes(
// CHECK: return %x, %shared_now
func.func @a_call_changes_only_what_escapes(%x: i32) -> (i32, i32) {
  %own = memref.alloca() : memref<i32>
  %shared = memref.alloca() : memref<i32>
  func.call @keep(%shared) : (memref<i32>) -> ()
  memref.store %x, %own[] : memref<i32>
  memref.store %x, %shared[] : memref<i32>
  func.call @effect() : () -> ()
  %own_now = memref.load %own[] : memref<i32>
  %shared_now = memref.load %shared[] : memref<i32>
  return %own_now, %shared_now : i32, i32
}

// CHECK-LABEL: @a_later_store_in_a_loop_reaches_the_next_trip(
// CHECK: arith.addi %changed, %x
// CHECK: return %x
func.func @a_later_store_in_a_loop_reaches_the_next_trip(%m: memref<2xi32>, %x: i32) -> i32 {
  affine.store %x, %m[0] : memref<2xi32>
  affine.store %x, %m[1] : memref<2xi32>
  affine.for %i = 0 to 4 {
    %changed = affine.load %m[0] : memref<2xi32>
    %same = affine.load %m[1] : memref<2xi32>
    %sum = arith.addi %changed, %same : i32
    affine.store %sum, %m[0] : memref<2xi32>
  }
  %last = affine.load %m[1] : memref<2xi32>
  return %last : i32
}

// CHECK-LABEL: @equal_subscripts_are_one_element(
// CHECK: return %x, %other
func.func @equal_subscripts_are_one_element(%m: memref<?xi32>, %i: index, %x: i32) -> (i32, i32) {
  affine.store %x, %m[symbol(%i)] : memref<?xi32>
  %same = affine.load %m[symbol(%i)] : memref<?xi32>
  %other = affine.load %m[symbol(%i) + 1] : memref<?xi32>
  return %same, %other : i32, i32
}

// CHECK-LABEL: @a_select_may_be_either_object(
// CHECK: return %first, %x
func.func @a_select_may_be_either_object(%p: i1, %x: i32, %y: i32) -> (i32, i32) {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  %c = memref.alloca() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  memref.store %x, %c[] : memref<i32>
  %either = arith.select %p, %a, %b : memref<i32>
  memref.store %y, %either[] : memref<i32>
  %first = memref.load %a[] : memref<i32>
  %third = memref.load %c[] : memref<i32>
  return %first, %third : i32, i32
}

llvm.mlir.global @one(0 : i32) : i32
llvm.mlir.global @two(0 : i32) : i32
llvm.mlir.alias external @also_one : i32 {
  %one = llvm.mlir.addressof @one : !llvm.ptr
  llvm.return %one : !llvm.ptr
}

// CHECK-LABEL: @globals_are_apart_but_aliases_are_not(
// CHECK: "some.use"(%x, %second)
llvm.func @globals_are_apart_but_aliases_are_not(%x: i32, %y: i32) {
  %one = llvm.mlir.addressof @one : !llvm.ptr
  %two = llvm.mlir.addressof @two : !llvm.ptr
  %also = llvm.mlir.addressof @also_one : !llvm.ptr
  llvm.store %x, %one : i32, !llvm.ptr
  llvm.store %y, %two : i32, !llvm.ptr
  %first = llvm.load %one : !llvm.ptr -> i32
  llvm.store %y, %also : i32, !llvm.ptr
  %second = llvm.load %one : !llvm.ptr -> i32
  "some.use"(%first, %second) : (i32, i32) -> ()
  llvm.return
}

// CHECK-LABEL: @bytes_that_overlap_and_volatile_accesses_stop_reuse(
// CHECK: "some.use"(%x, %torn, %v, %w, %fenced)
llvm.func @bytes_that_overlap_and_volatile_accesses_stop_reuse(%p: !llvm.ptr, %x: i32, %c: i1) {
  %next = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %middle = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^side, ^join
^side:
  llvm.store %x, %next : i32, !llvm.ptr
  llvm.br ^join
^join:
  %whole = llvm.load %p : !llvm.ptr -> i32
  llvm.store %x, %middle : i32, !llvm.ptr
  %torn = llvm.load %p : !llvm.ptr -> i32
  %v = llvm.load volatile %p : !llvm.ptr -> i32
  %w = llvm.load volatile %p : !llvm.ptr -> i32
  %fenced = llvm.load %p : !llvm.ptr -> i32
  "some.use"(%whole, %torn, %v, %w, %fenced) : (i32, i32, i32, i32, i32) -> ()
  llvm.return
}
