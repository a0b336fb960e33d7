"""Fixtures for what lies outside the package: the reference tools and other projects' corpora.

Where one is missing a test skips with the reason. In CI a missing tool fails it instead.
"""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parent.parent
LLVM_VERSION = 22
SPLIT = "// -----"
LOWERING = (
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def _missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI skips nothing", pytrace=False)
    pytest.skip(f"{what} is missing")


def _output(command, stdin=""):
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", errors="surrogateescape"
    )
    assert done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stderr[:4000]}"
    return done.stdout


@pytest.fixture(scope="session")
def missing():
    """`missing("xdsl")` skips the test, or fails it in CI."""
    return _missing


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of other projects' files, which a clone does not come with."""
    folder = ROOT.parent / "shared"
    if not (folder / "public").is_dir():
        pytest.skip("it reads an outside corpus, and ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def tool():
    """`tool("mlir-opt")` is the path of mlir-opt-22. Programs outside LLVM go by their own name."""

    @functools.cache
    def find(name):
        path = shutil.which(f"{name}-{LLVM_VERSION}")
        path = path or shutil.which(name, path=f"/usr/lib/llvm-{LLVM_VERSION}/bin")
        if name.startswith(("mlir-", "clang", "flang", "fir-", "ll", "opt", "FileCheck")):
            return path or _missing(f"{name}-{LLVM_VERSION}")
        return path or shutil.which(name) or _missing(name)

    return find


@pytest.fixture(scope="session")
def mlir_opt(tool):
    """`mlir_opt(text, *flags)` is what mlir-opt prints. It must accept the text."""
    program = tool("mlir-opt")
    return lambda text, *flags: _output([program, "--allow-unregistered-dialect", *flags], text)


@pytest.fixture(scope="session")
def mlir_each(tool):
    """`mlir_each(texts, *flags)` has what mlir-opt prints for each text, or "" if it refuses it."""
    command = [tool("mlir-opt"), "--allow-unregistered-dialect", "--split-input-file"]
    command += ["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"]

    def run(texts, *flags):
        if len(texts) <= 64:
            done = subprocess.run(
                [*command, *flags],
                input=f"\n{SPLIT}\n".join(texts),
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
                env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
            )
            outputs = [each.strip() for each in done.stdout.split(SPLIT + "\n")]
            if done.returncode >= 0 and len(outputs) == len(texts):
                return outputs
            if len(texts) <= 1:  # mlir-opt crashed
                return [""] * len(texts)
        half = len(texts) // 2
        return run(texts[:half], *flags) + run(texts[half:], *flags)

    return run


@pytest.fixture(scope="session")
def run_mlir(tool, mlir_opt):
    """`run_mlir(text)` is the i64 that `@main` returns when MLIR compiles and runs it."""
    runner = [tool("mlir-runner"), "-e", "main", "--entry-point-result=i64"]
    return lambda text: int(_output(runner, mlir_opt(text, *LOWERING)))


@pytest.fixture(scope="session")
def environment():
    """Variables under which `dfa` and `python` are those of the build under test."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    # Without the last, `python` in the checkout would import its dfa/ instead of the wheel's.
    return {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "", "PYTHONSAFEPATH": "1"}


@pytest.fixture(scope="session")
def dfa_cli(environment):
    """`dfa_cli("opt", "-", stdin=text)` is the finished process. Bytes in give bytes out."""

    def run(*arguments, stdin="", cwd=ROOT, env=None):
        text = {"encoding": "utf-8", "errors": "surrogateescape"} if isinstance(stdin, str) else {}
        return subprocess.run(
            [sys.executable, "-m", "dfa", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            cwd=cwd,
            env={**environment, **(env or {})},
            **text,
        )

    return run


@pytest.fixture(scope="session")
def duktape_source():
    """The path of duktape.c. Its headers lie beside it."""
    source = Path("/usr/share/duktape/duktape.c")
    if not source.is_file():
        _missing("duktape-dev")
    return source


@pytest.fixture(scope="session")
def duktape(tool, duktape_source, tmp_path_factory):
    """`duktape("-g")` is the path of Duktape as MLIR, built at -O0 and then with these flags."""

    @functools.cache
    def build(*flags):
        base = ["-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-o", "-"]
        llvm_ir = _output([tool("clang"), *base, *flags, duktape_source])
        path = tmp_path_factory.mktemp("duktape") / "duktape.mlir"
        _output([tool("mlir-translate"), "--import-llvm", "-o", path], llvm_ir)
        return path

    return build
