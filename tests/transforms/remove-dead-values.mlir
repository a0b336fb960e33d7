// RUN: dfa opt %s --remove-dead-values --split-input-file | FileCheck %s
// RUN: dfa opt %s --remove-dead-values --split-input-file | mlir-opt --split-input-file --allow-unregistered-dialect

// CHECK: func.func private @recursive(%c: i1 {my.own}) {
// CHECK: func.call @recursive(%c) : (i1) -> ()
func.func private @recursive(%dead: i32 {my.gone}, %c: i1 {my.own}) -> (i32 {my.gone}) {
  scf.if %c {
    %next = arith.addi %dead, %dead : i32
    %unused = func.call @recursive(%next, %c) : (i32, i1) -> i32
  }
  return %dead : i32
}

// CHECK: func.func @public(%x: i32, %c: i1)
func.func @public(%x: i32, %c: i1) {
  %unused = call @recursive(%x, %c) : (i32, i1) -> i32
  return
}

// -----

// CHECK: llvm.func internal @becomes_void() {
llvm.func internal @becomes_void(%x: i32 {llvm.noundef}) -> (i32 {llvm.noundef}) {
  llvm.return %x : i32
}

// CHECK: @returned_at_the_call(%p: !llvm.ptr) -> !llvm.ptr
llvm.func internal @returned_at_the_call(%p: !llvm.ptr) -> !llvm.ptr {
  llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// CHECK: @copies(%p: !llvm.ptr {llvm.byval = i32})
llvm.func internal @copies(%p: !llvm.ptr {llvm.byval = i32}) {
  llvm.return
}

// CHECK: @address_taken(%x: i32)
llvm.func internal @address_taken(%x: i32) {
  llvm.return
}

// CHECK: @returns_from_a_region(%x: i32) -> i32
llvm.func internal @returns_from_a_region(%x: i32) -> i32 {
  "other.region"() ({
    llvm.return %x : i32
  }) : () -> ()
  llvm.return %x : i32
}

// CHECK: llvm.call @becomes_void() : () -> ()
llvm.func @caller(%x: i32, %p: !llvm.ptr) -> !llvm.ptr {
  %a = llvm.call @becomes_void(%x) : (i32 {llvm.noundef}) -> (i32 {llvm.noundef})
  %b = llvm.call @returned_at_the_call(%p) : (!llvm.ptr {llvm.returned}) -> !llvm.ptr
  llvm.call @copies(%p) : (!llvm.ptr {llvm.byval = i32}) -> ()
  %c = llvm.call @returns_from_a_region(%x) : (i32) -> i32
  %f = llvm.mlir.addressof @address_taken : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
