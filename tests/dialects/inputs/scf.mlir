// Every scf op and option, just as mlir-opt prints it.
module {
  func.func @f(%arg0: index, %arg1: memref<?x?xf32>, %arg2: memref<1xi32>, %arg3: i1, %arg4: f32, %arg5: i32, %arg6: tensor<?xf32>) {
    %0 = scf.execute_region -> i32 no_inline {
      scf.yield %arg5 : i32
    } {a}
    scf.execute_region no_inline {
      scf.yield
    }
    scf.for unsigned %arg7 = %arg5 to %arg5 step %arg5  : i32 {
    } {a}
    %1 = scf.for %arg7 = %arg5 to %arg5 step %arg5 iter_args(%arg8 = %arg4) -> (f32)  : i32 {
      scf.yield %arg8 : f32
    }
    scf.if %arg3 {
    } else {
    } {a}
    %2 = scf.if %arg3 -> (f32) {
      scf.yield %arg4 : f32
    } else {
      scf.yield %arg4 : f32
    }
    %3 = scf.while (%arg7 = %arg4) : (f32) -> f32 {
      scf.condition(%arg3) {a} %arg7 : f32
    } do {
    ^bb0(%arg7: f32):
      scf.yield %arg7 : f32
    } attributes {a}
    scf.while : () -> () {
      scf.condition(%arg3)
    } do {
      scf.yield
    }
    scf.index_switch %arg0 {a} 
    case 1 {
      scf.yield
    }
    case -2 {
      scf.yield
    }
    default {
    }
    %4 = scf.index_switch %arg0 -> f32 
    default {
      scf.yield %arg4 : f32
    }
    scf.forall (%arg7, %arg8) in (%arg0, 4) {
    } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
    %5 = scf.forall (%arg7) = (1) to (%arg0) step (2) shared_outs(%arg8 = %arg6) -> (tensor<?xf32>) {
      scf.forall.in_parallel {
      } {a}
    }
    scf.parallel (%arg7) = (%arg0) to (%arg0) step (%arg0) {
      scf.reduce 
    }
    %6:2 = scf.parallel (%arg7) = (%arg0) to (%arg0) step (%arg0) init (%arg4, %arg4) -> (f32, f32) {
      scf.reduce(%arg4, %arg4 : f32, f32) {
      ^bb0(%arg8: f32, %arg9: f32):
        scf.reduce.return %arg8 : f32
      }, {
      ^bb0(%arg8: f32, %arg9: f32):
        scf.reduce.return %arg8 : f32
      }
    } {a}
    return
  }
}
