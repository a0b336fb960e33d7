// RUN: dfa opt %s --split-input-file --inline --verify-each | FileCheck %s
// RUN: dfa opt %s --split-input-file --inline | mlir-opt --split-input-file -o /dev/null

// CHECK-NOT: @pick
// CHECK-LABEL: @several_returns
// CHECK: cf.cond_br
// CHECK: cf.br ^[[TAIL:.*]](%a : i32)
// CHECK: cf.br ^[[TAIL]](%b : i32)
// CHECK: ^[[TAIL]](%[[R:.*]]: i32)
// CHECK-NEXT: return %[[R]]
func.func private @pick(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^x, ^y
^x:
  return %x : i32
^y:
  return %y : i32
}
func.func @several_returns(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = call @pick(%c, %a, %b) : (i1, i32, i32) -> i32
  return %r : i32
}

// -----

// CHECK-LABEL: @object_in_a_loop
// CHECK-NEXT: memref.alloca
// CHECK-NEXT: affine.for %[[I:.*]] = 0
// CHECK-NEXT: affine.load %m[%[[I]] + symbol(%n)]
func.func private @step(%m: memref<?xi8>, %i: index, %k: index) {
  %slot = memref.alloca() : memref<i8>
  %v = affine.load %m[%i + symbol(%k)] : memref<?xi8>
  memref.store %v, %slot[] : memref<i8>
  return
}
func.func @object_in_a_loop(%m: memref<?xi8>, %n: index) {
  affine.for %j = 0 to 8 {
    func.call @step(%m, %j, %n) : (memref<?xi8>, index, index) -> ()
  }
  return
}

// -----

// CHECK-LABEL: @promises
// CHECK: %[[COPY:.*]] = llvm.alloca {{.*}} x i64 {alignment = 32
// CHECK: "llvm.intr.memcpy"(%[[COPY]], %q,
// CHECK-NOT: scope
// CHECK: llvm.load %[[COPY]] : !llvm.ptr
// CHECK: llvm.call @use(%q)
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
llvm.func @use(!llvm.ptr)
llvm.func internal @takes(%p: !llvm.ptr {llvm.byval = i64, llvm.align = 32 : i64}, %r: !llvm.ptr {llvm.noalias}) -> i64 {
  llvm.intr.experimental.noalias.scope.decl #scope
  %v = llvm.load %p {alias_scopes = [#scope]} : !llvm.ptr -> i64
  llvm.call tail @use(%r) {noalias_scopes = [#scope]} : (!llvm.ptr) -> ()
  llvm.return %v : i64
}
llvm.func @promises(%q: !llvm.ptr) -> i64 {
  %v = llvm.call @takes(%q, %q) : (!llvm.ptr, !llvm.ptr) -> i64
  llvm.return %v : i64
}

// -----

// CHECK-LABEL: @locations
// CHECK: arith.addi {{.*}} loc(callsite("in.py":1:2 at "out.py":3:4))
func.func private @add(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32 loc("in.py":1:2)
  return %y : i32
}
func.func @locations(%x: i32) -> i32 {
  %r = call @add(%x) : (i32) -> i32 loc("out.py":3:4)
  return %r : i32
}
