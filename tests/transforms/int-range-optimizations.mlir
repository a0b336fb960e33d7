// RUN: dfa opt %s --split-input-file --int-range-optimizations | FileCheck %s

// CHECK-LABEL: @decided_at_the_use
// CHECK: %[[TRUE:.*]] = arith.constant true
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[TRUE]]
// CHECK: else
// CHECK-NEXT: arith.cmpi slt
func.func @decided_at_the_use(%x: i32) -> i1 {
  %c10 = arith.constant 10 : i32
  %c20 = arith.constant 20 : i32
  %p = arith.cmpi slt, %x, %c10 : i32
  %r = scf.if %p -> i1 {
    %q = arith.cmpi slt, %x, %c20 : i32
    scf.yield %q : i1
  } else {
    %q = arith.cmpi slt, %x, %c20 : i32
    scf.yield %q : i1
  }
  return %r : i1
}

// -----

// CHECK-LABEL: @ops_without_effect
// CHECK: %x = arith.extui
// CHECK-NEXT: arith.trunci
// CHECK-NEXT: %needed = arith.andi %x
// CHECK-NEXT: %signed = arith.extsi
// CHECK-NEXT: return %x, %needed, %signed
func.func @ops_without_effect(%byte: i8) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c127 = arith.constant 127 : i32
  %c255 = arith.constant 255 : i32
  %c256 = arith.constant 256 : i32
  %x = arith.extui %byte : i8 to i32
  %a = arith.andi %c255, %x : i32
  %b = arith.maxsi %a, %c0 : i32
  %c = arith.minui %c256, %b : i32
  %d = arith.remsi %c, %c256 : i32
  %e = arith.remui %d, %c256 : i32
  %f = math.absi %e : i32
  %narrow = arith.trunci %f : i32 to i8
  %g = arith.extui %narrow : i8 to i32
  %needed = arith.andi %g, %c127 : i32
  %signed = arith.extsi %narrow : i8 to i32
  return %g, %needed, %signed : i32, i32, i32
}

// -----

// CHECK-LABEL: @operand_in_a_case
// CHECK: %[[SEVEN:.*]] = llvm.mlir.constant(7 : i32)
// CHECK: llvm.add %y, %[[SEVEN]]
// CHECK: llvm.return %x
llvm.func @operand_in_a_case(%x: i32, %y: i32) -> i32 {
  llvm.switch %x : i32, ^other [7: ^seven]
^seven:
  %s = llvm.add %y, %x : i32
  llvm.return %s : i32
^other:
  llvm.return %x : i32
}

// -----

// The sum is not negative unless it is poison, and freezing poison gives anything.
// CHECK-LABEL: @frozen
// CHECK: llvm.freeze
// CHECK: llvm.icmp "sge" %frozen
// CHECK-NOT: llvm.icmp
llvm.func @frozen(%x: i8) -> i1 {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %size = llvm.intr.smax(%x, %zero) : (i8, i8) -> i8
  %sum = llvm.add %size, %size overflow<nsw> : i8
  %frozen = llvm.freeze %sum : i8
  %a = llvm.icmp "sge" %frozen, %zero : i8
  %b = llvm.icmp "sge" %sum, %zero : i8
  %both = llvm.xor %a, %b : i1
  llvm.return %both : i1
}

// -----

// CHECK-LABEL: @border
// CHECK: "other.region"
// CHECK-NEXT: %q = arith.cmpi eq, %x, %c5
// CHECK-NEXT: "other.use"(%q, %x, %p)
func.func @border(%x: i32) {
  %c5 = arith.constant 5 : i32
  %p = arith.cmpi eq, %x, %c5 : i32
  scf.if %p {
    "other.region"() ({
      %q = arith.cmpi eq, %x, %c5 : i32
      "other.use"(%q, %x, %p) : (i1, i32, i1) -> ()
    }) : () -> ()
  }
  return
}

// -----

// CHECK-LABEL: @small
// CHECK-NOT: arith.andi
// CHECK-LABEL: @caller
// CHECK: call @small
// CHECK-NOT: arith.remui
func.func private @small(%x: i32) -> i32 {
  %c15 = arith.constant 15 : i32
  %r = arith.andi %x, %c15 : i32
  return %r : i32
}
func.func @caller(%bits: i4) -> i32 {
  %c16 = arith.constant 16 : i32
  %x = arith.extui %bits : i4 to i32
  %y = call @small(%x) : (i32) -> i32
  %r = arith.remui %y, %c16 : i32
  return %r : i32
}

// -----

// CHECK-LABEL: @tail
// CHECK-NEXT: %r = llvm.call musttail
// CHECK-NEXT: llvm.return %r
llvm.func internal @one() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}
llvm.func @tail() -> i32 {
  %r = llvm.call musttail @one() : () -> i32
  llvm.return %r : i32
}
