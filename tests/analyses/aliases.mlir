// RUN: dfa analyze %s --analysis aliases | FileCheck %s

// CHECK: // aliases: %own = %own+0{{$}}
// CHECK: // aliases: %tail = %own+8{{$}}
// CHECK: // aliases: %given = %given+0, escapes
func.func @f() -> memref<4xi32> {
  %own = memref.alloca() : memref<4xi32>
  %tail = memref.subview %own[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  %given = memref.alloc() : memref<4xi32>
  return %given : memref<4xi32>
}
