#transposed = affine_map<(d0, d1) -> (d1, d0)>
#spread = affine_map<(d0, d1) -> (0, d0)>
#point = affine_map<() -> (0)>
#row = affine_map<(d0) -> (d0)>
#total = affine_map<(d0) -> ()>
#left = affine_map<(d0, d1, d2) -> (d0, d2)>
#right = affine_map<(d0, d1, d2) -> (d2, d1)>
#result = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @f(%i: index, %x: f32, %n: i32, %z: vector<f32>, %o: vector<1xf32>, %v: vector<4xf32>, %w: vector<2x4xf32>, %u: vector<4x2xf32>, %q: vector<2x2xf32>, %s: vector<[4]xf32>, %ws: vector<2x[4]xf32>, %iv: vector<4xi32>, %k: vector<4xi1>, %kw: vector<2x4xi1>, %ku: vector<4x2xi1>, %kc: vector<2x2x4xi1>, %ko: vector<1xi1>, %k2: vector<2xi1>, %m: memref<?x?xf32>, %m0: memref<f32>, %mv: memref<8xvector<4xf32>>, %ms: memref<2x4xf32>, %t: tensor<?x?xf32>) {
    %vscale = vector.vscale
    %0 = vector.step : vector<[4]xindex>
    %1 = vector.broadcast %x : f32 to vector<2x4xf32>
    %2 = vector.broadcast %o {my.note} : vector<1xf32> to vector<2x[4]xf32>
    %3 = vector.shape_cast %w : vector<2x4xf32> to vector<8xf32>
    %4 = vector.shape_cast %ws : vector<2x[4]xf32> to vector<[8]xf32>
    %5 = vector.bitcast %w : vector<2x4xf32> to vector<2x8xi16>
    %6 = vector.bitcast %z : vector<f32> to vector<i32>
    %7 = vector.transpose %w, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %8 = vector.transpose %z, [] : vector<f32> to vector<f32>
    %9 = vector.extract %w[1] : vector<4xf32> from vector<2x4xf32>
    %10 = vector.extract %w[%i, -1] : f32 from vector<2x4xf32>
    %11 = vector.extract %z[] : f32 from vector<f32>
    %12 = vector.insert %v, %w [1] : vector<4xf32> into vector<2x4xf32>
    %13 = vector.insert %x, %w [0, %i] : f32 into vector<2x4xf32>
    %14 = vector.insert %x, %z [] : f32 into vector<f32>
    %15 = vector.from_elements %x, %x : vector<1x2xf32>
    %16:4 = vector.to_elements %q : vector<2x2xf32>
    %17 = vector.shuffle %v, %o [4, -1, 0] : vector<4xf32>, vector<1xf32>
    %18 = vector.shuffle %z, %z [0, 1] : vector<f32>, vector<f32>
    %19 = vector.shuffle %w, %w [3] : vector<2x4xf32>, vector<2x4xf32>
    %20 = vector.interleave %ws, %ws : vector<2x[4]xf32> -> vector<2x[8]xf32>
    %21 = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
    %22:2 = vector.deinterleave %w : vector<2x4xf32> -> vector<2x2xf32>
    %23 = vector.extract_strided_slice %w {offsets = [0, 2], sizes = [2, 2], strides = [1, 1]} : vector<2x4xf32> to vector<2x2xf32>
    %24 = vector.extract_strided_slice %ws {offsets = [1], sizes = [1], strides = [1]} : vector<2x[4]xf32> to vector<1x[4]xf32>
    %25 = vector.insert_strided_slice %o, %w {offsets = [1, 3], strides = [1]} : vector<1xf32> into vector<2x4xf32>
    %26 = vector.insert_strided_slice %s, %ws {offsets = [1, 0], strides = [1]} : vector<[4]xf32> into vector<2x[4]xf32>
    %27 = vector.scalable.extract %s[4] : vector<4xf32> from vector<[4]xf32>
    %28 = vector.scalable.insert %v, %s[0] : vector<4xf32> into vector<[4]xf32>
    %29 = vector.fma %v, %v, %v : vector<4xf32>
    %30 = vector.reduction <add>, %v : vector<4xf32> into f32
    %31 = vector.reduction <maxnumf>, %z, %x fastmath<nnan> : vector<f32> into f32
    %32 = vector.reduction <xor>, %iv, %n : vector<4xi32> into i32
    %33 = vector.multi_reduction <mul>, %w, %v [0] : vector<2x4xf32> to vector<4xf32>
    %34 = vector.multi_reduction <add>, %w, %x {my.note} [0, 1] : vector<2x4xf32> to f32
    %35:2 = vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
    %36 = vector.outerproduct %v, %s : vector<4xf32>, vector<[4]xf32>
    %37 = vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32
    %38 = vector.contract {indexing_maps = [#row, #row, #total], iterator_types = ["reduction"], kind = #vector.kind<maxnumf>} %v, %v, %x {my.note} : vector<4xf32>, vector<4xf32> into f32
    %39 = vector.contract {indexing_maps = [#left, #right, #result], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %w, %u, %q : vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32>
    %40 = vector.load %m[%i, %i] {alignment = 4 : i64, nontemporal = true} : memref<?x?xf32>, vector<2x4xf32>
    %41 = vector.load %mv[%i] : memref<8xvector<4xf32>>, vector<4xf32>
    %42 = vector.load %m0[] : memref<f32>, vector<f32>
    vector.store %v, %m[%i, %i] {nontemporal = true} : memref<?x?xf32>, vector<4xf32>
    vector.store %v, %mv[%i] : memref<8xvector<4xf32>>, vector<4xf32>
    %43 = vector.maskedload %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %m[%i, %i], %kw, %w {alignment = 8 : i64} : memref<?x?xf32>, vector<2x4xi1>, vector<2x4xf32>
    %44 = vector.expandload %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    %45 = vector.gather %m[%i, %i] [%iv], %k, %v : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %46 = vector.gather %t[%i, %i] [%iv], %k, %v : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %m[%i, %i] [%iv], %k, %v : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %47 = vector.scatter %t[%i, %i] [%iv], %k, %v : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?x?xf32>
    %48 = vector.type_cast %ms : memref<2x4xf32> to memref<2xvector<4xf32>>
    %49 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<4xf32>
    %50 = vector.transfer_read %t[%i, %i], %x, %ku {in_bounds = [true, false], permutation_map = #transposed} : tensor<?x?xf32>, vector<2x4xf32>
    %51 = vector.transfer_read %m[%i, %i], %x, %k {in_bounds = [true, true], permutation_map = #spread} : memref<?x?xf32>, vector<2x4xf32>
    %52 = vector.transfer_read %mv[%i], %v : memref<8xvector<4xf32>>, vector<2x4xf32>
    %53 = vector.transfer_read %m0[], %x {permutation_map = #point} : memref<f32>, vector<1xf32>
    %54 = vector.transfer_read %m0[], %x, %ko : memref<f32>, vector<f32>
    vector.transfer_write %w, %m[%i, %i], %kw : vector<2x4xf32>, memref<?x?xf32>
    %55 = vector.transfer_write %w, %t[%i, %i] {permutation_map = #transposed} : vector<2x4xf32>, tensor<?x?xf32>
    vector.transfer_write %z, %m0[] : vector<f32>, memref<f32>
    %56 = vector.create_mask %i, %i : vector<2x[4]xi1>
    %57 = vector.create_mask %i : vector<i1>
    %58 = vector.constant_mask [1, 4] : vector<2x[4]xi1>
    %59 = vector.constant_mask [1] : vector<i1>
    %60 = vector.mask %k, %v { vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<4xf32> } {my.note} : vector<4xi1> -> vector<4xf32>
    vector.mask %k { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
    %61 = vector.mask %k { vector.transfer_write %v, %t[%i, %i] : vector<4xf32>, tensor<?x?xf32> } : vector<4xi1> -> tensor<?x?xf32>
    %62 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %63 = vector.mask %kw { vector.multi_reduction <add>, %w, %v [0] : vector<2x4xf32> to vector<4xf32> } : vector<2x4xi1> -> vector<4xf32>
    %64 = vector.mask %k { vector.outerproduct %v, %x : vector<4xf32>, f32 } : vector<4xi1> -> vector<4xf32>
    %65 = vector.mask %kc { vector.contract {indexing_maps = [#left, #right, #result], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %w, %u, %q : vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32> } : vector<2x2x4xi1> -> vector<2x2xf32>
    %66 = vector.mask %k { vector.gather %t[%i, %i] [%iv], %k, %v : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    %67 = vector.mask %k, %v { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    %68 = vector.mask %k { vector.yield %x : f32 } : vector<4xi1> -> f32
    vector.mask %k2 { vector.yield } : vector<2xi1>
    vector.print %v : vector<4xf32>
    vector.print %i : index punctuation <comma>
    vector.print str "done\0A"
    vector.print punctuation <open>
    %69 = vector.vscale {my.note}
    return
  }
}
