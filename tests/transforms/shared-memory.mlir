// RUN: dfa opt %s --split-input-file -O | FileCheck %s
// RUN: dfa opt %s --split-input-file --cse --remove-dead-stores --sroa --mem2reg | FileCheck %s
// Other threads see an object in any space that is not known to be private.

// CHECK-LABEL: @workgroup_array
// CHECK: memref.alloca() : memref<2xi32, #gpu.address_space<workgroup>>
// CHECK: memref.store
// CHECK: gpu.barrier
// CHECK: memref.load
func.func @workgroup_array(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2xi32, #gpu.address_space<workgroup>>
  memref.store %x, %m[%c1] : memref<2xi32, #gpu.address_space<workgroup>>
  "gpu.barrier"() : () -> ()
  %r = memref.load %m[%c1] : memref<2xi32, #gpu.address_space<workgroup>>
  return %r : i32
}

// CHECK-LABEL: @only_written_here
// CHECK: memref.store
// CHECK: gpu.barrier
// CHECK: memref.store
func.func @only_written_here(%x: i32, %y: i32) {
  %m = memref.alloc() : memref<i32, 3>
  memref.store %x, %m[] : memref<i32, 3>
  "gpu.barrier"() : () -> ()
  memref.store %y, %m[] : memref<i32, 3>
  return
}

// CHECK-LABEL: @numbered_space
// CHECK: llvm.store
// CHECK: nvvm.barrier0
// CHECK: llvm.load
// CHECK: llvm.store
llvm.func @numbered_space(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<3>
  llvm.store %x, %p : i32, !llvm.ptr<3>
  "nvvm.barrier0"() : () -> ()
  %r = llvm.load %p : !llvm.ptr<3> -> i32
  llvm.store %one, %p : i32, !llvm.ptr<3>
  llvm.return %r : i32
}

// CHECK-LABEL: @shared_by_iterations
// CHECK: memref.store
// CHECK: gpu.barrier
// CHECK: memref.load
func.func @shared_by_iterations(%n: index, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<index>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %before = memref.load %m[] : memref<index>
    "gpu.barrier"() : () -> ()
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %n, %m[] : memref<index>
    }
    "gpu.barrier"() : () -> ()
    %one = memref.load %m[] : memref<index>
    // CHECK: gpu.barrier
    // CHECK: memref.load
    "gpu.barrier"() : () -> ()
    %two = memref.load %m[] : memref<index>
    %sum = arith.addi %one, %two : index
    memref.store %sum, %out[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: @private_space
// CHECK-NOT: memref.alloca
// CHECK: return %x
func.func @private_space(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32, #gpu.address_space<private>>
  memref.store %x, %m[] : memref<i32, #gpu.address_space<private>>
  "gpu.barrier"() : () -> ()
  %r = memref.load %m[] : memref<i32, #gpu.address_space<private>>
  return %r : i32
}

// -----

// CHECK-LABEL: @space_of_the_stack
// CHECK-NOT: llvm.alloca
// CHECK: llvm.return %x
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  llvm.func @space_of_the_stack(%x: i32) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<5>
    llvm.store %x, %p : i32, !llvm.ptr<5>
    "rocdl.barrier"() : () -> ()
    %r = llvm.load %p : !llvm.ptr<5> -> i32
    llvm.return %r : i32
  }
}

// -----

// CHECK-LABEL: @spaces_of_the_triple
// CHECK-NOT: !llvm.ptr<5>
// CHECK: llvm.alloca {{.*}} -> !llvm.ptr<3>
// CHECK-NOT: !llvm.ptr<5>
module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  llvm.func @spaces_of_the_triple(%x: i32) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<5>
    %shared = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<3>
    llvm.store %x, %own : i32, !llvm.ptr<5>
    llvm.store %x, %shared : i32, !llvm.ptr<3>
    llvm.return
  }
}
