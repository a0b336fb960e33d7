// CHECKS: leak,use-after-free,double-free
// Tests that agree with earlier ones: before the allocation, in a callee, or an iteration ago.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func internal @take(%pool: !llvm.ptr, %n: i64) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %pool[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %buffer = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %pooled = llvm.icmp "ne" %buffer, %null : !llvm.ptr
  llvm.cond_br %pooled, ^done(%buffer : !llvm.ptr), ^heap
^heap:
  %new = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.br ^done(%new : !llvm.ptr)
^done(%p: !llvm.ptr):
  llvm.return %p : !llvm.ptr
}
llvm.func internal @give_back(%pool: !llvm.ptr, %p: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %pool[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %buffer = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %on_heap = llvm.icmp "eq" %buffer, %null : !llvm.ptr
  llvm.cond_br %on_heap, ^heap, ^done
^heap:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}
llvm.func @pools(%pool: !llvm.ptr, %other: !llvm.ptr, %n: i64) {
  %a = llvm.call @take(%pool, %n) : (!llvm.ptr, i64) -> !llvm.ptr
  %b = llvm.call @take(%pool, %n) : (!llvm.ptr, i64) -> !llvm.ptr  // BUG: leak
  llvm.br ^later
^later:
  llvm.call @give_back(%pool, %a) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @give_back(%other, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
llvm.func @only_from_the_pool(%pool: !llvm.ptr, %n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %pool[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %buffer = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %pooled = llvm.icmp "ne" %buffer, %null : !llvm.ptr
  llvm.cond_br %pooled, ^pool, ^heap
^pool:
  %a = llvm.call @take(%pool, %n) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.return
^heap:
  %b = llvm.call @take(%pool, %n) : (!llvm.ptr, i64) -> !llvm.ptr  // BUG: leak
  llvm.return
}
llvm.func @pool_set_in_between(%pool: !llvm.ptr, %buffer: !llvm.ptr, %n: i64) {
  %a = llvm.call @take(%pool, %n) : (!llvm.ptr, i64) -> !llvm.ptr  // BUG: leak
  %field = llvm.getelementptr %pool[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %buffer, %field : !llvm.ptr, !llvm.ptr
  llvm.call @give_back(%pool, %a) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
func.func @made_in_one_iteration(%none: memref<4xf32>, %n: index) -> (memref<4xf32>, memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %none, %b = %none) -> (memref<4xf32>, memref<4xf32>) {
    %second = arith.cmpi eq, %i, %c1 : index
    %once = scf.if %second -> memref<4xf32> {
      %new = memref.alloc() : memref<4xf32>
      scf.yield %new : memref<4xf32>
    } else {
      scf.yield %a : memref<4xf32>
    }
    %later = arith.cmpi sge, %i, %c1 : index
    %often = scf.if %later -> memref<4xf32> {
      %new = memref.alloc() : memref<4xf32>  // BUG: leak
      scf.yield %new : memref<4xf32>
    } else {
      scf.yield %b : memref<4xf32>
    }
    scf.yield %once, %often : memref<4xf32>, memref<4xf32>
  }
  return %r#0, %r#1 : memref<4xf32>, memref<4xf32>
}
llvm.func @more() -> i1
llvm.func @count_that_never_falls(%start: i32, %n: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.br ^head(%start, %p : i32, !llvm.ptr)
^head(%count: i32, %owned: !llvm.ptr):
  %early = llvm.icmp "slt" %count, %two : i32
  llvm.cond_br %early, ^use, ^late
^use:
  llvm.store %count, %p : i32, !llvm.ptr
  llvm.br ^step(%owned : !llvm.ptr)
^late:
  llvm.call @free(%owned) : (!llvm.ptr) -> ()
  llvm.br ^step(%null : !llvm.ptr)
^step(%kept: !llvm.ptr):
  %grows = llvm.call @more() : () -> i1
  %raised = llvm.add %count, %one overflow<nsw> : i32
  llvm.cond_br %grows, ^latch(%raised : i32), ^latch(%count : i32)
^latch(%next: i32):
  llvm.br ^head(%next, %kept : i32, !llvm.ptr)
}
