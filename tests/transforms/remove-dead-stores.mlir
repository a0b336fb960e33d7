// RUN: dfa opt %s --remove-dead-stores | FileCheck %s

func.func private @effect()

// CHECK-LABEL: @a_slot_keeps_the_stores_that_some_path_reads(
// CHECK-NOT: memref.store %x
// CHECK: memref.store %y
// CHECK: memref.store %z
// CHECK-NOT: memref.store
// CHECK: return
func.func @a_slot_keeps_the_stores_that_some_path_reads(%p: i1, %x: i32, %y: i32, %z: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  func.call @effect() : () -> ()
  memref.store %y, %slot[] : memref<i32>
  scf.if %p {
    memref.store %z, %slot[] : memref<i32>
  }
  %r = memref.load %slot[] : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @objects_that_are_only_written_go(
// CHECK-NEXT: return
func.func @objects_that_are_only_written_go(%i: index, %x: i32) {
  %a = memref.alloc() : memref<8xi32>
  %b = memref.alloca() : memref<8xi32>
  %view = memref.cast %a : memref<8xi32> to memref<?xi32>
  memref.store %x, %view[%i] : memref<?xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  memref.dealloc %a : memref<8xi32>
  return
}

// CHECK-LABEL: @shared_memory_must_be_overwritten_on_every_path(
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %y
// CHECK-NEXT: else
// CHECK-NEXT: memref.store %y
// CHECK: cf.assert
// CHECK-NEXT: memref.store %x
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %y
func.func @shared_memory_must_be_overwritten_on_every_path(%m: memref<i32>, %p: i1, %x: i32, %y: i32) {
  memref.store %x, %m[] : memref<i32>
  scf.if %p {
    memref.store %y, %m[] : memref<i32>
  } else {
    memref.store %y, %m[] : memref<i32>
  }
  cf.assert %p, "may stop"
  memref.store %x, %m[] : memref<i32>
  scf.if %p {
    memref.store %y, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @the_next_trip_writes_another_element(
// CHECK: affine.for
// CHECK-NEXT: affine.store
func.func @the_next_trip_writes_another_element(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @only_a_covering_plain_write_hides_a_store(
// CHECK-NEXT: llvm.store volatile %byte
// CHECK-NEXT: llvm.store %word
// CHECK-NEXT: llvm.store %byte
// CHECK-NEXT: llvm.return
llvm.func @only_a_covering_plain_write_hides_a_store(%p: !llvm.ptr, %byte: i8, %word: i32) {
  llvm.store volatile %byte, %p : i8, !llvm.ptr
  llvm.store %byte, %p : i8, !llvm.ptr
  llvm.store %word, %p : i32, !llvm.ptr
  llvm.store %byte, %p : i8, !llvm.ptr
  llvm.return
}
