// CHECKS: use-after-free,double-free,leak,out-of-bounds
// Correct C: a buffer that starts as null, and a loop whose stride the caller gives.
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @grow(%given: !llvm.ptr, %fresh: i1, %n: i64) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.cond_br %fresh, ^grow(%null : !llvm.ptr), ^grow(%given : !llvm.ptr)
^grow(%old: !llvm.ptr):
  %new = llvm.call @realloc(%old, %n) : (!llvm.ptr, i64) -> !llvm.ptr
  %ok = llvm.icmp "ne" %new, %null : !llvm.ptr
  llvm.cond_br %ok, ^done, ^failed
^failed:
  llvm.call @free(%old) : (!llvm.ptr) -> ()
  llvm.return %null : !llvm.ptr
^done:
  llvm.return %new : !llvm.ptr
}
llvm.func internal @rows(%a: !llvm.ptr, %stride: i64, %x: i8) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %n = llvm.mul %stride, %eight overflow<nsw> : i64
  llvm.br ^head(%zero : i64)
^head(%row: i64):
  %more = llvm.icmp "slt" %row, %n : i64
  llvm.cond_br %more, ^body, ^done
^body:
  %start = llvm.getelementptr %a[%row] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %last = llvm.getelementptr %start[7] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %last : i8, !llvm.ptr
  %next = llvm.add %row, %stride overflow<nsw> : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}
llvm.func @block(%x: i8) {
  %eight = llvm.mlir.constant(8 : i64) : i64
  %size = llvm.mlir.constant(64 : i64) : i64
  %a = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.call @rows(%a, %eight, %x) : (!llvm.ptr, i64, i8) -> ()
  llvm.return
}
