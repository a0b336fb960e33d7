// RUN: dfa opt %s -O | FileCheck %s --implicit-check-not=poison
// Any bit pattern refines undef. Poison does not.

// CHECK-LABEL: @chosen
func.func @chosen(%x: f32, %v: vector<2xi8>, %i: index, %p: !llvm.ptr) -> (f32, vector<2xi8>, !llvm.ptr) {
  %true = arith.constant true
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1> : vector<2xi8>
  %null = llvm.mlir.zero : !llvm.ptr
  %float = llvm.mlir.undef : f32
  %lanes = llvm.mlir.undef : vector<2xi8>
  %pointer = llvm.mlir.undef : !llvm.ptr
  %a = arith.select %true, %float, %one : f32
  %b = arith.select %true, %lanes, %ones : vector<2xi8>
  %c = arith.select %true, %pointer, %null : !llvm.ptr
  // CHECK: llvm.mlir.undef : !llvm.ptr
  return %a, %b, %c : f32, vector<2xi8>, !llvm.ptr
}

// CHECK-LABEL: @unwritten_on_one_path
// CHECK: llvm.mlir.undef
func.func @unwritten_on_one_path(%c: i1, %x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  scf.if %c {
    llvm.store %x, %p : i32, !llvm.ptr
  }
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// The comparison and the select may see different numbers, so only the last op bounds the result.
// CHECK-LABEL: @clamped_twice
// CHECK: %[[CLAMPED:.*]] = llvm.intr.smin(%s, %n)
// CHECK: llvm.return %[[CLAMPED]]
llvm.func @clamped_twice(%p: !llvm.ptr, %n: i32, %k: i32) -> i32 {
  %x = llvm.load %p : !llvm.ptr -> i32
  %m = llvm.intr.smin(%n, %k) : (i32, i32) -> i32
  %l = llvm.icmp "slt" %x, %n : i32
  %s = llvm.select %l, %x, %m : i1, i32
  %r = llvm.intr.smin(%s, %n) : (i32, i32) -> i32
  llvm.return %r : i32
}

// CHECK-LABEL: @clamped_twice_without_undef
// CHECK: return %s
func.func @clamped_twice_without_undef(%x: i32, %n: i32, %k: i32) -> i32 {
  %m = arith.minsi %n, %k : i32
  %l = arith.cmpi slt, %x, %n : i32
  %s = arith.select %l, %x, %m : i32
  %r = arith.minsi %s, %n : i32
  return %r : i32
}
