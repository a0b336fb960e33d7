// RUN: dfa opt %s --optimize-memory | FileCheck %s

// CHECK-LABEL: @below
// CHECK-NOT: memref.load
// CHECK: return %x
func.func @below(%a: memref<?xi32>, %n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %a[%n] : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %y, %a[%i] : memref<?xi32>
  }
  %r = memref.load %a[%n] : memref<?xi32>
  return %r : i32
}

// CHECK-LABEL: @up_to
// CHECK: memref.load
func.func @up_to(%a: memref<?xi32>, %n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %a[%n] : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c1 : index
    memref.store %y, %a[%j] : memref<?xi32>
  }
  %r = memref.load %a[%n] : memref<?xi32>
  return %r : i32
}

// CHECK-LABEL: @one_element_under_two_names
// CHECK: memref.load
func.func @one_element_under_two_names(%a: memref<4x4xi32, strided<[1, 1]>>, %i: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %a[%c0, %c1] : memref<4x4xi32, strided<[1, 1]>>
  memref.store %y, %a[%c1, %i] : memref<4x4xi32, strided<[1, 1]>>
  %r = memref.load %a[%c0, %c1] : memref<4x4xi32, strided<[1, 1]>>
  return %r : i32
}

// CHECK-LABEL: @fields
// CHECK-NOT: llvm.load
// CHECK: llvm.return %x
llvm.func @fields(%p: !llvm.ptr, %i: i64, %k: i64, %x: i32, %y: i32) -> i32 {
  %odd = llvm.getelementptr %p[%k, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
  %even = llvm.getelementptr %p[%i, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.store %x, %odd : i32, !llvm.ptr
  llvm.store %y, %even : i32, !llvm.ptr
  %r = llvm.load %odd : !llvm.ptr -> i32
  llvm.return %r : i32
}

// CHECK-LABEL: @wider
// CHECK: llvm.load
llvm.func @wider(%p: !llvm.ptr, %i: i64, %k: i64, %x: i32, %y: i64) -> i32 {
  %odd = llvm.getelementptr %p[%k, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
  %even = llvm.getelementptr %p[%i, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.store %x, %odd : i32, !llvm.ptr
  llvm.store %y, %even : i64, !llvm.ptr
  %r = llvm.load %odd : !llvm.ptr -> i32
  llvm.return %r : i32
}
