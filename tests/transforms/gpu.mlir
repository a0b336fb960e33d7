// RUN: dfa opt %s -O | FileCheck %s
// RUN: dfa opt %s -O | mlir-opt

module attributes {gpu.container_module} {
  gpu.module @device {
    // CHECK-LABEL: func.func private @helper(%x: index)
    func.func private @helper(%x: index, %unused: index) {
      gpu.printf "%d", %x : index
      return
    }

    // The host passes each argument, whether or not the kernel uses it.
    // CHECK-LABEL: gpu.func @kernel(%unused: f32, %n: index) workgroup(%w : memref<4xf32, 3>)
    // CHECK-NEXT: func.call @helper(%n)
    gpu.func @kernel(%unused: f32, %n: index) workgroup(%w : memref<4xf32, 3>) kernel attributes {sym_visibility = "private"} {
      func.call @helper(%n, %n) : (index, index) -> ()
      gpu.return
    }

    // CHECK-LABEL: func.func private @lowered(%unused: f32)
    func.func private @lowered(%unused: f32) attributes {gpu.kernel} {
      return
    }

    // CHECK-LABEL: @convergent
    // CHECK: gpu.shuffle
    // CHECK-NEXT: gpu.subgroup_reduce
    // CHECK-NEXT: gpu.subgroup_broadcast
    // CHECK-NEXT: gpu.subgroup_mma_compute
    // CHECK-NEXT: scf.if
    // CHECK-NEXT: gpu.shuffle
    // CHECK-NEXT: gpu.subgroup_reduce
    // CHECK-NEXT: gpu.subgroup_broadcast
    // CHECK-NEXT: gpu.subgroup_mma_compute
    gpu.func @convergent(%c: i1, %x: f32, %n: i32, %a: !gpu.mma_matrix<8x8xf16, "AOp">, %b: !gpu.mma_matrix<8x8xf16, "BOp">, %t: !gpu.mma_matrix<8x8xf16, "COp">) kernel {
      %0:2 = gpu.shuffle xor %x, %n, %n : f32
      %1 = gpu.subgroup_reduce add %x : (f32) -> f32
      %2 = gpu.subgroup_broadcast %x, first_active_lane : f32
      %3 = gpu.subgroup_mma_compute %a, %b, %t : !gpu.mma_matrix<8x8xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf16, "COp">
      scf.if %c {
        %4:2 = gpu.shuffle xor %x, %n, %n : f32
        %5 = gpu.subgroup_reduce add %x : (f32) -> f32
        %6 = gpu.subgroup_broadcast %x, first_active_lane : f32
        %7 = gpu.subgroup_mma_compute %a, %b, %t : !gpu.mma_matrix<8x8xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf16, "COp">
        gpu.printf "%f %f %f", %4#0, %5, %6 : f32, f32, f32
      }
      gpu.return
    }

    // CHECK-LABEL: @from_the_first_lane
    // CHECK-COUNT-2: gpu.warp_execute_on_lane_0
    gpu.func @from_the_first_lane(%c: i1, %lane: index, %x: f32) kernel {
      %0 = gpu.warp_execute_on_lane_0(%lane)[32] -> (f32) {
        gpu.yield %x : f32
      }
      scf.if %c {
        %1 = gpu.warp_execute_on_lane_0(%lane)[32] -> (f32) {
          gpu.yield %x : f32
        }
        gpu.printf "%f %f", %0, %1 : f32, f32
      }
      gpu.return
    }

    // CHECK-LABEL: @barriers
    // CHECK-NEXT: memref.store
    // CHECK-NEXT: gpu.barrier
    // CHECK-NEXT: %a = memref.load
    // CHECK-NEXT: gpu.all_reduce
    // CHECK-NEXT: } : (f32) -> f32
    // CHECK-NEXT: memref.store
    // CHECK-NEXT: gpu.barrier
    // CHECK-NEXT: gpu.printf "%f", %a
    gpu.func @barriers(%x: f32) workgroup(%w : memref<f32, #gpu.address_space<workgroup>>) kernel {
      memref.store %x, %w[] : memref<f32, #gpu.address_space<workgroup>>
      gpu.barrier
      %a = memref.load %w[] : memref<f32, #gpu.address_space<workgroup>>
      %unused = gpu.all_reduce add %x {} : (f32) -> f32
      memref.store %x, %w[] : memref<f32, #gpu.address_space<workgroup>>
      gpu.barrier
      gpu.printf "%f", %a : f32
      gpu.return
    }

    // CHECK-LABEL: @bounds
    // CHECK: %id_is_small = arith.cmpi ult, %id, %c31
    // CHECK: %size_is_small = arith.cmpi ult, %size, %c32
    // CHECK: %is_negative = arith.cmpi slt, %global
    // CHECK: gpu.printf "", %true, %id_is_small, %true, %size_is_small, %is_negative
    gpu.func @bounds() kernel {
      %c0 = arith.constant 0 : index
      %c31 = arith.constant 31 : index
      %c32 = arith.constant 32 : index
      %id = gpu.thread_id x upper_bound 32
      %size = gpu.block_dim x upper_bound 32
      %global = gpu.global_id x
      %id_fits = arith.cmpi ult, %id, %c32 : index
      %id_is_small = arith.cmpi ult, %id, %c31 : index
      %size_is_positive = arith.cmpi ugt, %size, %c0 : index
      %size_is_small = arith.cmpi ult, %size, %c32 : index
      %is_negative = arith.cmpi slt, %global, %c0 : index
      gpu.printf "", %id_fits, %id_is_small, %size_is_positive, %size_is_small, %is_negative : i1, i1, i1, i1, i1
      gpu.return
    }
  }

  // CHECK-LABEL: @by_name
  // CHECK-NEXT: gpu.launch_func @device::@kernel {{.*}} args(%x : f32, %n : index)
  // CHECK-NEXT: gpu.launch_func @device::@lowered
  func.func @by_name(%x: f32, %n: index) {
    gpu.launch_func @device::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32, %n : index)
    gpu.launch_func @device::@lowered blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    return
  }

  // CHECK-LABEL: @ids
  // CHECK-NEXT: %outer = gpu.thread_id x
  // CHECK-NEXT: gpu.launch
  // CHECK-NEXT: %inner = gpu.thread_id x
  // CHECK-NEXT: gpu.warp_execute_on_lane_0
  // CHECK-NEXT: %first = gpu.thread_id x
  // CHECK-NEXT: gpu.printf "", %outer, %inner, %inner, %first
  // CHECK-NOT: gpu.launch
  // CHECK: return
  func.func @ids(%n: index) {
    %outer = gpu.thread_id x
    gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
      %inner = gpu.thread_id x
      %again = gpu.thread_id x
      gpu.warp_execute_on_lane_0(%inner)[32] {
        %first = gpu.thread_id x
        gpu.printf "", %outer, %inner, %again, %first : index, index, index, index
      }
      gpu.terminator
    }
    gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
      %unused = gpu.thread_id x
      gpu.terminator
    }
    return
  }

  // The copy may read the source, and write the target, at any time until the wait.
  // CHECK-LABEL: @asynchronous
  // CHECK: memref.store %x, %source
  // CHECK-NEXT: gpu.memcpy async
  // CHECK-NEXT: %early = memref.load
  // CHECK-NEXT: gpu.wait [
  // CHECK-NEXT: %late = memref.load
  // CHECK-NEXT: gpu.launch async
  // CHECK: %during = memref.load
  // CHECK-NEXT: gpu.memset [
  // CHECK-NEXT: %after = memref.load
  func.func @asynchronous(%x: f32, %n: index) -> (f32, f32, f32, f32) {
    %source = memref.alloc() : memref<f32>
    %target = memref.alloc() : memref<f32>
    %other = memref.alloc() : memref<f32>
    memref.store %x, %source[] : memref<f32>
    %copied = gpu.memcpy async %target, %source : memref<f32>, memref<f32>
    %early = memref.load %target[] : memref<f32>
    gpu.wait [%copied]
    %late = memref.load %target[] : memref<f32>
    %done = gpu.launch async blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
      memref.store %x, %target[] : memref<f32>
      gpu.terminator
    }
    %during = memref.load %target[] : memref<f32>
    gpu.memset [%done] %other, %x : memref<f32>, f32
    %after = memref.load %target[] : memref<f32>
    return %early, %late, %during, %after : f32, f32, f32, f32
  }

  // CHECK-LABEL: @synchronous
  // CHECK-NEXT: %buffer = gpu.alloc
  // CHECK-NEXT: %before = memref.load
  // CHECK-NEXT: gpu.memcpy %buffer, %m
  // CHECK-NEXT: gpu.launch
  // CHECK: %after = memref.load
  // CHECK-NEXT: gpu.dealloc %buffer
  // CHECK-NEXT: return %before, %before, %after
  func.func @synchronous(%m: memref<f32>, %x: f32, %n: index) -> (f32, f32, f32) {
    %buffer = gpu.alloc () : memref<f32>
    %unread = gpu.alloc () : memref<f32>
    gpu.memset %unread, %x : memref<f32>, f32
    %before = memref.load %m[] : memref<f32>
    gpu.memcpy %buffer, %m : memref<f32>, memref<f32>
    %same = memref.load %m[] : memref<f32>
    gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
      %y = memref.load %buffer[] : memref<f32>
      memref.store %y, %m[] : memref<f32>
      gpu.terminator
    }
    %after = memref.load %m[] : memref<f32>
    gpu.dealloc %buffer : memref<f32>
    gpu.dealloc %unread : memref<f32>
    return %before, %same, %after : f32, f32, f32
  }
}
