// Forms that compilers rarely produce.
llvm.comdat @group {
  llvm.comdat_selector @any any
}
llvm.mlir.global internal hidden thread_local unnamed_addr constant @one(1 : i32) comdat(@group::@any) : i32
llvm.mlir.global @elsewhere() {addr_space = 3 : i32} : !llvm.struct<"pair", packed (i8, struct<"hidden", opaque>)>
llvm.mlir.global @text("caf\C3\A9")
llvm.mlir.alias weak protected local_unnamed_addr @other {dso_local} : i32 {
  %0 = llvm.mlir.addressof @one : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc external hidden @chosen : !llvm.func<i32 ()>, !llvm.ptr @resolver {dso_local}
llvm.linker_options ["/DEFAULTLIB:", "libcmt"]
llvm.func @resolver() -> !llvm.ptr {
  %0 = llvm.dso_local_equivalent @variadic : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @variadic(i32, ...) -> i32
llvm.func @types(!llvm.target<"a", ptr, i32, 1>, !llvm.x86_amx, !llvm.ppc_fp128, !llvm.array<0 x vector<2x!llvm.ptr<1>>>, !llvm.struct<()>)

llvm.func weak hidden local_unnamed_addr fastcc @control(%p: !llvm.ptr, %i: i32, %b: i1) vscale_range(1, 2) comdat(@group::@any) attributes {personality = @variadic} {
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.zero : !llvm.array<1 x ptr>
  llvm.intr.assume %b ["a"(%i, %p : i32, !llvm.ptr), "b"()] : i1
  %0 = llvm.call fastcc tail %p(%i) vararg(!llvm.func<i32 (i32, ...)>) ["a"()] {note} : !llvm.ptr, (i32 {llvm.noundef}) -> (i32 {llvm.noundef})
  %1 = llvm.call_intrinsic "llvm.foo"(%i) ["a"()] {fastmathFlags = #llvm.fastmath<fast>} : (i32 {llvm.noundef}) -> i32
  %2 = llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = att operand_attrs = [{}] "a", "b" %i : (i32) -> i32
  %3 = llvm.blockaddress <function = @control, tag = <id = 1>> : !llvm.ptr
  %4 = llvm.call @chosen() : () -> i32
  llvm.switch %i : i32, ^cases []
^cases:
  llvm.switch %i : i32, ^label(%i : i32) [-1: ^label(%i : i32), 2: ^try] {branch_weights = array<i32: 1, 2, 3>}
^label(%q: i32):
  llvm.blocktag <id = 1>
  llvm.indirectbr %p : !llvm.ptr, [^label(%i : i32), ^try]
^try:
  %5 = llvm.invoke fastcc @variadic(%i) to ^label(%i : i32) unwind ^pad vararg(!llvm.func<i32 (i32, ...)>) ["a"()] : (i32) -> i32
^pad:
  %6 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %none : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
  llvm.cond_br %b weights([1, 2]), ^try, ^end
^end:
  llvm.indirectbr %p : !llvm.ptr, []
}

llvm.func @scalars(%p: !llvm.ptr, %i: i32, %b: i1, %x: f64) {
  %0 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> !llvm.ptr
  %1 = llvm.alloca inalloca %i x i32 : (i32) -> !llvm.ptr<1>
  %2 = llvm.getelementptr nusw|nuw %p[%i, -1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i32>
  %3 = llvm.add %i, %i overflow<nuw, nsw> : i32
  %4 = llvm.intr.experimental.constrained.fptrunc %x upward strict : f64 to f32
  %5 = llvm.intr.experimental.constrained.fpext %4 maytrap : f32 to f64
  %6 = llvm.intr.expect.with.probability %i, %i, 0.5 : i32
  %7 = llvm.intr.scmp(%i, %i) : (i32, i32) -> i8
  %8 = llvm.intr.frexp(%x) : (f64) -> !llvm.struct<(f64, i32)>
  %9 = llvm.intr.ldexp(%x, %i) : (f64, i32) -> f64
  %10 = llvm.intr.lround(%x) : (f64) -> i64
  %11 = llvm.intr.ptrmask %p, %10 : (!llvm.ptr, i64) -> !llvm.ptr
  %12 = llvm.intr.ssa.copy %x : f64
  %13 = "llvm.intr.annotation"(%i, %p, %p, %i) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  llvm.intr.ubsantrap <{failureKind = 1 : i8}>
  %id = llvm.intr.coro.id %i, %p, %p, %p : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %none = llvm.mlir.none : !llvm.token
  %14 = llvm.intr.coro.size : i64
  %15 = llvm.intr.coro.begin %id, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %16 = llvm.intr.coro.suspend %none, %b : i8
  %17 = llvm.intr.coro.end %p, %b, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.intr.coro.resume %p : !llvm.ptr
  llvm.return
}

llvm.func @vectors(%p: !llvm.ptr, %i: i32, %v: vector<4xf32>, %m: vector<4xi1>, %ps: vector<4x!llvm.ptr>) {
  %0 = llvm.shufflevector %v, %v [0, -1] : vector<4xf32>
  %1 = llvm.intr.masked.load %p, %m {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %2 = llvm.intr.masked.gather %ps, %m, %v {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %3 = llvm.intr.matrix.column.major.load %p, <stride = %i> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i32
  llvm.intr.matrix.column.major.store %v, %p, <stride = %i> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i32
  %4 = llvm.intr.matrix.multiply %v, %v {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %5 = llvm.intr.matrix.transpose %v {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
  %6 = llvm.intr.get.active.lane.mask %i, %i : i32, i32 to vector<4xi1>
  %7 = llvm.intr.stepvector : vector<[4]xi32>
  %8 = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  %9 = llvm.intr.vector.insert %8, %v[0] : vector<2xf32> into vector<4xf32>
  %10 = llvm.intr.vector.reduce.fmax(%v) {fastmathFlags = #llvm.fastmath<nnan, ninf>} : (vector<4xf32>) -> f32
  %11 = "llvm.intr.vector.reduce.fadd"(%10, %v) : (f32, vector<4xf32>) -> f32
  %12 = "llvm.intr.vp.fadd"(%v, %v, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  llvm.return
}
