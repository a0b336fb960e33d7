// RUN: mlir-opt %s --allow-unregistered-dialect -o /dev/null
// RUN: dfa opt %s -O | mlir-opt --allow-unregistered-dialect | FileCheck %s
// RUN: printf 'func.func\0@f()\0{\0return {a = "x\0y"} } // \0' | dfa opt - | FileCheck %s --check-prefix=NUL
// NUL: return {a = "x\00y"}

// CHECK-LABEL: gpu.module @device
"gpu.module"() <{sym_name = "device"}> ({
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<8 x i32>
  llvm.mlir.alias external @other : i32 {
    %p = llvm.mlir.addressof @tile : !llvm.ptr<3>
    llvm.return %p : !llvm.ptr<3>
  }
  llvm.linker_options ["-lm"]
}) : () -> ()

// CHECK-LABEL: @identity_with_a_symbol
// CHECK: memref.alloc() : memref<4xf32>
func.func @identity_with_a_symbol() -> memref<4xf32, affine_map<(d0)[s0] -> (d0)>> {
  %m = memref.alloc() : memref<4xf32, affine_map<(d0)[s0] -> (d0)>>
  return %m : memref<4xf32, affine_map<(d0)[s0] -> (d0)>>
}

// CHECK-LABEL: @double_double
llvm.func @double_double(%p: !llvm.ptr) {
  %x = llvm.load %p atomic monotonic {alignment = 16 : i64} : !llvm.ptr -> !llvm.ppc_fp128
  %y = llvm.atomicrmw xchg %p, %x monotonic : !llvm.ptr, !llvm.ppc_fp128
  llvm.return
}

// CHECK-LABEL: @double_double_arithmetic
func.func @double_double_arithmetic(%x: f64) -> !llvm.ppc_fp128 {
  %wide = arith.extf %x : f64 to !llvm.ppc_fp128
  %square = arith.mulf %wide, %wide : !llvm.ppc_fp128
  return %square : !llvm.ppc_fp128
}

// CHECK-LABEL: @unit_stride_is_the_identity
func.func @unit_stride_is_the_identity(%m: memref<8xi8, strided<[1]>>, %i: index) -> (memref<i32>, memref<4xi8>) {
  %view = memref.view %m[%i][] : memref<8xi8, strided<[1]>> to memref<i32>
  %moved = memref.realloc %m : memref<8xi8, strided<[1]>> to memref<4xi8>
  return %view, %moved : memref<i32>, memref<4xi8>
}

// CHECK-LABEL: @no_segment_sizes
func.func @no_segment_sizes() -> memref<4xf32> {
  %m = "memref.alloc"() : () -> memref<4xf32>
  return %m : memref<4xf32>
}

// CHECK-LABEL: llvm.func @partly_lowered
llvm.func @personality(...) -> i32
llvm.func @partly_lowered() attributes {personality = @personality} {
  llvm.invoke @not_lowered() to ^done unwind ^pad : () -> ()
^done:
  llvm.return
^pad:
  %e = llvm.landingpad cleanup : i32
  llvm.resume %e : i32
}
func.func private @not_lowered()

// A single bit is no sign, but a wider attribute has one unless it is unsigned.
// CHECK-LABEL: @extended_constants
// CHECK: llvm.mlir.constant(255 : i32)
llvm.func @extended_constants() -> i32 {
  %bit = llvm.mlir.constant(-1 : si1) : i32
  %signed = llvm.mlir.constant(-1 : si8) : i32
  %unsigned = llvm.mlir.constant(255 : ui8) : i32
  %zero = llvm.add %bit, %signed : i32
  %r = llvm.add %zero, %unsigned : i32
  llvm.return %r : i32
}

// No call is taken to give what such a return holds, and the function keeps its signature.
// CHECK-LABEL: func.func private @misfit(%{{.*}}: i32) -> (i64, i64)
func.func private @misfit(%unused: i32) -> (i64, i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}

// CHECK-LABEL: @calls_a_misfit
// CHECK: %[[GIVEN:.*]]:2 = call @misfit
// CHECK: return %[[GIVEN]]#0
func.func @calls_a_misfit(%x: i32) -> i64 {
  %r:2 = call @misfit(%x) : (i32) -> (i64, i64)
  return %r#0 : i64
}
