"""The build: three folders become one package, and a wheel has its hot modules compiled.

DFA_PURE=1 builds plain Python, as does a machine that cannot build C extensions.
DFA_OPT_LEVEL=0 compiles quickly, into slower code.
"""

import atexit
import contextlib
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Distribution, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

FOLDERS = {"dfa": "dfa", "dfa.analyses": "analyses", "dfa.transforms": "transforms"}
# Not the interpreter: it recurses as deep as the program that it runs, which only Python survives.
HOT = (
    "analyses",
    "arithmetic",
    "graph",
    "interfaces",
    "ir",
    "lattices",
    "solver",
    "text",
    "transforms",
    "verifier",
)
# Users subclass analyses and lattices, and set attributes in the class body. A native class allows
# neither, so a module with one of them stays plain.
ANALYSIS_CLASS = re.compile(
    r"(?m)^class \w+\(.*(Analysis|Lattice|Backward|Forward|Dense|Sparse|Liveness)[,)\[]"
)
# mypyc checks such a placeholder against the field's type, and the import fails.
ATTRS_FIELD = re.compile(r"= (attrs\.)?(field|Factory)\(")


class ParallelBuild(build_ext):
    """Compiles the C files of one extension on all cores, which setuptools does not."""

    def build_extensions(self):
        compile_files = self.compiler.compile

        def compile_together(sources, **options):
            largest_first = sorted(sources, key=os.path.getsize, reverse=True)
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                built = pool.map(lambda source: compile_files([source], **options), largest_first)
                return [path for paths in built for path in paths]

        self.compiler.compile = compile_together
        self.parallel = 2
        super().build_extensions()


def can_build_extensions(work):
    source = work / "probe.c"
    source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
    command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
    command.build_lib = command.build_temp = str(work / "probe")
    command.ensure_finalized()
    try:
        command.run()
    except (BaseError, CCompilerError, OSError) as error:
        print(f"building plain Python, since C extensions cannot be built: {error}")
        return False
    return True


def is_compiled(path):
    if path.parts[1] not in HOT or path.stem == "__init__":
        return False
    source = path.read_text(encoding="utf-8")
    return not ATTRS_FIELD.search(source) and not ANALYSIS_CLASS.search(source)


def compiled_modules(work):
    """mypyc names modules after their paths, so it gets a copy laid out as it is installed."""
    from mypyc.build import mypycify

    for package, folder in FOLDERS.items():
        shutil.copytree(folder, work.joinpath(*package.split(".")))
    with contextlib.chdir(work):
        paths = [path.as_posix() for path in sorted(Path("dfa").rglob("*.py")) if is_compiled(path)]
        extensions = mypycify(
            ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent", *paths],
            opt_level=os.environ.get("DFA_OPT_LEVEL", "2"),
            debug_level="0",
            multi_file=True,
            group_name="dfa.compiled",
            target_dir=str(work / "c"),
        )
    for extension in extensions:
        extension.include_dirs = [*extension.include_dirs, str(work / "c" / "dfa")]
        if os.name == "posix":
            # Calls between modules become direct, and another compiler's new warning is no failure.
            extension.extra_compile_args = [
                *extension.extra_compile_args,
                "-fvisibility=hidden",
                "-Wno-error",
            ]
    return extensions


def wheel_settings():
    """A fresh build folder keeps the leftovers of an earlier build out of the wheel."""
    work = Path(tempfile.mkdtemp(prefix="dfa-build-"))
    atexit.register(shutil.rmtree, work, ignore_errors=True)
    settings = {"options": {"build": {"build_base": str(work / "build")}}}
    if os.environ.get("DFA_PURE", "0") in ("", "0") and can_build_extensions(work):
        settings |= {
            "ext_modules": compiled_modules(work),
            "cmdclass": {"build_ext": ParallelBuild},
        }
    return settings


setup(
    package_dir=FOLDERS,
    packages=[
        name
        for package, folder in FOLDERS.items()
        for name in [package, *(f"{package}.{inner}" for inner in find_packages(folder))]
    ],
    **(wheel_settings() if "bdist_wheel" in sys.argv else {}),
)
