// Every affine op and option, just as mlir-opt prints it.
#map = affine_map<(d0)[s0] -> (d0, s0)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<() -> (3)>
#map3 = affine_map<(d0) -> (d0 ceildiv 2, 0)>
#map4 = affine_map<()[s0] -> (s0, 9)>
#map5 = affine_map<(d0)[s0] -> (d0 * s0)>
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0)>
#set1 = affine_set<() : (0 == 0)>
module {
  func.func @f(%arg0: index, %arg1: memref<?x?xf32>, %arg2: memref<1xi32>, %arg3: i1, %arg4: f32, %arg5: i32, %arg6: tensor<?xf32>) {
    affine.for %arg7 = max #map(%arg0)[%arg0] to #map1(%arg0) step 2 {
    } {a}
    %0 = affine.for %arg7 = %arg0 to 10 iter_args(%arg8 = %arg4) -> (f32) {
      affine.yield %arg8 : f32
    }
    affine.if #set(%arg0)[%arg0] {
    } else {
    } {a}
    %1 = affine.if #set1() -> f32 {
      affine.yield %arg4 : f32
    } else {
      affine.yield %arg4 : f32
    }
    %2 = affine.parallel (%arg7, %arg8) = (0, max(%arg0, 1)) to (min(%arg0 + 1, 4), %arg0) step (1, 2) reduce ("addf") -> (f32) {
      affine.yield %arg4 : f32
    } {a}
    affine.parallel () = () to () {
    }
    affine.parallel (%arg7) = (0) to (4) {
    }
    %3 = affine.load %arg1[%arg0 floordiv 2 - %arg0, %arg0 mod 3] {a} : memref<?x?xf32>
    affine.prefetch %arg1[%arg0, 0], read, locality<1>, data {a} : memref<?x?xf32>
    affine.dma_start %arg1[%arg0, 0], %arg1[1, symbol(%arg0)], %arg2[0], %arg0, %arg0, %arg0 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
    affine.dma_wait %arg2[0], %arg0 : memref<1xi32>
    %4 = affine.min #map(%arg0)[%arg0] {a}
    %5 = affine.apply #map2() {a}
    %6:2 = affine.delinearize_index %arg0 into (%arg0, 3) : index, index
    %7 = affine.linearize_index disjoint [%arg0, %arg0] by (3) : index
    %8 = affine.linearize_index [%arg0, %arg0] by (3) : index
    affine.store %arg4, %arg1[symbol(%arg0) * 2, -symbol(%arg0) + 1] : memref<?x?xf32>
    %9 = affine.vector_load %arg1[%arg0, 0] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %9, %arg1[%arg0, 4] {a} : memref<?x?xf32>, vector<4xf32>
    affine.dma_start %arg1[%arg0, 0], %arg1[0, %arg0], %arg2[0], %arg0 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
    %10 = affine.max #map3(%arg0)
    affine.for %arg7 = -4 to min #map4()[%arg0] {
      %11 = affine.apply #map5(%arg7)[%arg0]
      %12 = arith.addi %arg0, %arg0 : index
      %dim = memref.dim %arg1, %arg0 : memref<?x?xf32>
      affine.store %arg4, %arg1[%11, symbol(%12) + symbol(%dim)] : memref<?x?xf32>
    }
    return
  }
}
