"""jaxlib as the reference for StableHLO. It runs as a process, since JAX starts threads.

`hlo_peer.py read` turns a JSON list of texts into the generic form of each, or "" if it is refused.
`hlo_peer.py export` gives the texts of JAX programs. `hlo_peer.py run` compiles and runs texts.
"""

import json
import os
import sys

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"
os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend import backend
from jax.interpreters import mlir
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxlib.mlir import ir


def read(texts):
    context = mlir.make_ir_context()
    context.allow_unregistered_dialects = True

    def generic(text):
        try:
            return ir.Module.parse(text, context).operation.get_asm(print_generic_op_form=True)
        except ir.MLIRError:
            return ""

    return [generic(text) for text in texts]


def run(texts):
    """What the function `main`, which takes nothing, returns."""
    client = backend.get_backend()
    programs = [client.compile_and_load(text, client.devices()[:1]) for text in texts]
    return [[np.asarray(each).tolist() for each in program.execute([])] for program in programs]


def transformer(weights, table, tokens, flag):
    def layer(h, w):
        q, k, v = (h @ w[at] for at in range(3))
        scores = jnp.where(jnp.tri(8, dtype=bool), jnp.einsum("bqd,bkd->bqk", q, k), -1e9)
        h = h + jax.nn.softmax(scores) @ v
        h = lax.cond(flag > 0, lambda h: jax.nn.gelu(h @ w[3]), lambda h: h, h)
        return h * lax.rsqrt(h.var(-1, keepdims=True) + 1e-5), None

    return jax.nn.log_softmax(lax.scan(layer, table[tokens], weights)[0] @ table.T).mean()


def pooled(x, kernel):
    features = lax.conv_general_dilated(x, kernel, (2, 1), "SAME", rhs_dilation=(1, 2))
    return lax.reduce_window(features, -jnp.inf, lax.max, (1, 1, 2, 2), (1,) * 4, "VALID").sum()


def assorted(x, i):
    jax.debug.print("{}", i, ordered=True)
    ordered = jnp.argsort(x), lax.top_k(x, 2), jnp.argmax(x, 1), jnp.cumsum(x, 1)
    indexed = x[i], x.at[i].add(1), jax.vmap(lambda row, at: row[at])(x, i), x[::2, ::-1]
    numeric = jnp.fft.rfft2(x), jnp.linalg.cholesky(x), lax.erf_inv(x), np.arange(200) > 7
    return ordered, indexed, numeric, jax.random.normal(jax.random.key(i[0]), (3,))


def dynamic(x):
    return x.reshape(-1), jnp.arange(x.shape[0]), x[1:], jnp.pad(x, 1), x.sum(0) + x


def export(_):
    def floats(*sizes):
        return jax.ShapeDtypeStruct(sizes, jnp.float32)

    def ints(*sizes):
        return jax.ShapeDtypeStruct(sizes, jnp.int32)

    mesh, split = Mesh(np.array(jax.devices()), ("x",)), PartitionSpec("x")

    def sharded(x):
        x = lax.with_sharding_constraint(x, NamedSharding(mesh, split))
        add = jax.shard_map(
            lambda x: x + lax.psum(x, "x"), mesh=mesh, in_specs=split, out_specs=split
        )
        return add(x)

    programs = [
        (jax.grad(transformer, (0, 1)), floats(2, 4, 16, 16), floats(32, 16), ints(2, 8), ints()),
        (jax.grad(pooled, (0, 1)), floats(2, 3, 8, 8), floats(4, 3, 2, 2)),
        (assorted, floats(4, 4), ints(4)),
        (sharded, floats(8)),
    ]
    lowered = [jax.jit(function).lower(*arguments) for function, *arguments in programs]
    texts = [each.as_text(debug_info=located) for each in lowered for located in (False, True)]
    batch = floats(*jax.export.symbolic_shape("b, 4"))
    return [*texts, jax.export.export(jax.jit(dynamic))(batch).mlir_module()]


if __name__ == "__main__":
    json.dump(globals()[sys.argv[1]](json.load(sys.stdin)), sys.stdout)
