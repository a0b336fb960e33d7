// Each case's @main returns EXPECT, as it does when MLIR compiles it, unless it says NO-RUNNER.

// parallel-reductions EXPECT: 2304
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i64
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) init (%zero) -> i64 {
    %p = arith.muli %i, %j : index
    %x = arith.index_cast %p : index to i64
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %s = arith.addi %a, %b : i64
      scf.reduce.return %s : i64
    }
  }
  %r:2 = affine.parallel (%i, %j) = (max(1, 2), 0) to (min(9, 5), 3) step (1, 2) reduce ("addi", "andi") -> (i64, i64) {
    %k = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
    %x = arith.index_cast %k : index to i64
    %n = arith.subi %zero, %x : i64
    affine.yield %x, %n : i64, i64
  }
  %t = arith.subi %r#0, %r#1 : i64
  %u = arith.addi %t, %t : i64
  %v = arith.muli %u, %sum : i64
  return %v : i64
}

// -----
// unsigned-loop-and-forall EXPECT: 20
func.func @main() -> i64 {
  %lo = arith.constant 120 : i8
  %hi = arith.constant 134 : i8
  %by = arith.constant 1 : i8
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %n = scf.for unsigned %i = %lo to %hi step %by iter_args(%a = %zero) -> i64 : i8 {
    %b = arith.addi %a, %one : i64
    scf.yield %b : i64
  }
  %m = memref.alloca() : memref<i64>
  memref.store %n, %m[] : memref<i64>
  scf.forall (%i, %j) in (2, 3) {
    %old = memref.atomic_rmw addi %one, %m[] : (i64, memref<i64>) -> i64
  }
  %r = memref.load %m[] : memref<i64>
  return %r : i64
}

// -----
// views-share-their-object EXPECT: 7654
memref.global "private" @g : memref<3x4xi64> = dense<[[0, 1, 2, 3], [4000, 5, 600, 7000], [8, 50, 10, 4]]>
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c11 = arith.constant 11 : index
  %g = memref.get_global @g : memref<3x4xi64>
  %row = memref.subview %g[%c1, 1] [1, 2] [1, 2] : memref<3x4xi64> to memref<2xi64, strided<[2], offset: ?>>
  %a = memref.load %row[%c1] : memref<2xi64, strided<[2], offset: ?>>
  %t = memref.transpose %g (i, j) -> (j, i) : memref<3x4xi64> to memref<4x3xi64, strided<[1, 4]>>
  %b = memref.load %t[%c2, %c1] : memref<4x3xi64, strided<[1, 4]>>
  %e = memref.expand_shape %g [[0], [1, 2]] output_shape [3, 2, 2] : memref<3x4xi64> into memref<3x2x2xi64>
  %c = memref.load %e[%c2, %c0, %c1] : memref<3x2x2xi64>
  %copy = memref.alloc() : memref<3x4xi64>
  memref.copy %g, %copy : memref<3x4xi64> to memref<3x4xi64>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<3x4xi64> into memref<12xi64>
  %d = memref.load %flat[%c11] : memref<12xi64>
  memref.dealloc %copy : memref<3x4xi64>
  %ab = arith.addi %a, %b : i64
  %cd = arith.addi %c, %d : i64
  %r = arith.addi %ab, %cd : i64
  return %r : i64
}

// -----
// a-view-of-bytes EXPECT: 18
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %x = arith.constant 0x1234 : i32
  %bytes = memref.alloca() : memref<16xi8>
  %words = memref.view %bytes[%c4][] : memref<16xi8> to memref<2xi32>
  memref.store %x, %words[%c0] : memref<2xi32>
  %b = memref.load %bytes[%c5] : memref<16xi8>
  %r = arith.extui %b : i8 to i64
  return %r : i64
}

// -----
// a-huge-memref-is-lazy NO-RUNNER EXPECT: 1000000
func.func @main() -> i64 {
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %m = memref.alloc(%n) : memref<1000000x?xindex>
  %d = memref.dim %m, %c1 : memref<1000000x?xindex>
  affine.store %d, %m[999999, 999999] : memref<1000000x?xindex>
  %v = affine.load %m[999999, symbol(%n) - 1] : memref<1000000x?xindex>
  %r = arith.index_cast %v : index to i64
  return %r : i64
}

// -----
// a-copy-keeps-pointers-and-defined-bytes EXPECT: 72340172838044929
llvm.func @main() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(16 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %fill = llvm.mlir.constant(1 : i8) : i8
  %byte = llvm.mlir.constant(-123 : i8) : i8
  %data = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %a = llvm.alloca %one x !llvm.struct<(i8, ptr)> : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x !llvm.struct<(i8, ptr)> : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%data, %fill, %eight) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %field = llvm.getelementptr inbounds %a[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, ptr)>
  llvm.store %data, %field : !llvm.ptr, !llvm.ptr
  llvm.store %byte, %a : i8, !llvm.ptr
  "llvm.intr.memcpy"(%b, %a, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %whole = llvm.load %b : !llvm.ptr -> !llvm.struct<(i8, ptr)>
  %v = llvm.extractvalue %whole[0] : !llvm.struct<(i8, ptr)>
  %p = llvm.extractvalue %whole[1] : !llvm.struct<(i8, ptr)>
  %q = llvm.getelementptr %p[%one] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %v, %q : i8, !llvm.ptr
  %zero = llvm.mlir.zero : i8
  %s = llvm.getelementptr %q[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %zero, %s : i8, !llvm.ptr
  %r = llvm.load %data : !llvm.ptr -> i64
  llvm.return %r : i64
}

// -----
// globals-and-indirect-calls EXPECT: 196
llvm.mlir.global internal constant @text("abc")
llvm.mlir.global internal @table() : !llvm.struct<(ptr, ptr)> {
  %0 = llvm.mlir.undef : !llvm.struct<(ptr, ptr)>
  %t = llvm.mlir.addressof @text : !llvm.ptr
  %b = llvm.getelementptr %t[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %f = llvm.mlir.addressof @twice : !llvm.ptr
  %1 = llvm.insertvalue %b, %0[0] : !llvm.struct<(ptr, ptr)>
  %2 = llvm.insertvalue %f, %1[1] : !llvm.struct<(ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr)>
}
llvm.func @twice(%p: !llvm.ptr) -> i64 {
  %b = llvm.load %p : !llvm.ptr -> i8
  %x = llvm.zext %b : i8 to i64
  %r = llvm.add %x, %x : i64
  llvm.return %r : i64
}
llvm.func @main() -> i64 {
  %t = llvm.mlir.addressof @table : !llvm.ptr
  %p = llvm.load %t : !llvm.ptr -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %same = llvm.inttoptr %address : i64 to !llvm.ptr
  %second = llvm.getelementptr %t[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %f = llvm.load %second : !llvm.ptr -> !llvm.ptr
  %r = llvm.call %f(%same) : !llvm.ptr, (!llvm.ptr) -> i64
  llvm.return %r : i64
}

// -----
// byval-copies-and-atomics-update EXPECT: 41
llvm.func @clobber(%p: !llvm.ptr {llvm.byval = i64}) {
  %zero = llvm.mlir.zero : i64
  llvm.store %zero, %p : i64, !llvm.ptr
  llvm.return
}
llvm.func @main() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %forty = llvm.mlir.constant(40 : i64) : i64
  %p = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %p : i64, !llvm.ptr
  llvm.call @clobber(%p) : (!llvm.ptr {llvm.byval = i64}) -> ()
  %hit = llvm.cmpxchg %p, %one, %forty seq_cst seq_cst : !llvm.ptr, i64
  %miss = llvm.cmpxchg %p, %one, %one seq_cst seq_cst : !llvm.ptr, i64
  %old = llvm.atomicrmw _xor %p, %one seq_cst : !llvm.ptr, i64
  %r = llvm.load %p : !llvm.ptr -> i64
  llvm.return %r : i64
}

// -----
// vector-lanes-and-switch EXPECT: 9
llvm.func @main() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %v = llvm.mlir.constant(dense<[3, 4]> : vector<2xi64>) : vector<2xi64>
  %w = llvm.insertelement %one, %v[%one : i64] : vector<2xi64>
  %s = llvm.shufflevector %v, %w [3, 2] : vector<2xi64>
  %m = llvm.mul %s, %s : vector<2xi64>
  %x = llvm.extractelement %m[%one : i64] : vector<2xi64>
  llvm.switch %x : i64, ^done(%one : i64) [-9: ^done(%one : i64), 9: ^done(%x : i64)]
^done(%r: i64):
  llvm.return %r : i64
}

// -----
// masking-undef-keeps-the-defined-bits EXPECT: 7
llvm.func @main() -> i64 {
  %undef = llvm.mlir.undef : i32
  %mask = llvm.mlir.constant(-256 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %kept = llvm.and %undef, %mask : i32
  %whole = llvm.or %kept, %seven : i32
  %low = llvm.trunc %whole : i32 to i8
  %r = llvm.zext %low : i8 to i64
  llvm.return %r : i64
}

// -----
// mixed-radix-indices EXPECT: -201
func.func @main() -> i64 {
  %n = arith.constant -35 : index
  %c5 = arith.constant 5 : index
  %d:3 = affine.delinearize_index %n into (3, %c5) : index, index, index
  %l = affine.linearize_index [%d#0, %d#1, %d#2] by (7, 10) : index
  %k = affine.apply affine_map<(d0) -> (d0 - 11)>(%l)
  %r = arith.index_cast %k : index to i64
  return %r : i64
}
