!a = !gpu.mma_matrix<16x8xf16, "AOp">
!b = !gpu.mma_matrix<8x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
module attributes {gpu.container_module} {
  gpu.binary @plain [#gpu.object<#nvvm.target, "">]
  gpu.binary @chosen <#gpu.select_object<1>> {my.note} [#gpu.object<#nvvm.target, "a">, #gpu.object<#rocdl.target, bin = "b">]
  gpu.module @empty<#gpu.select_object<0>> [#nvvm.target] attributes {my.note} {
  }
  gpu.module @device {
    gpu.func @twice(%x: f32) -> f32 attributes {sym_visibility = "private"} {
      gpu.return %x : f32
    }
    gpu.func @buffers(%x: f32 {my.note}) workgroup(%a : memref<4xf32, 3> {llvm.align = 16 : i64}, %b : memref<4xf32, #gpu.address_space<workgroup>>) private(%c : memref<f32, #gpu.address_space<private>> {my.note}) kernel attributes {known_block_size = array<i32: 32, 1, 1>, known_cluster_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
    gpu.func @threads(%i: index, %n: i32, %x: f32, %v: vector<4xf32>, %m: memref<32x32xf16>, %r: memref<8x8xvector<4xf32>>, %a: !a, %b: !b, %c: !c) kernel {
      %thread_id_x = gpu.thread_id x
      %1 = gpu.block_id y upper_bound 4
      %2 = gpu.block_dim z
      %3 = gpu.grid_dim x upper_bound 8 {my.note}
      %4 = gpu.cluster_id x
      %5 = gpu.cluster_dim x
      %6 = gpu.cluster_block_id x
      %7 = gpu.cluster_dim_blocks x
      %8 = gpu.global_id x
      %9 = gpu.lane_id
      %10 = gpu.lane_id upper_bound 32
      %11 = gpu.subgroup_id upper_bound 4 : index
      %12 = gpu.subgroup_size : index
      %13 = gpu.num_subgroups : index
      %14 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "plain"
      gpu.printf "%d %f" {my.note}, %i, %x : index, f32
      gpu.barrier
      %15:2 = gpu.shuffle xor %x, %n, %n : f32
      %16:2 = gpu.shuffle idx %v, %n, %n : vector<4xf32>
      %17:2 = gpu.rotate %x, 3, 16 : f32
      %18 = gpu.subgroup_broadcast %v, first_active_lane : vector<4xf32>
      %19 = gpu.subgroup_broadcast %i, specific_lane %n : index
      %20 = gpu.subgroup_reduce add %v : (vector<4xf32>) -> vector<4xf32>
      %21 = gpu.subgroup_reduce xor %n uniform cluster(size = 4) : (i32) -> i32
      %22 = gpu.subgroup_reduce maximumf %x cluster(size = 4, stride = 2) : (f32) -> f32
      %23 = gpu.all_reduce minsi %n uniform {} : (i32) -> i32
      %24 = gpu.all_reduce %x { ^bb0(%p: f32, %q: f32): gpu.yield %p : f32 } : (f32) -> f32
      gpu.warp_execute_on_lane_0(%i)[32] {}
      %25:2 = gpu.warp_execute_on_lane_0(%i)[32] args(%v : vector<4xf32>) -> (vector<4xf32>, f32) { ^bb0(%p: vector<128xf32>): gpu.yield %p, %x : vector<128xf32>, f32 } {my.note}
      %26 = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !a
      gpu.subgroup_mma_store_matrix %c, %r[%i, %i] {leadDimension = 8 : index} : !c, memref<8x8xvector<4xf32>>
      %27 = gpu.subgroup_mma_compute %a, %b, %c {a_transpose, b_transpose} : !a, !b -> !c
      %28 = gpu.subgroup_mma_constant_matrix %x : !c
      %29 = gpu.subgroup_mma_elementwise addf %c, %c : (!c, !c) -> !c
      %30 = gpu.subgroup_mma_extract_thread_local %c[%i] : !c -> f32
      %31 = gpu.subgroup_mma_insert_thread_local %x, %c[%i] : f32, !c -> !c
      gpu.return
    }
  }
  func.func @host(%i: index, %n: i32, %x: f32, %m: memref<?xf32>, %u: memref<*xf32>, %p: !llvm.ptr, %t: !gpu.async.token, %d: !gpu.sparse.dntensor_handle, %s: !gpu.sparse.spmat_handle, %g: !gpu.sparse.spgemmop_handle) {
    gpu.wait
    %0 = gpu.wait async
    gpu.wait [%t, %t] {my.note}
    %1 = gpu.alloc host_shared (%i) : memref<?xf32>
    %2:2 = gpu.alloc async [%t] ()[%i] : memref<4xf32, strided<[1], offset: ?>, 1>
    gpu.dealloc %m : memref<?xf32>
    %3 = gpu.dealloc async [%t] %m : memref<?xf32>
    gpu.memcpy [%t] %m, %m : memref<?xf32>, memref<?xf32> {my.note}
    %4 = gpu.memset async %m, %x : memref<?xf32>, f32
    gpu.host_register %u : memref<*xf32>
    gpu.host_unregister %u : memref<*xf32>
    gpu.set_default_device {my.note} %n
    gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %i, %g1 = %i, %g2 = %i) threads(%t0, %t1, %t2) in (%s0 = %i, %s1 = %i, %s2 = %i) { gpu.terminator }
    %5 = gpu.launch async [%t] clusters(%c0, %c1, %c2) in (%d0 = %i, %d1 = %i, %d2 = %i) blocks(%b0, %b1, %b2) in (%g0 = %i, %g1 = %i, %g2 = %i) threads(%t0, %t1, %t2) in (%s0 = %i, %s1 = %i, %s2 = %i) dynamic_shared_memory_size %n module(@outer) function(@inner) workgroup(%w : memref<4xf32, 3>) private(%y : memref<f32, 5>) { "my.use"(%c0, %d1, %b2, %g0, %t1, %s2, %w, %y) : (index, index, index, index, index, index, memref<4xf32, 3>, memref<f32, 5>) -> () cf.br ^end ^end: gpu.terminator } {my.note}
    gpu.launch_func @device::@buffers blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%x : f32)
    %6 = gpu.launch_func async [%t] @device::@buffers clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n) : i32 dynamic_shared_memory_size %n args(%x : f32) {my.note}
    gpu.launch_func <%p : !llvm.ptr> @plain::@any blocks in (%i, %i, %i) threads in (%i, %i, %i)
    %7 = gpu.create_coo %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %8:2 = gpu.create_coo_aos async [%t] %i, %i, %i, %m, %m : memref<?xf32>, memref<?xf32>
    %9 = gpu.create_csr %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %10 = gpu.create_csc %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %11 = gpu.create_bsr %i, %i, %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %12:2 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %i, %i, %m : memref<?xf32>
    %13 = gpu.create_2to4_spmat {PRUNE_AND_CHECK} %i, %i, %m : memref<?xf32>
    %14:2 = gpu.create_dn_tensor async [%t] %m, %i, %i : index, index into memref<?xf32>
    gpu.set_csr_pointers %s, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %15:4 = gpu.spmat_get_size async [%t] %s
    gpu.destroy_sp_mat %s
    %16 = gpu.destroy_dn_tensor async [%t] %d
    %17 = gpu.spmv_buffer_size %s{TRANSPOSE}, %d, %d into f32
    gpu.spmv %s, %d, %d, %m : memref<?xf32> into f32
    %18:3 = gpu.spmm_buffer_size async [%t] %s, %d{CONJUGATE_TRANSPOSE}, %d : index, index into f32
    %19 = gpu.spmm_buffer_size %s, %d, %d : index into f32
    gpu.spmm %s{TRANSPOSE}, %d, %d, %m, %m : memref<?xf32>, memref<?xf32> into f32
    %20 = gpu.sddmm_buffer_size %d, %d{TRANSPOSE}, %s into f32
    %21 = gpu.sddmm async %d, %d, %s, %m : memref<?xf32> into f32
    %22:2 = gpu.spgemm_create_descr async [%t]
    %23 = gpu.spgemm_work_estimation_or_compute {COMPUTE} %s, %s{TRANSPOSE}, %s, %g, %i, %m : f32 into memref<?xf32>
    gpu.spgemm_copy %s{TRANSPOSE}, %s, %s, %g : f32
    gpu.spgemm_destroy_descr %g
    "my.loop"() {a = #gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>, b = [#gpu.block<x>, #gpu.warpgroup<y>, #gpu.warp<z>, #gpu.thread<linear_dim_0>, #gpu.lane<linear_dim_9>, #gpu.mask<3>], c = #gpu.memory_space<global>} : () -> ()
    return
  }
}
