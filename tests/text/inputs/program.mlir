#map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
#here = loc("program.c":1:1)
module {
  llvm.mlir.global internal @counter(0 : i32) {addr_space = 0 : i32} : i32
  llvm.func @bump(%step: i32 {llvm.noundef}) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x !llvm.struct<(i32, ptr)> {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %field = llvm.getelementptr inbounds %slot[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, ptr)>
    %global = llvm.mlir.addressof @counter : !llvm.ptr
    llvm.store %step, %field : i32, !llvm.ptr
    llvm.store %one, %global : i32, !llvm.ptr
    %a = llvm.load %field : !llvm.ptr -> i32
    %b = llvm.load %global : !llvm.ptr -> i32
    %c = llvm.load volatile %global : !llvm.ptr -> i32
    %less = llvm.icmp "slt" %a, %b : i32
    llvm.cond_br %less, ^again, ^done(%c : i32)
  ^again:
    %sum = llvm.call @bump(%a) : (i32) -> i32
    llvm.switch %sum : i32, ^again [
      1: ^done(%a : i32)
    ]
  ^done(%result: i32):
    llvm.return %result : i32
  }
  func.func @loops(%n: index, %m: memref<?xf32>, %p: i1) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.000000e+00 : f32
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> (f32) {
      %x = memref.load %m[%i] : memref<?xf32>
      %y = memref.load %m[%c0] : memref<?xf32>
      %z = scf.if %p -> (f32) {
        %s = arith.addf %x, %y fastmath<fast> : f32
        scf.yield %s : f32
      } else {
        %s = math.sqrt %acc : f32
        scf.yield %s : f32
      }
      scf.yield %z : f32
    }
    affine.for %j = 0 to %n {
      %k = affine.apply #map(%j)[%n]
      %u = affine.load %m[%j + %k] : memref<?xf32>
      %v = affine.load %m[%j + %j] : memref<?xf32>
      %w = affine.load %m[%k + %j] : memref<?xf32>
      affine.store %u, %m[%j + symbol(%n)] : memref<?xf32>
    }
    return %total : f32
  }
  func.func @blocks(%a: i32 loc(#here), %p: i1) {
    cf.br ^define loc(#loc1)
  ^use:
    %0 = arith.addi %a, %a : i32 loc(#loc1)
    %1 = arith.addi %late, %0 : i32 loc(#loc2)
    %2 = arith.addi %pair#1, %pair#0 : i32 loc(#loc1)
    "my.note"(%2) {text = "%a ^use #loc1"} : (i32) -> ()
    "my.note"(%1) {text = "%b ^end #loc2"} : (i32) -> ()
    cf.cond_br %p, ^end, ^use
  ^define:
    %late = arith.addi %a, %a : i32 loc(#loc2)
    %pair:2 = "my.pair"() : () -> (i32, i32)
    %other:2 = "my.pair"() : () -> (i32, i32)
    %low, %high = arith.mului_extended %a, %other#1 : i32
    cf.cond_br %p, ^use, ^end
  ^end:
    return
  }
  func.func @endings(%a: i32) -> i32 {
    %0 = arith.constant 1
    %1 = arith.constant 1
    %2 = arith.constant 1 : i32
    %3 = arith.constant 1 : i32 loc("named")
    %4 = call @endings(%2) : (i32) -> i32
    return %4 : i32
  }
}
#loc1 = loc("program.c":2:3)
#loc2 = loc(callsite(#loc1 at #here))
