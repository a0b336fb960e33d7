// RUN: dfa opt %s --split-input-file -O | FileCheck %s
// Nothing is learnt from a body unless it is the one that runs.

// CHECK-LABEL: func.func @calls_weak
// CHECK: %[[R:.*]] = call @weak(%x)
// CHECK: return %[[R]]
func.func @calls_weak(%x: i32) -> i32 {
  %r = call @weak(%x) : (i32) -> i32
  return %r : i32
}
func.func private @weak(%x: i32) -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %one = arith.constant 1 : i32
  return %one : i32
}

// CHECK-LABEL: func.func @calls_odr
// CHECK: %[[R:.*]] = call @odr(%x)
// CHECK: return %[[R]]
func.func @calls_odr(%x: i32) -> i32 {
  %r = call @odr(%x) : (i32) -> i32
  return %r : i32
}
func.func private @odr(%x: i32) -> i32 attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} {
  %one = arith.constant 1 : i32
  return %one : i32
}

// CHECK-LABEL: func.func @calls_coroutine
// CHECK: %[[R:.*]] = call @coroutine(%x)
// CHECK: return %[[R]]
func.func @calls_coroutine(%x: i32) -> i32 {
  %r = call @coroutine(%x) : (i32) -> i32
  return %r : i32
}
func.func private @coroutine(%x: i32) -> i32 attributes {passthrough = ["presplitcoroutine"]} {
  %one = arith.constant 1 : i32
  return %one : i32
}

// CHECK: @exported(%x: i32)
func.func private @exported(%x: i32) attributes {llvm.linkage = #llvm.linkage<external>} {
  return
}
// CHECK: @wrapped(%x: i32)
func.func private @wrapped(%x: i32) attributes {llvm.emit_c_interface} {
  return
}
// CHECK-NOT: @unused
func.func private @unused() attributes {llvm.linkage = #llvm.linkage<internal>} {
  return
}

// -----

llvm.module_flags [#llvm.mlir.module_flag<error, "SemanticInterposition", 1 : i32>]
llvm.func @open() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
llvm.func @local() -> i32 attributes {dso_local} {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
llvm.func hidden @hidden() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
// CHECK-LABEL: @interposed
// CHECK: %[[TWO:.*]] = llvm.mlir.constant(2 : i32)
// CHECK: llvm.add %a, %[[TWO]]
llvm.func @interposed() -> i32 {
  %a = llvm.call @open() : () -> i32
  %b = llvm.call @local() : () -> i32
  %c = llvm.call @hidden() : () -> i32
  %two = llvm.add %b, %c : i32
  %r = llvm.add %a, %two : i32
  llvm.return %r : i32
}

// -----

llvm.module_flags [#llvm.mlir.module_flag<error, "SemanticInterposition", 0 : i32>]
llvm.func @open() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
// CHECK-LABEL: @flag_is_off
// CHECK: %[[ONE:.*]] = llvm.mlir.constant(1 : i32)
// CHECK: llvm.return %[[ONE]]
llvm.func @flag_is_off() -> i32 {
  %a = llvm.call @open() : () -> i32
  llvm.return %a : i32
}
