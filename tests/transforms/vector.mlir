// RUN: dfa opt %s --cse --dce | FileCheck %s
// RUN: dfa opt %s -O | mlir-opt | FileCheck %s --check-prefix=ALL

// CHECK-LABEL: @on_tensors
// CHECK-NEXT: %a = vector.transfer_read
// CHECK-NEXT: %w = vector.transfer_write %a, %t
// CHECK-NEXT: return %a, %a, %w
func.func @on_tensors(%t: tensor<?xf32>, %i: index, %x: f32) -> (vector<4xf32>, vector<4xf32>, tensor<?xf32>) {
  %a = vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32>
  %w = vector.transfer_write %a, %t[%i] : vector<4xf32>, tensor<?xf32>
  %unused = vector.transfer_write %a, %w[%i] : vector<4xf32>, tensor<?xf32>
  %b = vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32>
  return %a, %b, %w : vector<4xf32>, vector<4xf32>, tensor<?xf32>
}

// Lanes that are out of bounds are padded, so a read need not give what was written.
// CHECK-LABEL: @on_memrefs
// CHECK-NEXT: %a = vector.transfer_read
// CHECK-NEXT: vector.transfer_write %v, %other
// CHECK-NEXT: %c = vector.transfer_read
// CHECK-NEXT: %d = vector.transfer_read %other
// CHECK-NEXT: return %a, %a, %c, %d
func.func @on_memrefs(%m: memref<?xf32>, %other: memref<?xf32>, %i: index, %x: f32, %v: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %a = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32>
  %b = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32>
  %unused = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  vector.transfer_write %v, %other[%i] : vector<4xf32>, memref<?xf32>
  %c = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32>
  %d = vector.transfer_read %other[%i], %x : memref<?xf32>, vector<4xf32>
  return %a, %b, %c, %d : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @written_in_a_loop
// CHECK: %b = vector.load
// CHECK-NEXT: vector.print %b
func.func @written_in_a_loop(%m: memref<?xf32>, %i: index, %x: f32) -> vector<4xf32> {
  %a = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  affine.for %j = 0 to 4 {
    %b = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
    vector.print %b : vector<4xf32>
    memref.store %x, %m[%j] : memref<?xf32>
  }
  return %a : vector<4xf32>
}

// ALL-LABEL: @mixed_with_scalars
// ALL: memref.store
// ALL: vector.load
// ALL: vector.maskedstore
// ALL: memref.load
func.func @mixed_with_scalars(%x: f32, %k: vector<1xi1>, %v: vector<1xf32>) -> (vector<1xf32>, f32) {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<1xf32>
  memref.store %x, %m[%c0] : memref<1xf32>
  %a = vector.load %m[%c0] : memref<1xf32>, vector<1xf32>
  vector.maskedstore %m[%c0], %k, %v : memref<1xf32>, vector<1xi1>, vector<1xf32>
  %b = memref.load %m[%c0] : memref<1xf32>
  return %a, %b : vector<1xf32>, f32
}

// ALL-LABEL: @through_a_cast
// ALL-COUNT-2: memref.store
// ALL-NEXT: memref.load
func.func @through_a_cast(%x: f32, %v: vector<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<4xf32>
  %whole = vector.type_cast %m : memref<4xf32> to memref<vector<4xf32>>
  memref.store %x, %m[%c1] : memref<4xf32>
  memref.store %v, %whole[] : memref<vector<4xf32>>
  %a = memref.load %m[%c1] : memref<4xf32>
  return %a : f32
}

// CHECK-LABEL: @masked_is_not_unmasked
// CHECK-NEXT: %a = vector.reduction
// CHECK-NEXT: %b = vector.mask %k { vector.reduction
// CHECK-NEXT: %c = vector.mask %l { vector.reduction
// CHECK-NEXT: %d = vector.load
// CHECK-NEXT: %e = vector.transfer_read
// CHECK-NEXT: %f = vector.mask %k { vector.transfer_read
// CHECK-NEXT: vector.mask %k { vector.transfer_write
// CHECK-NEXT: %g = vector.load
// CHECK-NEXT: return %a, %b, %c, %a, %d, %e, %f, %g
func.func @masked_is_not_unmasked(%v: vector<4xf32>, %k: vector<4xi1>, %l: vector<4xi1>, %m: memref<?xf32>, %i: index, %x: f32) -> (f32, f32, f32, f32, vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %a = vector.reduction <add>, %v : vector<4xf32> into f32
  %b = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %c = vector.mask %l { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %unused = vector.mask %l { vector.reduction <mul>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %again = vector.reduction <add>, %v : vector<4xf32> into f32
  %d = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  %e = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32>
  %f = vector.mask %k { vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %g = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  return %a, %b, %c, %again, %d, %e, %f, %g : f32, f32, f32, f32, vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// ALL-LABEL: @constants_stay_outside_a_mask
// ALL: %[[ZERO:.*]] = arith.constant 0 : index
// ALL: vector.mask %{{.*}} { vector.transfer_write %{{.*}}[%[[ZERO]]]
func.func @constants_stay_outside_a_mask(%v: vector<4xf32>, %k: vector<4xi1>, %m: memref<?xf32>) {
  %i = gpu.thread_id x upper_bound 1
  vector.mask %k { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  return
}

// ALL-LABEL: @nothing_is_folded_under_a_mask
// ALL: %[[SUM:.*]] = vector.mask %{{.*}} { vector.reduction
// ALL: vector.mask %{{.*}} { vector.transfer_write
// ALL: return %[[SUM]]
func.func @nothing_is_folded_under_a_mask(%k: vector<4xi1>, %m: memref<?xi32>, %i: index) -> i32 {
  %c3 = arith.constant 3 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %sum = vector.mask %k { vector.reduction <add>, %ones : vector<4xi32> into i32 } : vector<4xi1> -> i32
  %is = arith.cmpi eq, %i, %c3 : index
  scf.if %is {
    vector.mask %k { vector.transfer_write %ones, %m[%i] : vector<4xi32>, memref<?xi32> } : vector<4xi1>
  }
  return %sum : i32
}

// ALL-LABEL: @an_empty_mask_selects
// ALL: %[[PICKED:.*]] = vector.mask
// ALL: return %[[PICKED]]
func.func @an_empty_mask_selects(%v: vector<4xi32>, %k: vector<4xi1>) -> vector<4xi32> {
  %ones = arith.constant dense<1> : vector<4xi32>
  %picked = vector.mask %k, %v { vector.yield %ones : vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %picked : vector<4xi32>
}
