"""Generators of the inputs of the `features` section. Each takes a size, and gives text."""

import re

from measure import HERE
from models import layered

PARALLEL = 'iterator_types = ["parallel", "parallel"]'
REDUCING = 'iterator_types = ["parallel", "parallel", "reduction"]'
SCALAR_OPS = ("addf", "mulf", "subf", "maximumf", "divf")


def generic(count):
    """Layers as they are after `--linalg-generalize-named-ops`, so each op has its own region."""

    def head(width):
        x = f"tensor<4x{width}xf32>"
        return f"%x0: {x}, %w: tensor<{width}x{width}xf32>, %b: tensor<{width}xf32>, %z: f32", x

    def body(n, width):
        x, w, b = f"tensor<4x{width}xf32>", f"tensor<{width}x{width}xf32>", f"tensor<{width}xf32>"
        return f"""\
    %e{n} = tensor.empty() : {x}
    %f{n} = linalg.generic {{indexing_maps = [#none, #all], {PARALLEL}}} \
ins(%z : f32) outs(%e{n} : {x}) {{
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    }} -> {x}
    %m{n} = linalg.generic {{indexing_maps = [#ik, #kj, #ij], {REDUCING}}} \
ins(%x{n}, %w : {x}, {w}) outs(%f{n} : {x}) {{
    ^bb0(%in: f32, %weight: f32, %out: f32):
      %p{n} = arith.mulf %in, %weight : f32
      %s{n} = arith.addf %out, %p{n} : f32
      linalg.yield %s{n} : f32
    }} -> {x}
    %x{n + 1} = linalg.generic {{indexing_maps = [#all, #last, #all], {PARALLEL}}} \
ins(%m{n}, %b : {x}, {b}) outs(%e{n} : {x}) {{
    ^bb0(%in: f32, %bias: f32, %out: f32):
      %a{n} = arith.{SCALAR_OPS[n % 5]} %in, %bias : f32
      linalg.yield %a{n} : f32
    }} -> {x}
"""

    maps = {"none": "", "all": "d0, d1", "last": "d1", "ik": "d0, d2", "kj": "d2, d1"}
    maps["ij"] = maps["all"]
    lines = [
        f"#{name} = affine_map<(d0, d1{', d2' * (len(name) == 2)}) -> ({results})>\n"
        for name, results in maps.items()
    ]
    return "".join(lines) + layered(count, head, body)


def gpu(count):
    """Outlined kernels that reduce a tile in shared memory, each with the function that runs it."""
    texts = []
    for n in range(count):
        size = 32 << n % 5
        data, tile = f"memref<{size * (1 + n % 7)}xf32>", f"memref<{size}xf32, 3>"
        texts.append(f"""\
  func.func @run{n}(%in: {data}, %out: {data}) {{
    %one = arith.constant 1 : index
    %blocks = arith.constant {1 + n % 7} : index
    %threads = arith.constant {size} : index
    gpu.launch_func @module{n}::@kernel{n} blocks in (%blocks, %one, %one) \
threads in (%threads, %one, %one) args(%in : {data}, %out : {data})
    return
  }}
  gpu.module @module{n} {{
    gpu.func @kernel{n}(%in: {data}, %out: {data}) workgroup(%tile : {tile}) kernel {{
      %thread = gpu.thread_id x
      %block = gpu.block_id x
      %width = gpu.block_dim x
      %start = arith.muli %block, %width : index
      %at = arith.addi %start, %thread : index
      %x = memref.load %in[%at] : {data}
      memref.store %x, %tile[%thread] : {tile}
      gpu.barrier
      %lane = arith.constant {1 + n % 16} : i32
      %warp = arith.constant 32 : i32
      %other, %valid = gpu.shuffle xor %x, %lane, %warp : f32
      %y = arith.{SCALAR_OPS[n % 5]} %x, %other : f32
      %sum = gpu.all_reduce add %y uniform {{
      }} : (f32) -> f32
      %zero = arith.constant 0 : index
      %first = arith.cmpi eq, %thread, %zero : index
      scf.if %first {{
        memref.store %sum, %out[%block] : {data}
      }}
      gpu.return
    }}
  }}
""")
    return f"module attributes {{gpu.container_module}} {{\n{''.join(texts)}}}\n"


def triton(count):
    """Kernels that load a masked block, combine it with its maximum, and store it."""
    texts = []
    for n in range(count):
        size = 64 << n % 6
        floats, ints = f"tensor<{size}xf32>", f"tensor<{size}xi32>"
        pointers = f"tensor<{size}x!tt.ptr<f32>>"
        texts.append(f"""\
  tt.func public @kernel{n}(%data: !tt.ptr<f32> {{tt.divisibility = 16 : i32}}, %n: i32) {{
    %size = arith.constant {size} : i32
    %id = tt.get_program_id x : i32
    %start = arith.muli %id, %size : i32
    %range = tt.make_range {{end = {size} : i32, start = 0 : i32}} : {ints}
    %starts = tt.splat %start : i32 -> {ints}
    %at = arith.addi %starts, %range : {ints}
    %ends = tt.splat %n : i32 -> {ints}
    %mask = arith.cmpi slt, %at, %ends : {ints}
    %bases = tt.splat %data : !tt.ptr<f32> -> {pointers}
    %cells = tt.addptr %bases, %at : {pointers}, {ints}
    %x = tt.load %cells, %mask : {pointers}
    %most = "tt.reduce"(%x) <{{axis = 0 : i32}}> ({{
    ^bb0(%a: f32, %b: f32):
      %c = arith.maxnumf %a, %b : f32
      tt.reduce.return %c : f32
    }}) : ({floats}) -> f32
    %all = tt.splat %most : f32 -> {floats}
    %y = arith.{SCALAR_OPS[n % 5]} %x, %all : {floats}
    tt.store %cells, %y, %mask : {pointers}
    tt.return
  }}
""")
    return f"module {{\n{''.join(texts)}}}\n"


def tosa(count):
    """Elementwise layers in a dialect that dfa knows only from its TableGen files."""

    def head(width):
        x = f"tensor<4x{width}xf32>"
        return f"%x0: {x}, %b: {x}", x

    def body(n, width):
        x, row = f"tensor<4x{width}xf32>", "tensor<4x1xf32>"
        return f"""\
    %a{n} = tosa.add %x{n}, %b : ({x}, {x}) -> {x}
    %e{n} = tosa.exp %a{n} : ({x}) -> {x}
    %s{n} = tosa.reduce_sum %e{n} {{axis = 1 : i32}} : ({x}) -> {row}
    %x{n + 1} = tosa.sub %e{n}, %s{n} : ({x}, {row}) -> {x}
"""

    return layered(count, head, body)


def network(width):
    """A `@main` that runs eight dense layers of this width, and returns one element."""
    x = f"tensor<{width}x{width}xf32>"
    layers = "".join(
        f"""\
  %m{n} = linalg.matmul ins(%x{n}, %x0 : {x}, {x}) outs(%zeros : {x}) -> {x}
  %x{n + 1} = linalg.generic {{indexing_maps = [#all, #all], {PARALLEL}}} \
ins(%m{n} : {x}) outs(%empty : {x}) {{
  ^bb0(%in: f32, %out: f32):
    %scaled = arith.mulf %in, %scale : f32
    %active = arith.maximumf %scaled, %zero : f32
    linalg.yield %active : f32
  }} -> {x}
"""
        for n in range(8)
    )
    return f"""#all = affine_map<(d0, d1) -> (d0, d1)>
func.func @main() -> f32 {{
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant {1 / width**2:e} : f32
  %first = arith.constant 0 : index
  %empty = tensor.empty() : {x}
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : {x}) -> {x}
  %x0 = linalg.generic {{indexing_maps = [#all], {PARALLEL}}} outs(%empty : {x}) {{
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %mixed = arith.xori %i, %j : index
    %number = arith.index_cast %mixed : index to i32
    %real = arith.sitofp %number : i32 to f32
    linalg.yield %real : f32
  }} -> {x}
{layers}  %result = tensor.extract %x8[%first, %first] : {x}
  return %result : f32
}}
"""


def kernels(count):
    """The affine kernels of kernels.mlir in turn. Their arrays are `noalias`, as MLIR assumes."""
    texts = re.findall(r"(?ms)^func.func.*?^}\n", (HERE / "kernels.mlir").read_text())
    texts = [
        re.sub(r"(%\w+: memref<.*?>)", r"\1 {llvm.noalias}", text)
        for text in texts
        if "affine.for" in text
    ]
    return "".join(texts[n % len(texts)].replace("@", f"@n{n}_", 1) for n in range(count))


def escaped_string(kilobytes):
    """Binary data in a global, as `clang` writes an embedded file."""
    text = "".join(f"\\{n % 32:02X}" if n % 3 else chr(97 + n % 26) for n in range(429))
    return f'llvm.mlir.global constant @data("{text * kilobytes}")\n'


WORKLOADS = {
    "generic": (generic, 200),
    "gpu": (gpu, 2000),
    "tt": (triton, 2000),
    "tosa": (tosa, 500),
    "network": (network, 256),
    "kernels": (kernels, 300),
    "escaped-string": (escaped_string, 5000),
}
