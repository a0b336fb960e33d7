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

// An undef passes through the ops of any dialect.
// CHECK-LABEL: @clamped_in_arith
// CHECK: arith.minsi %s, %n
func.func @clamped_in_arith(%p: !llvm.ptr, %n: i32, %k: i32) -> i32 {
  %x = llvm.load %p : !llvm.ptr -> i32
  %m = arith.minsi %n, %k : i32
  %l = arith.cmpi slt, %x, %n : i32
  %s = arith.select %l, %x, %m : i32
  %r = arith.minsi %s, %n : i32
  return %r : i32
}

// CHECK-LABEL: @clamped_twice_when_frozen
// CHECK: llvm.return %s
llvm.func @clamped_twice_when_frozen(%y: i32, %n: i32 {llvm.noundef}, %k: i32) -> i32 {
  %x = llvm.freeze %y : i32
  %m = llvm.intr.smin(%n, %k) : (i32, i32) -> i32
  %l = llvm.icmp "slt" %x, %n : i32
  %s = llvm.select %l, %x, %m : i1, i32
  %r = llvm.intr.smin(%s, %n) : (i32, i32) -> i32
  llvm.return %r : i32
}

// The sum reads the undef once in each iteration, so it need not be a multiple of the count.
// CHECK-LABEL: @summed_in_a_loop
// CHECK: llvm.intr.smin(%sum, %product)
llvm.func @summed_in_a_loop(%step: i32, %p: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^loop(%zero, %zero : i32, i32)
^loop(%sum: i32, %count: i32):
  %one = llvm.mlir.constant(1 : i32) : i32
  %product = llvm.mul %count, %step overflow<nsw> : i32
  %least = llvm.intr.smin(%sum, %product) : (i32, i32) -> i32
  llvm.store volatile %least, %p : i32, !llvm.ptr
  %more = llvm.add %sum, %step overflow<nsw> : i32
  %next = llvm.add %count, %one overflow<nsw> : i32
  llvm.br ^loop(%more, %next : i32, i32)
}

// CHECK-LABEL: @frozen_choice
// CHECK: llvm.freeze %s
llvm.func @frozen_choice(%c: i1) -> i32 {
  %a = llvm.mlir.constant(3 : i32) : i32
  %b = llvm.mlir.constant(4 : i32) : i32
  %s = llvm.select %c, %a, %b : i1, i32
  %f = llvm.freeze %s : i32
  llvm.return %f : i32
}

// The second lane is 5 whatever the condition is.
// CHECK-LABEL: @choice_in_one_lane
// CHECK: llvm.select %m, %s, %z
llvm.func @choice_in_one_lane(%c: i1) -> vector<2xi32> {
  %a = llvm.mlir.constant(dense<3> : vector<2xi32>) : vector<2xi32>
  %b = llvm.mlir.constant(dense<4> : vector<2xi32>) : vector<2xi32>
  %z = llvm.mlir.constant(dense<5> : vector<2xi32>) : vector<2xi32>
  %m = llvm.mlir.constant(dense<[true, false]> : vector<2xi1>) : vector<2xi1>
  %s = llvm.select %c, %a, %b : i1, vector<2xi32>
  %f = llvm.select %m, %s, %z : vector<2xi1>, vector<2xi32>
  llvm.return %f : vector<2xi32>
}

// With the top bit set and the others undef, both tests fail. A switch would be undefined.
// CHECK-LABEL: @tested_in_turn
// CHECK: %[[FROZEN:.*]] = llvm.freeze %x
// CHECK: llvm.switch %[[FROZEN]]
llvm.func @tested_in_turn(%x: i32, %p: !llvm.ptr) {
  %three = llvm.mlir.constant(3 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %first = llvm.icmp "eq" %x, %three : i32
  llvm.cond_br %first, ^one, ^test
^test:
  %second = llvm.icmp "eq" %x, %nine : i32
  llvm.cond_br %second, ^other, ^end
^one:
  llvm.store volatile %x, %p : i32, !llvm.ptr
  llvm.br ^end
^other:
  llvm.store volatile %p, %p : !llvm.ptr, !llvm.ptr
  llvm.br ^end
^end:
  llvm.return
}
