"""Compiling a kernel with MLIR and clang, and running it on arrays that do not overlap."""

import ctypes
import multiprocessing
import random
import re
import subprocess
import tempfile
import time
import zlib
from array import array
from dataclasses import dataclass
from math import prod

from measure import CannotMeasure

MLIR_OPT = ["mlir-opt-22", "--mlir-disable-threading"]
LOWERING = [
    "--lower-affine",
    "--convert-vector-to-scf=full-unroll",
    "--lower-affine",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
GUARD = 64
"""The elements before and after each array, which are part of the checksum."""
LEAST_SECONDS = 0.005
MOST_REPEATS = 6
"""A kernel that takes less than `LEAST_SECONDS` is noisy, and runs up to so many times as often."""
CODES = {"f64": "d", "f32": "f", "i32": "i"}


@dataclass
class Kernel:
    """`extents` has the `?` size of each memref argument, and its last one repeats. That is also
    what an index argument is given. A `dominant` diagonal keeps the factors of a matrix finite."""

    name: str
    text: str
    extents: list
    dominant: bool = False
    unit: float = 1


def tool(command, text):
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotMeasure(f"{command[0]}: {error}") from None
    if done.returncode:
        raise CannotMeasure(f"{command[0]} failed: {done.stderr[:300]}")
    return done.stdout


def _arguments(kernel):
    """The function's name, its C arguments, and its arrays."""
    function, signature = re.search(r"func.func @(\w+)\((.*)\)", kernel.text).groups()
    arguments, arrays, draw = [], [], random.Random(1)
    for type in re.findall(r": (memref<.*?>|\w+)", signature):
        first = kernel.extents[min(len(arrays), len(kernel.extents) - 1)]
        if not type.startswith("memref"):
            real = ctypes.c_double(1.5 + len(arguments) / 4)
            arguments.append(real if type == "f64" else ctypes.c_int64(first * (type == "index")))
            continue
        *shape, element = type[7:-1].split("x")
        shape = [first if size == "?" else int(size) for size in shape]
        count, most = prod(shape) + 2 * GUARD, 99 if len(shape) > 1 else 3
        period = [
            draw.randrange(1, most) if element == "i32" else draw.random() * kernel.unit
            for _ in range(min(count, 10007))
        ]
        data = array(CODES[element], period) * (count // len(period) + 1)
        for at in range(min(shape) if kernel.dominant and len(shape) == 2 else 0):
            data[GUARD + at * shape[1] + at] += first
        address = ctypes.c_void_p(data.buffer_info()[0] + GUARD * data.itemsize)
        strides = [prod(shape[at + 1 :]) for at in range(len(shape))]
        arguments += [address, address, *map(ctypes.c_int64, [0, *shape, *strides])]
        arrays.append(data)
    return function, arguments, arrays


def _call(libraries, kernel, rounds, pipe):
    function, arguments, arrays = _arguments(kernel)
    saved, found = [each[:] for each in arrays], [(0, float("inf"))] * len(libraries)
    entries = [getattr(ctypes.CDLL(library), function) for library in libraries]
    checksums, spent = {}, 0
    for turn in range(rounds * MOST_REPEATS):
        if turn >= rounds and spent >= LEAST_SECONDS * (rounds - 1) * len(entries):
            break
        for at, entry in enumerate(entries):
            for data, original in zip(arrays, saved, strict=True):
                memoryview(data)[:] = original
            start = time.thread_time()
            entry(*arguments)
            seconds = time.thread_time() - start
            spent += seconds
            if at not in checksums:
                checksums[at] = zlib.crc32(b"".join(arrays))
            found[at] = checksums[at], min(seconds, found[at][1])
    pipe.send(found)


def build(text, folder):
    code = tool(["mlir-translate-22", "--mlir-to-llvmir"], tool([*MLIR_OPT, *LOWERING], text))
    library = tempfile.mkdtemp(dir=folder) + "/kernel.so"
    tool(["clang-22", "-w", "-shared", "-fPIC", "-O3", "-xir", "-", "-o", library, "-lm"], code)
    return library


def race(libraries, kernel, rounds):
    """The checksum and the least CPU time of each build. They take turns, in a child process."""
    ours, theirs = multiprocessing.Pipe()
    context = multiprocessing.get_context("fork")
    child = context.Process(target=_call, args=(libraries, kernel, rounds, theirs))
    child.start()
    child.join(120)
    child.kill()
    if not ours.poll():
        raise CannotMeasure(f"{kernel.name} ended with the status {child.exitcode}")
    return ours.recv()
