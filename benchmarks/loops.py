"""How fast kernels run after `--optimize-loops`, beside MLIR's best correct pipeline for each."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

from measure import CannotMeasure, row, table, verdict
from native import MLIR_OPT, Kernel, build, race, tool

HERE = Path(__file__).resolve().parent
POLYBENCH = HERE.parent.parent / "shared" / "public" / "polybench"
# The files have PolyBench's smallest sizes. Each row has a scale, and then the `?` extents.
SIZES = {
    "2mm": (20, 16, 16, 22, 18, 16), "3mm": (20, 16, 16, 20, 18, 18, 24, 16), "adi": (50, 20),
    "atax": (50, 38, 42, 42, 38), "bicg": (50, 42, 38, 42, 38, 42), "cholesky": (18, 40),
    "correlation": (18, 32, 28), "covariance": (18, 32, 28), "doitgen": (8, 10, 12),
    "durbin": (100, 40), "fdtd-2d": (12, 20), "floyd-warshall": (7, 60), "gemm": (20, 20, 20, 30),
    "gemver": (50, 40), "gesummv": (50, 30), "gramschmidt": (14, 20, 30, 20), "heat-3d": (7, 10),
    "jacobi-1d": (10000, 30), "jacobi-2d": (24, 30), "lu": (15, 40), "mvt": (50, 40),
    "nussinov": (12, 60), "seidel-2d": (12, 40), "syr2k": (16, 30), "syrk": (20, 30),
    "trisolv": (50, 40), "trmm": (20, 20),
}  # fmt: skip
FACTORISATIONS = ("cholesky", "lu", "trisolv", "gramschmidt")
PIPELINES = {
    "none": "cse",
    "scalrep": "affine-loop-invariant-code-motion,affine-scalrep",
    "fusion": "affine-loop-fusion,affine-scalrep",
    "tile": "affine-loop-tile{tile-size=32},affine-scalrep",
    "jam": "affine-loop-unroll-jam,affine-scalrep",
    "vectorize": "affine-super-vectorize{virtual-vector-size=4}",
}
SLOWEST = 1 / 1.1


def _polybench(name):
    """Every array extent, and each bound that is derived from one, is multiplied by the scale."""
    scale, *extents = SIZES[name]
    text = (POLYBENCH / f"{name}-1-original.mlir").read_text()
    sizes = {*extents, *map(int, re.findall(r"[x<](\d+)(?=x)", text))}
    new = {n + d: n * scale + d for d in (1, -1, 0) for n in sizes}
    number = r"(?<=[x<])\d+(?=x)|(?<=[ \[])\d+(?=[ ,\])])"
    text = re.sub(number, lambda found: str(new.get(int(found[0]), found[0])), text)
    unit = 0.5 / (extents[0] * scale) if name == "durbin" else 1
    return Kernel(name, text, [n * scale for n in extents], name in FACTORISATIONS, unit)


def _own():
    texts = (HERE / "kernels.mlir").read_text().split("// -----")
    return [Kernel(re.search(r"@(\w+)", text)[1], text, [384]) for text in texts]


def _rivals(kernel, folder):
    """The builds of the pipelines that give distinct code, and that neither crash nor are wrong."""
    expected = race([build(kernel.text, folder)], kernel, 1)[0][0]
    found, seen = {}, set()
    for name, passes in PIPELINES.items():
        with suppress(CannotMeasure):
            pipeline = f"--pass-pipeline=builtin.module(func.func({passes}))"
            text = tool([*MLIR_OPT, pipeline], kernel.text)
            if text not in seen:
                seen.add(text)
                library = build(text, folder)
                if race([library], kernel, 1)[0][0] == expected:
                    found[name] = library
    return found


def _compare(setup, title, kernels, least):
    kernels = [each for each in kernels if re.search(setup.only, each.name)]
    if not kernels:
        return
    table(title, "Kernel", "dfa", "MLIR", "Its pipeline", "Times as fast", "Same bits, not slower")
    gains = []
    for kernel in kernels:
        command = [setup.compiled / "dfa", "opt", "-", "-O", "--optimize-loops", "-O"]
        with tempfile.TemporaryDirectory() as folder:
            rivals = _rivals(kernel, folder)
            libraries = [build(tool(command, kernel.text), folder), *rivals.values()]
            (checksum, ours), *others = race(libraries, kernel, setup.runs or 5)
        theirs, best = min(zip([seconds for _, seconds in others], rivals, strict=True))
        gains.append(theirs / ours)
        met = verdict(checksum == others[0][0] and gains[-1] >= SLOWEST)
        times = [f"{seconds * 1e3:.3g} ms" for seconds in (ours, theirs)]
        row(kernel.name, *times, best, f"{gains[-1]:.2f}", met)
    mean = geometric_mean(gains)
    row(f"Geometric mean, at least {least}", "", "", "", f"{mean:.2f}", verdict(mean >= least))


def loops(setup):
    """the code that --optimize-loops makes, beside that of MLIR's loop passes"""
    _compare(setup, "Other kernels", _own(), 1.5)
    if not POLYBENCH.is_dir():
        raise CannotMeasure(f"the PolyBench kernels are not in {POLYBENCH}")
    _compare(setup, "PolyBench", map(_polybench, SIZES), 2)
