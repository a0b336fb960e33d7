// RUN: dfa opt %s --sroa | FileCheck %s
// RUN: dfa opt %s -O --mlir-print-debuginfo | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM
#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#pair = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, sizeInBits = 64, elements = #llvm.di_subrange<count = 2 : i64>>
#named = #llvm.di_derived_type<tag = DW_TAG_typedef, name = "sizeInBits = 8", baseType = #pair>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = Definition, type = #llvm.di_subroutine_type<types = #int>>
#whole = #llvm.di_local_variable<scope = #f, name = "whole", type = #named>
#second = #llvm.di_local_variable<scope = #f, name = "second", type = #int>
#pointer = #llvm.di_local_variable<scope = #f, name = "pointer">
#larger = #llvm.di_local_variable<scope = #f, name = "larger", type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, sizeInBits = 128>>
#unsized = #llvm.di_local_variable<scope = #f, name = "unsized">
#unset = #llvm.di_local_variable<scope = #f, name = "unset", type = #int>
#at = loc(fused<#f>["a.c":1:1])

// CHECK-LABEL: llvm.func @f
// CHECK: %[[A:.*]] = llvm.alloca %one x i32
// CHECK: %[[B:.*]] = llvm.alloca %one x i32
// CHECK: dbg.declare #whole {{.*}}fragment(0, 32)]> = %[[A]]
// CHECK: dbg.declare #whole {{.*}}fragment(32, 32)]> = %[[B]]
// CHECK: dbg.declare #larger {{.*}}fragment(64, 32)]> = %[[A]]
// CHECK: dbg.declare #larger {{.*}}fragment(96, 32)]> = %[[B]]
// CHECK: dbg.declare #second = %[[B]]
// CHECK: dbg.value #pointer
// CHECK: %kept = llvm.alloca %one x !llvm.array<2 x i32>
// CHECK: dbg.declare #unsized = %kept
// LLVM: #dbg_value(i32 %0, {{.*}}DW_OP_LLVM_fragment, 0, 32
// LLVM: #dbg_value(i32 %1, {{.*}}DW_OP_LLVM_fragment, 32, 32
// LLVM-DAG: name: "whole"
// LLVM-DAG: name: "second"
// LLVM-DAG: name: "pointer"
// LLVM-DAG: name: "unsized"
// LLVM-DAG: name: "unset"
llvm.func @f(%x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.intr.dbg.declare #whole = %p : !llvm.ptr loc(#at)
  llvm.intr.dbg.declare #larger #llvm.di_expression<[DW_OP_LLVM_fragment(64, 64)]> = %p : !llvm.ptr loc(#at)
  llvm.intr.dbg.declare #second = %q : !llvm.ptr loc(#at)
  llvm.intr.dbg.value #pointer = %q : !llvm.ptr loc(#at)
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %y, %q : i32, !llvm.ptr
  %kept = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #unsized = %kept : !llvm.ptr loc(#at)
  llvm.store %x, %kept : i32, !llvm.ptr
  %never = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #unset = %never : !llvm.ptr loc(#at)
  %r = llvm.load %q : !llvm.ptr -> i32
  llvm.return %r : i32
} loc(#at)
