"""The ways to install. `make test-compiled` runs the whole suite on the real compiled wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

BUILD_FILES = ["LICENSE", "MANIFEST.in", "README.md", "pyproject.toml", "setup.py"]
NO_COMPILER = {"CC": "no-such-compiler", "LDSHARED": "no-such-compiler"}


def run(*command, cwd=None, check=True, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DFA_")}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def build(source, kind, **how):
    flags = [f"--{kind}", "--no-isolation", "--skip-dependency-check"]
    return run(sys.executable, "-m", "build", *flags, cwd=source, **how)


def install(what, target, **how):
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", "install", *flags, "--target", target, what, **how)
    return target


@pytest.fixture(scope="module")
def checkout(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in BUILD_FILES:
        shutil.copy(repository / name, folder)
    for name in ("dfa", "analyses", "transforms"):
        shutil.copytree(repository / name, folder / name, ignore=lambda *_: ["__pycache__"])
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """Built from the sdist, on a machine without a C compiler."""
    build(checkout, "sdist")
    folder = tmp_path_factory.mktemp("sdist")
    with tarfile.open(next(checkout.glob("dist/*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    (source,) = folder.iterdir()
    build(source, "wheel", **NO_COMPILER)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("site"))


@pytest.fixture
def does_the_main_job(repository, dfa_cli, tmp_path):
    """Runs an installation, without the one under test, in a folder that has clashing names."""
    folder = tmp_path / "work"
    (folder / "analyses").mkdir(parents=True)
    for name in ("analyses/__init__.py", "transforms.py"):
        (folder / name).write_text("raise SystemExit('the wrong module was imported')")
    words = ["opt", repository / "examples/demo.mlir", "--mem2reg", "--canonicalize"]

    def check(site, python=sys.executable):
        path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
        text = run(python, "-S", "-m", "dfa", *words, cwd=folder, PYTHONPATH=path).stdout
        assert "iter_args" in text and "memref" not in text and text == dfa_cli(*words).stdout

    return check


def test_without_a_compiler_the_wheel_is_plain_typed_and_whole(wheel, checkout):
    assert wheel.name.endswith("py3-none-any.whl")
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert "dfa/py.typed" in shipped
    assert shipped == {
        "dfa/" + path.relative_to(checkout).as_posix().removeprefix("dfa/")
        for folder in ("dfa", "analyses", "transforms")
        for path in (checkout / folder).rglob("*.*")
    }


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_the_wheel_works_on_each_python(version, installed, does_the_main_job, missing):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    working = (each for each in found if each and not run(each, "-V", check=False).returncode)
    does_the_main_job(installed, next(working, None) or missing(f"Python {version}"))


def test_it_installs_from_a_git_url(checkout, tool, does_the_main_job, tmp_path):
    git = [tool("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    clone = shutil.copytree(checkout, tmp_path / "clone")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *command, cwd=clone)
    site = install(f"git+{clone.as_uri()}", tmp_path / "site", DFA_PURE="1")
    assert (site / "bin/dfa").is_file() and not list(site.rglob("*.so"))
    does_the_main_job(site)


def test_code_that_does_not_compile_fails_the_build(repository, tool, tmp_path):
    tool("cc")
    for name in BUILD_FILES:
        shutil.copy(repository / name, tmp_path)
    for name in ("dfa", "analyses", "transforms"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    (tmp_path / "analyses/broken.py").write_text("number: int = 'text'\n")
    done = build(tmp_path, "wheel", check=False)
    assert done.returncode != 0 and "dfa/analyses/broken.py:1" in done.stdout + done.stderr
