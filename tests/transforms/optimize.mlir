// RUN: dfa opt %s -O | FileCheck %s

// Ranges go into a private function, and come out of it.
// CHECK-LABEL: func.func private @low(
// CHECK-NOT: arith.minui
// CHECK: arith.addi
func.func private @low(%x: i32) -> i32 {
  %most = arith.constant 100 : i32
  %y = arith.minui %x, %most : i32
  %z = arith.addi %y, %y : i32
  return %z : i32
}

// CHECK-LABEL: func.func @ranges(
// CHECK-NOT: arith.cmpi
// CHECK: return %{{.*}}, %true
func.func @ranges(%x: i32) -> (i32, i1) {
  %seven = arith.constant 7 : i32
  %limit = arith.constant 15 : i32
  %y = arith.andi %x, %seven : i32
  %z = call @low(%y) : (i32) -> i32
  %small = arith.cmpi ult, %z, %limit : i32
  return %z, %small : i32, i1
}

// One caller that may pass anything is enough.
// CHECK-LABEL: func.func private @any(
// CHECK: arith.minui
func.func private @any(%x: i32) -> i32 {
  %most = arith.constant 100 : i32
  %y = arith.minui %x, %most : i32
  return %y : i32
}

func.func @narrow_caller(%x: i32) -> i32 {
  %seven = arith.constant 7 : i32
  %y = arith.andi %x, %seven : i32
  %z = call @any(%y) : (i32) -> i32
  return %z : i32
}

func.func @wide_caller(%x: i32) -> i32 {
  %z = call @any(%x) : (i32) -> i32
  return %z : i32
}

// An argument that only goes round a recursion, and into a result that nobody uses, is dead.
// CHECK-LABEL: func.func private @count(%n: i32, %out: memref<i32>) {
// CHECK-NOT: arith.muli
func.func private @count(%n: i32, %idle: i32, %out: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %next = arith.muli %idle, %idle : i32
  %more = arith.cmpi sgt, %n, %one : i32
  cf.cond_br %more, ^again, ^done
^again:
  %less = arith.subi %n, %one : i32
  %r = call @count(%less, %next, %out) : (i32, i32, memref<i32>) -> i32
  cf.br ^done
^done:
  memref.store %n, %out[] : memref<i32>
  return %next : i32
}

// The call loses them too.
// CHECK-LABEL: func.func @counts(
// CHECK: call @count(%n, %out)
// CHECK-NEXT: return %x
func.func @counts(%n: i32, %x: i32, %out: memref<i32>) -> i32 {
  %own = memref.alloc() : memref<i32>
  memref.store %x, %own[] : memref<i32>
  %r = call @count(%n, %x, %out) : (i32, i32, memref<i32>) -> i32
  %y = memref.load %own[] : memref<i32>
  return %y : i32
}
