"""Runs programs in the interpreter and on XLA's CPU backend, and prints where they differ.

`xla_peer.py generated FIRST COUNT` takes generated programs, and `xla_peer.py exported` what JAX
writes. It is a process of its own, because JAX starts threads. The last line is a count.
"""

import os
import sys

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
from jax import lax
from jax.extend.backend import get_backend, get_compile_options
from jax.scipy import special

from dfa.interpreter import Interpreter, Tensor
from dfa.interpreter.conversions import floats
from dfa.ir import FloatType
from dfa.passes import run_passes
from dfa.testing.generator import generate
from dfa.text import parse, to_text

# XLA's folder miscounts the leading zeros of narrow negative integers.
os.environ["XLA_FLAGS"] = "--xla_disable_hlo_passes=constant_folding"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_disable_most_optimizations", True)
random = np.random.default_rng(0)
DTYPES = {"i": "int", "ui": "uint", "f": "float"}


def on_xla(text, arrays):
    backend = get_backend("cpu")
    program = backend.compile_and_load(text, backend.devices()[:1], get_compile_options(1, 1))
    return [np.asarray(each) for each in program.execute(list(map(jax.device_put, arrays)))]


def given(array, type):
    if array.dtype.kind == "V" or array.dtype == ml_dtypes.float8_e5m2:
        return Tensor(type.element, array.view(f"uint{8 * array.itemsize}"))
    return array


def compare(label, module, arrays, expected, names=None, tolerance=0.0):
    interpreter = Interpreter(module)
    outcome = interpreter.run("main", list(map(given, arrays, interpreter.signature().inputs)))
    if outcome.status != "returned":
        print(label, outcome)
    for at, found in enumerate(outcome.results):
        if isinstance(found.element, FloatType):
            ours, theirs = floats(found), expected[at].astype("float64")
            slack = tolerance * float(ml_dtypes.finfo(expected[at].dtype).eps)
            same = np.isclose(ours, theirs, slack, slack, equal_nan=True)
        else:
            ours, theirs = found.numpy(), expected[at].astype(found.numpy().dtype)
            same = ours == theirs
        if found.has_poison or ours.shape != theirs.shape or not same.all():
            print(label, names[at] if names else at, ours[~same][:4], theirs[~same][:4])
    return len(outcome.results)


def optimized(text):
    module = parse(text)
    run_passes(module, ["optimize"], verify_each=True)
    return module


def generated(first, count):
    for seed in range(int(first), int(first) + int(count)):
        program = generate(seed, features=["stablehlo"])
        text, arrays = to_text(program.module), []
        for type in Interpreter(program.module).signature().inputs:
            prefix = str(type.element).rstrip("0123456789")
            dtype = DTYPES[prefix] + str(type.element)[len(prefix) :]
            numbers = random.integers(-9, 9, type.shape)
            arrays.append(np.asarray(numbers / 4 if prefix == "f" else numbers).astype(dtype))
        expected, after = on_xla(text, arrays), optimized(text)
        yield compare(f"seed {seed}", program.module, arrays, expected, tolerance=4)
        yield compare(f"seed {seed} after -O", after, arrays, expected, tolerance=4)
        changed = on_xla(to_text(after), arrays)
        yield compare(f"seed {seed}, XLA after -O", program.module, arrays, changed, tolerance=4)


def check(label, functions, *arrays, tolerance=0.0):
    """Each function gives one array. They are compiled together, which is far quicker."""
    names = list(functions)
    jitted = jax.jit(lambda *xs: [functions[name](*xs) for name in names], keep_unused=True)
    text = jitted.lower(*arrays).as_text()
    expected = list(map(np.asarray, jitted(*arrays)))
    return compare(label, parse(text), arrays, expected, names, tolerance) + compare(
        label + " after -O", optimized(text), arrays, expected, names, tolerance
    )


def of_lax(unary, binary):
    functions = {name: lambda x, y, f=name: getattr(lax, f)(x) for name in unary.split()}
    return functions | {name: getattr(lax, name) for name in binary.split()}


def conversions(*dtypes):
    return {f"to {each}": lambda x, y, to=each: x.astype(to) for each in dtypes}


def pairs(numbers, dtype):
    return [each.ravel().astype(dtype) for each in np.meshgrid(numbers, numbers)]


COMPARISONS = "eq ne lt le gt ge max min "
SHIFTS = "shift_left shift_right_logical shift_right_arithmetic "
BITWISE = "bitwise_and bitwise_or bitwise_xor "


def elementwise():
    for dtype in map(np.dtype, [ml_dtypes.int4, "int8", "uint16", "int32", "int64", "uint64"]):
        least, most = ml_dtypes.iinfo(dtype).min, ml_dtypes.iinfo(dtype).max
        numbers = [0, 1, 2, 3, 7, least, least + 1, most, most - 1, most // 2]
        numbers += [n for n in (-1, -2, -7, 8, 16, 31, 32, 63, 64) if least <= n <= most]
        unary = "neg bitwise_not sign population_count clz " + "abs" * (least < 0)
        functions = of_lax(unary, COMPARISONS + SHIFTS + BITWISE + "add sub mul div rem")
        if dtype == ml_dtypes.int4:
            functions = of_lax("neg", COMPARISONS + "add sub mul")
        functions |= conversions("bool", "int8", "uint32", "int64", "float32", "float64")
        yield check(str(dtype), functions, *pairs(np.array(numbers, dtype), dtype))
    functions = of_lax("bitwise_not", COMPARISONS + BITWISE) | conversions("int8", "bfloat16")
    yield check("bool", functions, *pairs([0, 1], bool))
    corners = [
        0,
        -0.0,
        0.5,
        -0.5,
        1,
        -1,
        1.5,
        2.5,
        -2.5,
        0.3,
        7,
        -300,
        5e4,
        np.inf,
        -np.inf,
        np.nan,
    ]
    for dtype in map(np.dtype, ["float16", ml_dtypes.bfloat16, "float32", "float64"]):
        exact = of_lax("neg abs sign floor ceil round is_finite sqrt", COMPARISONS + "add sub mul")
        exact |= conversions("bool", "int8", "uint8", "int64", "uint64", "bfloat16", "float32")
        exact["precision"] = lambda x, y: lax.reduce_precision(x, 4, 2)
        exact["bytes"] = lambda x, y: lax.bitcast_convert_type(x, "uint8")
        exact["sort"] = lambda x, y: lax.sort([x, y], num_keys=2)[1]
        exact["next"] = lambda x, y: lax.nextafter(jnp.where(x == 0, 1, x), y)
        yield check(str(dtype), exact, *pairs(corners, dtype))
        library = """
            exp expm1 log log1p logistic rsqrt cbrt sin cos tan tanh asin acos atan sinh cosh asinh
            acosh atanh erf erfc erf_inv lgamma digamma bessel_i1e square
        """
        rough = of_lax(library, "div rem pow atan2")
        yield check(str(dtype), rough, *pairs(corners, dtype), tolerance=64)
    for dtype in (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fnuz):
        functions = of_lax("neg abs", "add mul lt max") | conversions("float32", "int8")
        functions["scaled"] = lambda x, y: x * 1.25
        yield check(str(dtype), functions, *pairs(corners[:-3], dtype))


def convolution(strides, padding, **more):
    return lambda x, k: lax.conv_general_dilated(x, k, strides, padding, **more)


def attention(x, w):
    q, k, v = jnp.split(jnp.einsum("btd,de->bte", x, w), 3, -1)
    scores = jnp.where(jnp.tri(x.shape[1], dtype=bool), q @ k.mT, -jnp.inf)
    return jax.nn.gelu(jax.nn.standardize(jax.nn.softmax(scores) @ v))


def pooled(x):
    return lax.reduce_window(x, -np.inf, lax.max, (1, 2, 3), (1, 2, 1), "SAME")


def structured():
    x, at = random.integers(-9, 9, (4, 5, 6)).astype("float32"), np.array([[3, -1, 0], [7, 3, 3]])
    functions = {
        "take": lambda x, at: x[:, at],
        "take two": lambda x, at: x[at[0], :, at[1]],
        "batched take": lambda x, at: jax.vmap(lambda row, i: row[i])(x[:2], at),
        "add at": lambda x, at: x.at[:, at].add(x[:, :1, None]),
        "batched max at": lambda x, at: jax.vmap(lambda r, i: r.at[i].max(2))(x[:2], at),
        "window": lambda x, at: lax.dynamic_slice(x, at[1], (2, 2, 2)),
        "update": lambda x, at: lax.dynamic_update_slice(x, -x[:2, :2, :2], at[0]),
        "pad": lambda x, at: lax.pad(x, 9 * x[0, 0, 0], [(-2, 1, 2), (1, -3, 1), (-7, 3, 0)]),
        "argmax": lambda x, at: x.argmax(1),
        "argsort": lambda x, at: x.argsort(1),
        "top": lambda x, at: lax.top_k(x, 3)[1],
        "cumsum": lambda x, at: lax.cumsum(x, 2, reverse=True),
        "pool": lambda x, at: pooled(x),
        "unpool": lambda x, at: jax.grad(lambda x: (pooled(x) ** 2).sum())(x),
        "dilated": lambda x, at: lax.reduce_window(
            x, 0.0, lax.add, (2, 2, 2), (1, 2, 3), [(1, 0), (0, 2), (1, 1)], (2, 1, 2), (1, 2, 2)
        ),
        "empty": lambda x, at: x[:, :0].sum(1) + x[:, :0, 0] @ x[0, :0],
        "scan": lambda x, at: lax.scan(lambda c, row: (c + row, c * row), x[0], x)[1],
        "switch": lambda x, at: lax.switch(at[1, 1], [jnp.abs, jnp.negative], x),
        "words": lambda x, at: lax.bitcast_convert_type(x.astype("int8")[..., :4], "int32"),
        "mixed": lambda x, at: jnp.dot(
            at.astype("int8"), x[:3, 0].astype("int8"), preferred_element_type="int32"
        ),
        "ragged": lambda x, at: lax.ragged_dot(x[0], x.mT[:2], jnp.array([1, 3], "int32")),
    }
    yield check("structured", functions, x, at)
    x, k = (random.integers(-4, 4, s).astype("float32") for s in [(4, 4, 5, 6), (6, 4, 2, 3)])
    functions = {
        "plain": convolution((1, 1), "VALID"),
        "dilated": convolution((2, 1), [(1, -1), (2, 2)], lhs_dilation=(2, 1), rhs_dilation=(1, 2)),
        "features": lambda x, k: convolution((1, 2), "SAME", feature_group_count=2)(x, k[:, :2]),
        "batches": convolution((1, 1), "SAME", batch_group_count=2),
        "layout": lambda x, k: convolution(
            (1, 1), "SAME", dimension_numbers=("HCWN", "OIWH", "WNHC")
        )(x, k),
    }
    yield check("convolution", functions, x, k)
    x, w = (random.normal(size=s).astype("float32") for s in [(2, 5, 4), (4, 12)])
    functions = {
        "attention": attention,
        "gradient": jax.grad(lambda x, w: attention(x, w)[0, 3, 1]),
        "zeta": lambda x, w: special.zeta(abs(x) + 1.5, abs(x) + 0.5),
        "polygamma": lambda x, w: special.polygamma(2, abs(x) + 0.5),
        "igamma": lambda x, w: lax.igamma(abs(w), abs(w) + 1),
    }
    yield check("model", functions, x, w, tolerance=256)


def polymorphic():
    def function(x):
        rows = x.shape[0]
        top = lax.top_k(x.T, rows - 1)[1]
        return [lax.cumsum(x), top, x[1:].ravel() + jnp.arange(3 * rows - 3), x[::-1].mean(0)]

    x = random.integers(-9, 9, (4, 3)).astype("float32")
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b + 2, 3"), x.dtype)
    text = jax.export.export(jax.jit(function))(shape).mlir_module()
    expected = list(map(np.asarray, jax.jit(function)(x)))
    yield compare("polymorphic", parse(text), [x], expected)
    yield compare("polymorphic after -O", optimized(text), [x], expected)


def exported():
    yield from polymorphic()
    yield from elementwise()
    yield from structured()


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        print(sum({"generated": generated, "exported": exported}[sys.argv[1]](*sys.argv[2:])))
