"""Generators of tensor programs and of weights. Each takes a size, and gives text."""

import random
import struct

LAYER_BYTES = 1 << 20


def transformer(layers, located=False):
    """JAX's export of the gradient of a transformer, whose layers are unrolled."""
    import jax
    import jax.numpy as jnp

    def normed(h):
        return (h - h.mean(-1, keepdims=True)) * jax.lax.rsqrt(h.var(-1, keepdims=True) + 1e-5)

    def loss(weights, h):
        for query, key, value, up, down in weights:
            q, k, v = ((normed(h) @ w).reshape(2, 16, 4, -1) for w in (query, key, value))
            scores = jnp.where(jnp.tri(16, dtype=bool), jnp.einsum("bqhd,bkhd->bhqk", q, k), -1e9)
            h = h + jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(h.shape)
            h = h + jax.nn.gelu(normed(h) @ up) @ down
        return jax.nn.log_softmax(h).mean()

    def floats(*sizes):
        return jax.ShapeDtypeStruct(sizes, jnp.float32)

    widths = [128 + 32 * (layer % 8) for layer in range(layers)]
    weights = [[floats(64, 64)] * 3 + [floats(64, width), floats(width, 64)] for width in widths]
    return jax.jit(jax.grad(loss)).lower(weights, floats(2, 16, 64)).as_text(debug_info=located)


def layered(count, head, body):
    """Functions of 25 layers each. `body(n, width)` takes `%x{n}` to `%x{n + 1}`."""
    texts = []
    for number in range(count):
        width = 8 * (1 + number % 16)
        arguments, type = head(width)
        layers = "".join(body(layer, width) for layer in range(25))
        signature = f"func.func @f{number}({arguments}) -> {type}"
        texts.append(f"  {signature} {{\n{layers}    return %x25 : {type}\n  }}\n")
    return f"module {{\n{''.join(texts)}}}\n"


def linalg(count):
    """Dense layers on tensors: a fill, a product, and a generic op for the bias and activation."""

    def head(width):
        x = f"tensor<4x{width}xf32>"
        return f"%x0: {x}, %w: tensor<{width}x{width}xf32>, %b: tensor<{width}xf32>", x

    def body(n, width):
        x, w, b = f"tensor<4x{width}xf32>", f"tensor<{width}x{width}xf32>", f"tensor<{width}xf32>"
        maps = "indexing_maps = [#all, #last, #all]"
        return f"""\
    %z{n} = arith.constant 0.000000e+00 : f32
    %e{n} = tensor.empty() : {x}
    %f{n} = linalg.fill ins(%z{n} : f32) outs(%e{n} : {x}) -> {x}
    %m{n} = linalg.matmul ins(%x{n}, %w : {x}, {w}) outs(%f{n} : {x}) -> {x}
    %x{n + 1} = linalg.generic {{{maps}, iterator_types = ["parallel", "parallel"]}} \
ins(%m{n}, %b : {x}, {b}) outs(%e{n} : {x}) {{
    ^bb0(%in: f32, %bias: f32, %out: f32):
      %sum = arith.addf %in, %bias : f32
      %active = arith.maximumf %sum, %z{n} : f32
      linalg.yield %active : f32
    }} -> {x}
"""

    maps = "#all = affine_map<(d0, d1) -> (d0, d1)>\n#last = affine_map<(d0, d1) -> (d1)>\n"
    return maps + layered(count, head, body)


def vector(count):
    """Unrolled kernels: transfers, extracts, broadcasts and multiply-adds."""

    def head(width):
        x = f"vector<{width}xf32>"
        return f"%x0: {x}, %m: memref<?x?xf32>, %i: index, %pad: f32", x

    def body(n, width):
        x, m = f"vector<{width}xf32>", "memref<?x?xf32>"
        return f"""\
    %c{n} = arith.constant {n} : index
    %r{n} = vector.transfer_read %m[%i, %c{n}], %pad {{in_bounds = [true]}} : {m}, {x}
    %e{n} = vector.extract %r{n}[{n % 8}] : f32 from {x}
    %b{n} = vector.broadcast %e{n} : f32 to {x}
    %f{n} = vector.fma %r{n}, %b{n}, %x{n} : {x}
    %s{n} = vector.reduction <add>, %f{n} : {x} into f32
    %x{n + 1} = vector.insert %s{n}, %f{n} [{n % 8}] : f32 into {x}
    vector.transfer_write %x{n + 1}, %m[%c{n}, %i] {{in_bounds = [true]}} : {x}, {m}
"""

    return layered(count, head, body)


def _weights(literals, rows):
    type = f"tensor<{rows}x256xf32>"
    lines = ["module {", f"  func.func @main(%x0: {type}) -> {type} {{"]
    for at, literal in enumerate(literals):
        lines.append(f"    %w{at} = arith.constant {literal} : {type}")
        lines.append(f"    %x{at + 1} = arith.addf %x{at}, %w{at} : {type}")
    return "\n".join([*lines, f"    return %x{len(literals)} : {type}", "  }", "}", ""])


def _digits(seed):
    return random.Random(seed).randbytes(LAYER_BYTES // 2).hex().upper()


def hexadecimal(megabytes):
    """Weights as MLIR prints them."""
    return _weights([f'dense<"0x{_digits(at)}">' for at in range(megabytes)], 512)


def stablehlo_weights(megabytes):
    return (
        hexadecimal(megabytes).replace("arith.addf", "stablehlo.add").replace("arith", "stablehlo")
    )


def resources(megabytes):
    """Weights in the file's resource section, as torch-mlir exports them."""
    blobs = ",\n".join(f'      w{at}: "0x04000000{_digits(at)}"' for at in range(megabytes))
    section = f"{{-#\n  dialect_resources: {{\n    builtin: {{\n{blobs}\n    }}\n  }}\n#-}}\n"
    return _weights([f"dense_resource<w{at}>" for at in range(megabytes)], 512) + "\n" + section


def decimal(megabytes):
    """Weights as lists of numbers."""
    choices = random.Random(0)
    numbers = [struct.unpack("f", struct.pack("f", choices.gauss(0, 1)))[0] for _ in range(9999)]
    words = [f"{number:.6e}" for number in numbers]

    def matrix():
        return ", ".join(f"[{', '.join(choices.choices(words, k=256))}]" for _ in range(284))

    return _weights([f"dense<[{matrix()}]>" for _ in range(megabytes)], 284)


MODELS = {
    "stablehlo": (transformer, 200),
    "stablehlo-located": (lambda layers: transformer(layers, True), 200),
    "linalg": (linalg, 500),
    "vector": (vector, 500),
    "stablehlo-weights": (stablehlo_weights, 100),
    "weights-hex": (hexadecimal, 100),
    "weights-resources": (resources, 100),
    "weights-decimal": (decimal, 100),
}
