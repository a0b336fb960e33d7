"""The build: three folders become one package, and a wheel has its hot modules compiled.

DFA_PURE=1 builds plain Python, as does a machine that cannot build C extensions.
DFA_OPT_LEVEL=0 compiles quickly, into slower code.
"""

import ast
import atexit
import contextlib
import os
import shutil
import sys
import tempfile
from collections import defaultdict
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
SUBCLASSED = ("Analysis", "Automaton", "Inlining", "Lattice")
"""Users subclass these and all that derives from them, which a native class does not allow."""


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


def class_statements(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]


def last_name(node):
    """`c`, of `a.b.c`, `c[T]` or `c(...)`."""
    return ast.unparse(node).partition("[")[0].partition("(")[0].rpartition(".")[2]


def has_attrs_field(statement):
    """mypyc checks such a placeholder against the field's type, and the import fails."""
    values = [each.value for each in statement.body if isinstance(each, ast.AnnAssign)]
    return any(isinstance(v, ast.Call) and last_name(v) in ("field", "Factory") for v in values)


def hot_modules(root):
    """The modules of the hot packages, but for those with a class that cannot be native."""
    paths = [path for path in sorted(root.rglob("*.py")) if path.relative_to(root).parts[0] in HOT]
    classes = [(path, each) for path in paths for each in class_statements(path)]
    plain = {path for path, each in classes if has_attrs_field(each) or each.name in SUBCLASSED}
    heirs = defaultdict(list)
    for path, each in classes:
        for base in each.bases:
            heirs[last_name(base)].append((path, each.name))
    pending = list(SUBCLASSED)
    while pending:
        for path, name in heirs.pop(pending.pop(), []):
            plain.add(path)
            pending.append(name)
    return [path for path in paths if path not in plain and path.stem != "__init__"]


def compiled_modules(work):
    """mypyc names modules after their paths, so it gets a copy laid out as it is installed."""
    from mypyc.build import mypycify

    for package, folder in FOLDERS.items():
        shutil.copytree(folder, work.joinpath(*package.split(".")))
    with contextlib.chdir(work):
        paths = [path.as_posix() for path in hot_modules(Path("dfa"))]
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
                "-fno-plt",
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
