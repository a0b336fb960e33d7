// RUN: dfa opt %s --affine-scalrep | FileCheck %s

// CHECK-LABEL: @accumulator
// CHECK:      %[[RUNS:.*]] = arith.cmpi slt
// CHECK-NEXT: scf.if %[[RUNS]]
// CHECK-NEXT:   %[[FIRST:.*]] = affine.load %s[]
// CHECK-NEXT:   %[[LAST:.*]] = affine.for {{.*}} iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NOT:      %s[]
// CHECK:        affine.store %[[LAST]], %s[]
func.func @accumulator(%a: memref<?xf32>, %s: memref<f32> {llvm.noalias}, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = affine.load %s[] : memref<f32>
    %z = arith.addf %x, %y : f32
    affine.store %z, %s[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @may_overlap
// CHECK-NOT: iter_args
func.func @may_overlap(%a: memref<?xf32>, %s: memref<f32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = affine.load %s[] : memref<f32>
    %z = arith.addf %x, %y : f32
    affine.store %z, %s[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @next_iteration
// CHECK:      %[[FIRST:.*]] = affine.load %a[
// CHECK-NEXT: affine.for %i = 1 to 9 iter_args(%[[LAST:.*]] = %[[FIRST]])
// CHECK-NEXT:   %y = arith.mulf %[[LAST]], %[[LAST]]
// CHECK-NEXT:   affine.store %y, %a[%i]
// CHECK-NEXT:   affine.yield %y
func.func @next_iteration(%a: memref<9xf32>) {
  affine.for %i = 1 to 9 {
    %x = affine.load %a[%i - 1] : memref<9xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i] : memref<9xf32>
  }
  return
}

// CHECK-LABEL: @only_written
// CHECK:      %[[LAST:.*]] = affine.for
// CHECK-NOT:    affine.store
// CHECK:      }
// CHECK-NEXT: affine.store %[[LAST]], %s[]
func.func @only_written(%s: memref<index>) {
  affine.for %i = 0 to 9 {
    affine.store %i, %s[] : memref<index>
  }
  return
}

// CHECK-LABEL: @two_iterations_back
// CHECK:      affine.for {{.*}} iter_args(%[[NEAR:.*]] = %{{.*}}, %[[FAR:.*]] = %{{.*}})
// CHECK-NEXT:   %z = arith.subf %[[NEAR]], %[[FAR]]
// CHECK-NEXT:   affine.store %z, %a[%i]
// CHECK-NEXT:   affine.yield %z, %[[NEAR]]
func.func @two_iterations_back(%a: memref<9xf32>) {
  affine.for %i = 2 to 9 {
    %x = affine.load %a[%i - 1] : memref<9xf32>
    %y = affine.load %a[%i - 2] : memref<9xf32>
    %z = arith.subf %x, %y : f32
    affine.store %z, %a[%i] : memref<9xf32>
  }
  return
}

// CHECK-LABEL: @read_again_unless_it_may_be_written
// CHECK:      affine.for {{.*}} iter_args(%[[LAST:.*]] =
// CHECK-NEXT:   %y = affine.load %a[%i + 1]
// CHECK-NEXT:   arith.subf %[[LAST]], %y
// CHECK:      affine.for %i = 0 to 8 {
func.func @read_again_unless_it_may_be_written(%a: memref<9xf32>, %b: memref<9xf32> {llvm.noalias}, %c: memref<9xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<9xf32>
    %y = affine.load %a[%i + 1] : memref<9xf32>
    %z = arith.subf %x, %y : f32
    affine.store %z, %b[%i] : memref<9xf32>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<9xf32>
    %y = affine.load %a[%i + 1] : memref<9xf32>
    %z = arith.subf %x, %y : f32
    affine.store %z, %c[%i] : memref<9xf32>
  }
  return
}
