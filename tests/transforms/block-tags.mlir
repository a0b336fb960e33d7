// RUN: dfa opt %s -O | FileCheck %s
// A tag names the start of its block, wherever in the block it stands.
llvm.func @g()

// CHECK-LABEL: @late_tag
// CHECK: llvm.br ^tagged
// CHECK-NEXT: ^
// CHECK-NEXT: llvm.call @g
// CHECK-NEXT: llvm.blocktag
llvm.func @late_tag() -> !llvm.ptr {
  %address = llvm.blockaddress <function = @late_tag, tag = <id = 1>> : !llvm.ptr
  llvm.call @g() : () -> ()
  llvm.br ^tagged
^tagged:
  llvm.call @g() : () -> ()
  llvm.blocktag <id = 1>
  llvm.return %address : !llvm.ptr
}

// CHECK-LABEL: @never_reached
// CHECK: llvm.blocktag
llvm.func @never_reached() -> !llvm.ptr {
  %address = llvm.blockaddress <function = @never_reached, tag = <id = 1>> : !llvm.ptr
  llvm.return %address : !llvm.ptr
^tagged:
  llvm.call @g() : () -> ()
  llvm.blocktag <id = 1>
  llvm.unreachable
}

// CHECK-LABEL: @in_regions
// CHECK-COUNT-2: scf.if
llvm.func @in_regions() {
  %true = arith.constant true
  %false = arith.constant false
  scf.if %true {
    llvm.blocktag <id = 1>
  }
  scf.if %false {
    llvm.blocktag <id = 2>
  }
  llvm.return
}
