// RUN: dfa opt %s --symbol-dce | FileCheck %s --implicit-check-not=dead

// CHECK: @table
memref.global "private" @table : memref<i32> = dense<1>
memref.global "private" @dead_table : memref<i32> = dense<2>
// CHECK: @reader
func.func private @reader() -> memref<i32> {
  %m = memref.get_global @table : memref<i32>
  return %m : memref<i32>
}
// CHECK: @named_by_an_unknown_op
func.func private @named_by_an_unknown_op()
func.func private @dead_declaration()
func.func private @dead_cycle() {
  %m = memref.get_global @dead_table : memref<i32>
  call @dead_cycle() : () -> ()
  return
}
// CHECK: @linked
llvm.mlir.global external @linked(1 : i32) {sym_visibility = "private"} : i32
// CHECK: @main
func.func @main() {
  %m = call @reader() : () -> memref<i32>
  "my.launch"() {kernel = #my.kernel<@named_by_an_unknown_op>} : () -> ()
  return
}
