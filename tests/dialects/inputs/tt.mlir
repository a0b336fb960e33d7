// Every op of tt, as Triton 3.9 prints it.
module {
  tt.func private @helper(%p: !tt.ptr<f32, "constant">) -> f32 attributes {noinline = true} {
    %0 = tt.load %p {isVolatile = true} : !tt.ptr<f32, "constant">
    tt.return %0 : f32
  }
  tt.func public @values(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %k: !tt.ptr<f32, "constant">, %x: f32, %one: tensor<1xf32>) {
    %0 = tt.get_program_id x : i32
    %1 = tt.get_num_programs z : i32
    %2 = tt.ptr_to_int %p : !tt.ptr<f32> -> i64
    %3 = tt.int_to_ptr %2 : i64 -> !tt.ptr<i8>
    %4 = tt.bitcast %3 : !tt.ptr<i8> -> !tt.ptr<i32>
    %5 = tt.fp_to_fp %x, rounding = rtz : f32 -> f16
    %6 = tt.clampf %x, %x, %x, propagateNan = all : f32
    %7 = tt.precise_sqrt %x : f32
    %8 = tt.precise_divf %x, %x : f32
    %9 = tt.approx_divf %x, %x : f32
    %10 = tt.mulhiui %0, %1 : i32
    %11 = tt.make_range {end = 36 : i32, start = 4 : i32} : tensor<32xi32>
    %12 = tt.splat %x : f32 -> tensor<32xf32>
    %13 = tt.unsplat %one : tensor<1xf32>
    %14 = tt.expand_dims %12 {axis = 1 : i32} : tensor<32xf32> -> tensor<32x1xf32>
    %15 = tt.broadcast %14 : tensor<32x1xf32> -> tensor<32x2xf32>
    %16 = tt.trans %15 {order = array<i32: 1, 0>} : tensor<32x2xf32> -> tensor<2x32xf32>
    %17 = tt.reshape %16 allow_reorder efficient_layout : tensor<2x32xf32> -> tensor<64xf32>
    %18 = tt.cat %12, %12 : tensor<32xf32> -> tensor<64xf32>
    %19 = tt.join %12, %12 : tensor<32xf32> -> tensor<32x2xf32>
    %left, %right = tt.split %19 : tensor<32x2xf32> -> tensor<32xf32>
    %20 = tt.gather %18[%11] {axis = 0 : i32} : (tensor<64xf32>, tensor<32xi32>) -> tensor<32xf32>
    %21 = tt.histogram %11 : tensor<32xi32> -> tensor<4xi32>
    %22 = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "tanhf"} : (f32) -> f32
    %23:2 = tt.elementwise_inline_asm "nop" {constraints = "=r,=r,r", packed_element = 1 : i32, pure = false} %0 : i32 -> i32, i32
    %24 = tt.call @helper(%k) : (!tt.ptr<f32, "constant">) -> f32
    tt.print "x: " {hex = false, isSigned = array<i32: 0>} : %x : f32
    tt.print "here" {hex = false, isSigned = array<i32>}
    tt.return
  }
  tt.func public @products(%a: tensor<32x32xf32>, %b: tensor<32x32xf8E5M2>, %s: tensor<32x1xi8>) {
    %0 = tt.dot %a, %a, %a : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    %1 = tt.dot %a, %a, %0, inputPrecision = tf32 {maxNumImpreciseAcc = 8 : i32} : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    %2 = tt.dot_scaled %b, %b scale %s, %a lhs = e5m2 rhs = e5m2 {fastMath = false} : tensor<32x32xf8E5M2> * tensor<32x32xf8E5M2>, tensor<32x1xi8> -> tensor<32x32xf32>
    tt.return
  }
  tt.func public @regions(%a: tensor<4x8xf32>) {
    %0 = "tt.reduce"(%a) <{axis = 1 : i32}> ({
    ^bb0(%x: f32, %y: f32):
      %sum = arith.addf %x, %y : f32
      tt.reduce.return %sum : f32
    }) : (tensor<4x8xf32>) -> tensor<4xf32>
    %1 = "tt.scan"(%0) <{axis = 0 : i32, reverse = true}> ({
    ^bb0(%x: f32, %y: f32):
      tt.scan.return %y : f32
    }) : (tensor<4xf32>) -> tensor<4xf32>
    %2 = "tt.map_elementwise"(%1) <{pack = 2 : i32}> ({
    ^bb0(%x: f32, %y: f32):
      cf.br ^bb1
    ^bb1:
      tt.map_elementwise.return %y, %x : f32, f32
    }) : (tensor<4xf32>) -> tensor<4xf32>
    tt.print "" {hex = true, isSigned = array<i32: 0>} : %2 : tensor<4xf32>
    tt.return
  }
  tt.func public @memory(%p: !tt.ptr<i32>, %ps: tensor<8x!tt.ptr<i32>>, %v: tensor<8xi32>, %m: tensor<8xi1>, %n: i32, %t: i64) {
    %0 = tt.addptr %ps, %v : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
    %1 = tt.load %0, %m, %v {cachePolicy = #tt.cache_policy<cache_modifier = cg, eviction_policy = evict_last>} : tensor<8x!tt.ptr<i32>>
    tt.store %0, %1, %m {ignore_cta} : tensor<8x!tt.ptr<i32>>
    %2 = tt.atomic_load acquire, gpu, %p : (!tt.ptr<i32>) -> i32
    tt.atomic_store release, sys, %ps, %v, %m : tensor<8x!tt.ptr<i32>>
    %3 = tt.atomic_poll acquire, cta, %p, %n timeout %t : !tt.ptr<i32>, i32 -> i1
    %4 = tt.atomic_rmw exch, relaxed, gpu, %ps, %v, %m : (tensor<8x!tt.ptr<i32>>, tensor<8xi32>, tensor<8xi1>) -> tensor<8xi32>
    %5 = tt.atomic_cas acq_rel, gpu, %p, %n, %n : (!tt.ptr<i32>, i32, i32) -> i32
    tt.assert %m, "in bounds" : tensor<8xi1>
    tt.grid_dependency_wait
    tt.grid_dependency_launch_dependents
    ttg.barrier all
    ttg.barrier local|global_write
    %6 = tt.make_tensor_descriptor %p, [%n, %n], [%t, %t] {padding = 2 : i32} : <i32>, <1x8xsi32>
    %7 = tt.descriptor_load %6[%n, %n] : !tt.tensordesc<1x8xsi32> -> tensor<1x8xi32>
    tt.descriptor_store %6[%n, %n], %7 : !tt.tensordesc<1x8xsi32>, tensor<1x8xi32>
    tt.descriptor_reduce add, %6[%n, %n], %7 : !tt.tensordesc<1x8xsi32>, tensor<1x8xi32>
    %8 = tt.descriptor_gather %6[%v, %n] : (!tt.tensordesc<1x8xsi32>, tensor<8xi32>, i32) -> tensor<8x8xi32>
    tt.descriptor_scatter %6[%v, %n], %8 : !tt.tensordesc<1x8xsi32>, tensor<8xi32>, i32, tensor<8x8xi32>
    tt.return
  }
}
