"""The programs that are measured. Each is built when it is first needed, and kept in .cache/."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

from measure import HERE, CannotMeasure
from models import MODELS
from shapes import SHAPES, VARIANTS
from workloads import WORKLOADS

CACHE = HERE.parent / ".cache" / "benchmarks"
POLYBENCH = HERE.parent.parent / "shared" / "public" / "polybench"
DUKTAPE = Path("/usr/share/duktape/duktape.c")
MLIR_OPT = "mlir-opt-22"
STB = "image image_write image_resize truetype vorbis sprintf dxt perlin ds hexwave divide".split()
UNROLLING = (
    "affine-loop-unroll{unroll-factor=-1},affine-loop-tile{tile-size=8},"
    "affine-loop-unroll{unroll-factor=4}"
)
CPP = """
#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

std::vector<std::string> frequent(const std::string &text, const std::string &pattern) {
  std::map<std::string, int> counts;
  std::regex word(pattern);
  for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at)
    ++counts[at->str()];
  std::vector<std::string> words;
  for (auto &[each, count] : counts)
    if (count > 1) words.push_back(each);
  std::stable_sort(words.begin(), words.end(), [&](auto &a, auto &b) {
    return counts[a] > counts[b];
  });
  return words;
}
"""


def _output(command, text=""):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def _from_c(source, *flags, language="c"):
    clang = ["clang-22", "-w", "-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", *flags]
    llvm_ir = _output([*clang, "-x", language, "-", "-o", "-"], source)
    return _output(["mlir-translate-22", "--import-llvm"], llvm_ir)


def _duktape(*flags):
    return _from_c('#include "duktape.c"\n', f"-I{DUKTAPE.parent}", *flags)


def _stb(*flags, names=STB):
    """Eleven C libraries, with more arithmetic and loops than Duktape has."""
    include = "#define STB_{}_IMPLEMENTATION\n#include <stb/stb_{}.h>\n"
    source = "".join(include.format(name.upper(), name) for name in names)
    return _from_c(source, "-DSTBI_NO_SIMD", *flags)


def _cpp():
    """Thousands of small functions, from the templates of the standard library."""
    return _from_c(CPP, "-std=c++17", language="c++")


def _in_ssa(names):
    """Some of stb, with few slots left. At -O0, clang would mark every function `no_inline`."""
    text = _stb("-O1", "-Xclang", "-disable-llvm-passes", names=names)
    return _output([MLIR_OPT, "--mem2reg"], text)


def _polybench():
    kernels = sorted(POLYBENCH.glob("*.mlir"))
    if not kernels:
        sys.exit(f"{POLYBENCH} is missing")
    texts = [_output([MLIR_OPT, "--mlir-print-local-scope", path]) for path in kernels]
    functions = "\n".join(text.strip().removeprefix("module {").removesuffix("}") for text in texts)
    return _output([MLIR_OPT, f"--pass-pipeline=builtin.module(func.func({UNROLLING}))"], functions)


def _copies(count):
    """Duktape so many times in one module, each time with its own names."""
    head, body = re.split(r"(?m)^(?=  llvm)", program("duktape").read_text(), maxsplit=1)
    body = body.rstrip().removesuffix("}")
    once = "".join(re.findall(r"(?m)^  llvm.module_flags.*\n", body))
    body = body.replace(once, "")
    copies = [re.sub(r'(?<= )@("?)(?=[\w.])', rf"@\1c{i}.", body) for i in range(count)]
    return "".join([head, once, *copies, "}\n"])


PROGRAMS = {
    "duktape": _duktape,
    "duktape-generic": lambda: _output([MLIR_OPT, "--mlir-print-op-generic", program("duktape")]),
    "duktape-g": lambda: _duktape("-g"),
    "stb": _stb,
    "c++": _cpp,
    "stb-ssa": lambda: _in_ssa(STB),
    "perlin-ssa": lambda: _in_ssa(["perlin"]),
    "polybench": _polybench,
    "small": lambda: SHAPES["slots"][0](1),
}
GROWING = {**SHAPES, "duktapes": (_copies, 10), **VARIANTS}
SIZED = {**GROWING, **MODELS, **WORKLOADS}
RECIPES = ("inputs.py", "kernels.mlir", "models.py", "shapes.py", "workloads.py")


def available(*names):
    """These programs, without any that needs an outside corpus which is absent."""
    if "polybench" not in names or POLYBENCH.is_dir():
        return list(names)
    print("Skipping polybench: ../shared/public/polybench is absent.", file=sys.stderr)
    return [name for name in names if name != "polybench"]


def program(name, size=None):
    """The path of one of `PROGRAMS`, or of one of `SIZED` at a size."""
    recipes = b"".join((HERE / name).read_bytes() for name in RECIPES)
    folder = CACHE / hashlib.sha256(recipes).hexdigest()[:8]
    arguments = [name] if size is None else [name, str(size)]
    path = folder / f"{'-'.join(arguments)}.mlir"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        # A child's peak memory starts from its parent's, so this process must stay small.
        command = [sys.executable, "-E", __file__, path, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise CannotMeasure(f"cannot build {name}: {done.stderr[:300]}")
    return path


def _build(path, name, size=None):
    try:
        text = PROGRAMS[name]() if size is None else SIZED[name][0](int(size))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    unfinished = Path(f"{path}.part")
    unfinished.write_text(text)
    unfinished.replace(path)


if __name__ == "__main__":
    _build(*sys.argv[1:])
