// RUN: dfa opt %s --combine --cse --canonicalize | FileCheck %s

// CHECK-LABEL: @an_assertion_that_holds_goes
// CHECK-NEXT: cf.assert %c
// CHECK-NEXT: return
func.func @an_assertion_that_holds_goes(%c: i1) {
  %true = arith.constant true
  cf.assert %true, "holds"
  llvm.intr.assume %true : i1
  cf.assert %c, "may not"
  return
}

// CHECK-LABEL: @an_assumption_with_a_bundle_stays
// CHECK: llvm.intr.assume
func.func @an_assumption_with_a_bundle_stays(%p: !llvm.ptr) {
  %true = arith.constant true
  llvm.intr.assume %true ["nonnull"(%p : !llvm.ptr)] : i1
  return
}

// CHECK-LABEL: @a_small_if_is_a_select
// CHECK-NEXT: %sum = arith.addi %a, %b
// CHECK-NEXT: arith.select %c, %sum, %b
// CHECK-NEXT: return
func.func @a_small_if_is_a_select(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %sum = arith.addi %a, %b : i32
    scf.yield %sum : i32
  } else {
    scf.yield %b : i32
  }
  return %r : i32
}

// CHECK-LABEL: @equal_region_ops_are_one_and_a_division_stays_guarded
// CHECK: %r = scf.for
// CHECK: scf.if %c
// CHECK-NEXT: arith.divsi
// CHECK-NOT: scf.for
// CHECK: return %r, %r
func.func @equal_region_ops_are_one_and_a_division_stays_guarded(%c: i1, %a: i32, %n: i32) -> (i32, i32) {
  %r = scf.for %i = %a to %n step %a iter_args(%x = %a) -> i32 : i32 {
    %y = scf.if %c -> i32 {
      %q = arith.divsi %x, %i : i32
      scf.yield %q : i32
    } else {
      scf.yield %i : i32
    }
    scf.yield %y : i32
  }
  %s = scf.for %i = %a to %n step %a iter_args(%x = %a) -> i32 : i32 {
    %y = scf.if %c -> i32 {
      %q = arith.divsi %x, %i : i32
      scf.yield %q : i32
    } else {
      scf.yield %i : i32
    }
    scf.yield %y : i32
  }
  return %r, %s : i32, i32
}

// CHECK-LABEL: @region_ops_that_read_stay_apart
// CHECK-COUNT-2: scf.if
func.func @region_ops_that_read_stay_apart(%c: i1, %a: i32, %m: memref<i32>) -> (i32, i32) {
  %r = scf.if %c -> i32 {
    %v = memref.load %m[] : memref<i32>
    scf.yield %v : i32
  } else {
    scf.yield %a : i32
  }
  func.call @see(%r) : (i32) -> ()
  %s = scf.if %c -> i32 {
    %v = memref.load %m[] : memref<i32>
    scf.yield %v : i32
  } else {
    scf.yield %a : i32
  }
  return %r, %s : i32, i32
}
func.func private @see(i32)

// CHECK-LABEL: @blocks_are_inlined_only_where_blocks_may_stand
// CHECK-NEXT: cf.cond_br %c
// CHECK: scf.if %d
// CHECK-NEXT: scf.execute_region
func.func @blocks_are_inlined_only_where_blocks_may_stand(%c: i1, %d: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    func.call @see(%a) : (i32) -> ()
    scf.yield %a : i32
  ^no:
    scf.yield %b : i32
  }
  scf.if %d {
    scf.execute_region {
      cf.cond_br %c, ^yes, ^no
    ^yes:
      func.call @see(%b) : (i32) -> ()
      scf.yield
    ^no:
      scf.yield
    }
  }
  return %r : i32
}

llvm.func @report(i32)
llvm.func @barrier(i32) attributes {convergent}
llvm.func @quiet(i32) -> i32 attributes {no_unwind}
llvm.func @personality(...) -> i32

// CHECK-LABEL: @a_chain_of_tests_is_a_switch_and_its_calls_are_one
// CHECK: %[[FROZEN:.*]] = llvm.freeze %x
// CHECK: llvm.switch %[[FROZEN]] : i32
// CHECK-NEXT: 1:
// CHECK-NEXT: 7:
// CHECK-NEXT: ]
// CHECK: llvm.call @report
// CHECK-NOT: llvm.call
llvm.func @a_chain_of_tests_is_a_switch_and_its_calls_are_one(%x: i32, %y: i32, %z: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %first = llvm.icmp "eq" %x, %one : i32
  llvm.cond_br %first, ^a, ^next
^next:
  %second = llvm.icmp "ne" %x, %seven : i32
  llvm.cond_br %second, ^exit, ^b
^a:
  llvm.call @report(%y) : (i32) -> ()
  llvm.unreachable
^b:
  llvm.call @report(%z) : (i32) -> ()
  llvm.unreachable
^exit:
  llvm.return
}

// CHECK-LABEL: @convergent_calls_stay_apart
// CHECK-NEXT: llvm.cond_br
// CHECK-COUNT-2: llvm.call @barrier
llvm.func @convergent_calls_stay_apart(%c: i1, %x: i32) {
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.call @barrier(%x) : (i32) -> ()
  llvm.br ^exit
^b:
  llvm.call @barrier(%x) : (i32) -> ()
  llvm.br ^exit
^exit:
  llvm.return
}

// CHECK-LABEL: @only_a_call_that_may_throw_keeps_its_edge
// CHECK-NEXT: llvm.call @quiet
// CHECK-NEXT: llvm.invoke @report
// CHECK: %caught = llvm.landingpad
// CHECK-NEXT: llvm.resume %caught
llvm.func @only_a_call_that_may_throw_keeps_its_edge(%x: i32) attributes {personality = @personality} {
  %y = llvm.invoke @quiet(%x) to ^next unwind ^pad : (i32) -> i32
^next:
  llvm.invoke @report(%y) to ^exit unwind ^pad : (i32) -> ()
^exit:
  llvm.return
^pad:
  %caught = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %object = llvm.extractvalue %caught[0] : !llvm.struct<(ptr, i32)>
  %kind = llvm.extractvalue %caught[1] : !llvm.struct<(ptr, i32)>
  %none = llvm.mlir.poison : !llvm.struct<(ptr, i32)>
  %half = llvm.insertvalue %object, %none[0] : !llvm.struct<(ptr, i32)>
  %whole = llvm.insertvalue %kind, %half[1] : !llvm.struct<(ptr, i32)>
  llvm.resume %whole : !llvm.struct<(ptr, i32)>
}

// CHECK-LABEL: @swapped_members_are_no_copy
// CHECK-COUNT-2: llvm.insertvalue
llvm.func @swapped_members_are_no_copy(%pair: !llvm.struct<(i32, i32)>) -> !llvm.struct<(i32, i32)> {
  %a = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i32)>
  %b = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i32)>
  %half = llvm.insertvalue %b, %pair[0] : !llvm.struct<(i32, i32)>
  %whole = llvm.insertvalue %a, %half[1] : !llvm.struct<(i32, i32)>
  llvm.return %whole : !llvm.struct<(i32, i32)>
}

// CHECK-LABEL: @an_extension_on_every_edge_moves_into_the_block
// CHECK-NOT: arith.extsi
// CHECK: ^exit(%[[NARROW:.*]]: i8):
// CHECK-NEXT: arith.extsi %[[NARROW]]
func.func @an_extension_on_every_edge_moves_into_the_block(%c: i1, %a: i8, %b: i8, %x: i32) -> i32 {
  %wide = arith.extsi %a : i8 to i32
  cf.cond_br %c, ^exit(%wide : i32), ^other
^other:
  %also = arith.extsi %b : i8 to i32
  func.call @see(%x) : (i32) -> ()
  cf.br ^exit(%also : i32)
^exit(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @joined_steps_keep_only_the_flags_of_both
// CHECK-NEXT: llvm.getelementptr inbounds %p[0, 1, %i] : (!llvm.ptr, i32)
// CHECK-NEXT: llvm.getelementptr %p[12]
llvm.func @joined_steps_keep_only_the_flags_of_both(%p: !llvm.ptr, %i: i32) -> i1 {
  %wide = llvm.sext %i : i32 to i64
  %a = llvm.getelementptr inbounds|nuw %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i16>)>
  %b = llvm.getelementptr inbounds %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i16
  %c = llvm.getelementptr nusw %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %d = llvm.getelementptr nusw %c[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %same = llvm.icmp "eq" %b, %d : !llvm.ptr
  llvm.return %same : i1
}

llvm.mlir.global private constant @text("abc")
llvm.mlir.global internal constant @table(dense<[10, 20, 30]> : tensor<3xi16>) : !llvm.array<3 x i16>
llvm.mlir.global weak constant @replaceable(7 : i16) : i16
llvm.mlir.global internal @mutable(7 : i16) : i16
memref.global "private" constant @grid : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

// CHECK-LABEL: @loads_of_constant_globals_are_constants
// CHECK-DAG: %[[B:.*]] = llvm.mlir.constant(98 : i8)
// CHECK-DAG: %[[LAST:.*]] = llvm.mlir.constant(30 : i16)
// CHECK-DAG: %[[CORNER:.*]] = arith.constant 3 : i32
// CHECK: return %[[B]], %[[LAST]], %[[CORNER]], %astride, %beyond, %wider, %weak, %changing
func.func @loads_of_constant_globals_are_constants() -> (i8, i16, i32, i16, i16, i16, i16, i16) {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %replaceable = llvm.mlir.addressof @replaceable : !llvm.ptr
  %mutable = llvm.mlir.addressof @mutable : !llvm.ptr
  %grid = memref.get_global @grid : memref<2x2xi32>
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %p = llvm.getelementptr %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %q = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i16
  %r = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %s = llvm.getelementptr %table[3] : (!llvm.ptr) -> !llvm.ptr, i16
  %b = llvm.load %p : !llvm.ptr -> i8
  %last = llvm.load %q : !llvm.ptr -> i16
  %corner = memref.load %grid[%one, %zero] : memref<2x2xi32>
  %astride = llvm.load %r {alignment = 1} : !llvm.ptr -> i16
  %beyond = llvm.load %s : !llvm.ptr -> i16
  %wider = llvm.load %text {alignment = 1} : !llvm.ptr -> i16
  %weak = llvm.load %replaceable : !llvm.ptr -> i16
  %changing = llvm.load %mutable : !llvm.ptr -> i16
  return %b, %last, %corner, %astride, %beyond, %wider, %weak, %changing : i8, i16, i32, i16, i16, i16, i16, i16
}

// CHECK-LABEL: @an_extension_that_starts_its_own_loop_moves_too
// CHECK: arith.extsi
// CHECK-NOT: arith.extsi
// CHECK: return
func.func @an_extension_that_starts_its_own_loop_moves_too(%c: i1, %a: i8, %b: i8) {
  cf.cond_br %c, ^enter, ^exit
^loop(%x: i32):
  %next = arith.extsi %b : i8 to i32
  func.call @see(%x) : (i32) -> ()
  cf.cond_br %c, ^loop(%next : i32), ^exit
^enter:
  %start = arith.extsi %a : i8 to i32
  cf.br ^loop(%start : i32)
^exit:
  return
}

// CHECK-LABEL: @addresses_from_one_pointer_are_a_constant_apart
// CHECK-DAG: %[[APART:.*]] = llvm.mlir.constant(-12 : i64)
// CHECK-DAG: %other = llvm.sub
// CHECK-DAG: %wide = llvm.sub
// CHECK: return %[[APART]], %other, %wide
func.func @addresses_from_one_pointer_are_a_constant_apart(%p: !llvm.ptr, %q: !llvm.ptr)
    -> (i64, i64, i128) {
  %first = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %last = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i32
  %a = llvm.ptrtoint %first : !llvm.ptr to i64
  %b = llvm.ptrtoint %last : !llvm.ptr to i64
  %c = llvm.ptrtoint %q : !llvm.ptr to i64
  %apart = llvm.sub %a, %b : i64
  %other = llvm.sub %a, %c : i64
  %wide_a = llvm.ptrtoint %first : !llvm.ptr to i128
  %wide_b = llvm.ptrtoint %last : !llvm.ptr to i128
  %wide = llvm.sub %wide_a, %wide_b : i128
  return %apart, %other, %wide : i64, i64, i128
}
