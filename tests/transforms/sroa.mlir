// RUN: dfa opt %s --sroa | FileCheck %s

// CHECK-LABEL: @each_element_in_use_becomes_a_slot(
// CHECK-COUNT-2: memref.alloca() : memref<index>
// CHECK-NOT: memref<4x4xindex>
// CHECK: memref.load %{{.*}}[] {note} : memref<index>
func.func @each_element_in_use_becomes_a_slot(%x: index) -> index {
  %m = memref.alloca() : memref<4x4xindex>
  %c1 = arith.constant 1 : index
  affine.store %x, %m[0, 3] : memref<4x4xindex>
  affine.store %x, %m[1, 1] : memref<4x4xindex>
  %r = memref.load %m[%c1, %c1] {note} : memref<4x4xindex>
  return %r : index
}

// CHECK-LABEL: @one_unknown_index_keeps_it_whole(
// CHECK-NEXT: memref.alloca() : memref<4xi32>
func.func @one_unknown_index_keeps_it_whole(%x: i32, %i: index) -> i32 {
  %m = memref.alloca() : memref<4xi32>
  affine.store %x, %m[0] : memref<4xi32>
  %r = memref.load %m[%i] : memref<4xi32>
  return %r : i32
}

// CHECK-LABEL: @fills_copies_and_marks_are_cut(
// CHECK: %[[A:.*]] = llvm.alloca %one x i32
// CHECK-NEXT: %[[PAD:.*]] = llvm.alloca %one x vector<4xi8>
// CHECK-NEXT: %[[B:.*]] = llvm.alloca %one x !llvm.ptr
// CHECK-COUNT-3: lifetime.start
// CHECK-NOT: memset
// CHECK: llvm.store %x, %[[A]]
// CHECK: %[[FAR:.*]] = llvm.getelementptr %out[8]
// CHECK-NEXT: %[[V:.*]] = llvm.load %[[B]]
// CHECK-NEXT: llvm.store %[[V]], %[[FAR]]
// CHECK-NEXT: llvm.return
llvm.func @fills_copies_and_marks_are_cut(%out: !llvm.ptr, %x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(16 : i64) : i64
  %zero = llvm.mlir.constant(0 : i8) : i8
  %s = llvm.alloca %one x !llvm.struct<(i32, ptr)> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %s : !llvm.ptr
  "llvm.intr.memset"(%s, %zero, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.store %x, %s : i32, !llvm.ptr
  "llvm.intr.memcpy"(%out, %s, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @half_of_a_union_is_shifted_out(
// CHECK: %[[U:.*]] = llvm.alloca %one x i64
// CHECK: %[[BITS:.*]] = llvm.load %[[U]]
// CHECK: %[[BY:.*]] = llvm.mlir.constant(32 : i64)
// CHECK: llvm.lshr %[[BITS]], %[[BY]]
llvm.func @half_of_a_union_is_shifted_out(%x: f64) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %u = llvm.alloca %one x !llvm.struct<(f64)> : (i32) -> !llvm.ptr
  llvm.store %x, %u : f64, !llvm.ptr
  %high = llvm.getelementptr %u[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.load %high : !llvm.ptr -> i32
  llvm.return %r : i32
}

// CHECK-LABEL: @a_whole_load_is_built_from_members(
// CHECK: llvm.insertvalue %{{.*}}[0]
// CHECK: llvm.insertvalue %{{.*}}[1]
llvm.func @a_whole_load_is_built_from_members(%x: i32) -> !llvm.array<2 x i32> {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %second : i32, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> !llvm.array<2 x i32>
  llvm.return %r : !llvm.array<2 x i32>
}

// CHECK-LABEL: @a_volatile_access_keeps_it_whole(
// CHECK: llvm.alloca %one x !llvm.array<2 x i32>
llvm.func @a_volatile_access_keeps_it_whole(%x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.store volatile %x, %a : i32, !llvm.ptr
  llvm.return
}
