// RUN: dfa opt %s --affine-simplify-structures | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @operands(
// CHECK-SAME: %[[M:.*]]: memref<?x?xf32>, %[[I:.*]]: index, %[[J:.*]]: index)
// CHECK-NOT: affine.apply
// CHECK: affine.load %[[M]][%[[I]] * 2 + 5, %[[J]] mod 4] {note}
func.func @operands(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %c = arith.constant 4 : index
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  %v = affine.load %m[%next + %i + symbol(%c) + %j - %j, %j - (%j floordiv symbol(%c)) * 4] {note} : memref<?x?xf32>
  return %v : f32
}

// CHECK-LABEL: @bounds(
// CHECK-SAME: %[[N:.*]]: index)
// CHECK: affine.for %{{.*}} = 3 to min affine_map<()[s0] -> (s0 - 1, 9)>()[%[[N]]] {
// CHECK: affine.parallel (%{{.*}}) = (2) to (min(%[[N]], 8)) {
func.func @bounds(%n: index) {
  %c = arith.constant 2 : index
  affine.for %i = max affine_map<(d0) -> (d0, 3)>(%c) to min affine_map<(d0)[s0] -> (d0, 9, s0 - 1)>(%n)[%n] {
  }
  affine.parallel (%i) = (%c) to (min(%n + %c - 2, %c * 4)) {
  }
  return
}

// CHECK-LABEL: @tiles(
// CHECK: affine.for %[[I:.*]] = 0 to 8
// CHECK: affine.for %[[J:.*]] = 0 to 4
// CHECK: affine.store %{{.*}}[%[[I]], %[[J]]]
func.func @tiles(%m: memref<8x4xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      affine.store %x, %m[(%i * 4 + %j) floordiv 4, (%i * 4 + %j) mod 4] : memref<8x4xf32>
    }
  }
  return
}

func.func private @then()
func.func private @else()

// CHECK-LABEL: @redundant(
// CHECK: affine.if affine_set<(d0, d1) : (d0 - 2 >= 0, -d0 + d1 >= 0)>
// CHECK: affine.if affine_set<(d0)[s0] : (d0 mod s0 == 0, s0 - 1 >= 0)>
func.func @redundant(%i: index, %j: index, %k: index) {
  affine.if affine_set<(d0, d1, d2) : (d0 >= 0, d0 * 2 >= 3, d1 >= d0, d1 >= 1, d2 mod 2 >= 0)>(%i, %j, %k) {
    func.call @then() : () -> ()
  }
  affine.if affine_set<(d0)[s0] : (s0 >= 1, d0 mod s0 == 0)>(%i)[%j] {
    func.call @then() : () -> ()
  }
  return
}

// CHECK-LABEL: @empty_and_universal(
// CHECK-SAME: %{{.*}}: index, %[[J:.*]]: index)
// CHECK-NEXT: call @else
// CHECK-NEXT: call @then
// CHECK-NEXT: return %[[J]]
func.func @empty_and_universal(%i: index, %j: index) -> index {
  %r = affine.if affine_set<(d0, d1) : (d0 * 2 == d1 * 4 + 1)>(%i, %j) -> index {
    func.call @then() : () -> ()
    affine.yield %i : index
  } else {
    func.call @else() : () -> ()
    affine.yield %j : index
  }
  affine.if affine_set<(d0, d1) : (d0 >= d1 + 1, d1 >= d0)>(%i, %j) {
    func.call @else() : () -> ()
  }
  affine.if affine_set<(d0) : (d0 >= d0 floordiv 2 * 2)>(%i) {
    func.call @then() : () -> ()
  }
  return %r : index
}

// CHECK-LABEL: @trivial(
// CHECK-SAME: %[[I:.*]]: index)
// CHECK-NEXT: %[[C:.*]] = arith.constant -3 : index
// CHECK-NEXT: return %[[I]], %[[C]]
func.func @trivial(%i: index) -> (index, index) {
  %same = affine.apply affine_map<(d0) -> ((d0 * 4 + 3) floordiv 4)>(%i)
  %least = affine.min affine_map<(d0, d1) -> (d0 - d1, -5 floordiv 2)>(%i, %same)
  return %same, %least : index, index
}

// CHECK-LABEL: @coefficient_past_64_bits(
// CHECK: affine.apply
// CHECK: affine.apply
func.func @coefficient_past_64_bits(%i: index) -> index {
  %a = affine.apply affine_map<(d0) -> (d0 * 4611686018427387904)>(%i)
  %b = affine.apply affine_map<(d0) -> (d0 * 4)>(%a)
  return %b : index
}
