// RUN: dfa opt %s -O | FileCheck %s
// RUN: dfa opt %s --propagate-conditions --int-range-optimizations --lower-affine | FileCheck %s

// Values that depend on themselves must not send a pass round in circles.
// CHECK: "other.end"
func.func @f(%c: i1, %m: memref<?xi32>, %x: i32) {
  scf.if %c {
  "other.graph"() ({
    %a = arith.andi %a, %b : i32
    %b = arith.select %c, %b, %a : i32
    %b2 = arith.select %c, %b3, %a : i32
    %b3 = arith.select %c, %b2, %a : i32
    %z = arith.addi %z2, %zero : i32
    %z2 = arith.addi %z, %zero : i32
    %zero = arith.constant 0 : i32
    %n = arith.xori %n, %t : i1
    %n2 = arith.andi %n2, %n : i1
    %t = arith.constant true
    %i = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %w = arith.addi %w, %one : i32
    %one = arith.constant 1 : i32
    scf.if %n2 {
      %v = affine.load %m[%i] : memref<?xi32>
      "other.use"(%n, %b, %v, %s, %b3) : (i1, i32, i32, memref<2xi32>, i32) -> ()
    }
    %l = affine.load %s2[0] : memref<2xi32>
    affine.store %l, %s2[1] : memref<2xi32>
    %s = memref.alloca() : memref<2xi32>
    %s2 = memref.alloca() : memref<2xi32>
    %cast = memref.cast %cast : memref<2xi32> to memref<2xi32>
    affine.store %l, %cast[1] : memref<2xi32>
    "other.end"(%a, %b, %b2, %z, %w) : (i32, i32, i32, i32, i32) -> ()
  }) : () -> ()
  }
  return
}
