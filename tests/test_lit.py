"""Runs the RUN lines of every .mlir file here and among the shared seeds, as lit would.

`%s` is the file, `%S` its folder and `%t` a scratch path. A line that ends in a backslash goes on
in the next. Commands run from the repository's root, and LLVM's tools go by their plain names.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
SEEDS = TESTS.parent.parent / "shared" / "cases" / "seeds"
TOOLS = re.compile(
    r"(?<![\w./-])(FileCheck|mlir-opt|mlir-translate|mlir-runner|clang|opt(?=-22))(-22)?(?=\s|$)"
)
# A crash or a missing program is not the failure that `not` asks for.
NOT = 'not() { "$@"; case $? in 1 | 2) return 0 ;; *) return 1 ;; esac; }'


def commands(path):
    lines = re.findall(r"(?m)^\s*// RUN:(.*)$", path.read_text(errors="surrogateescape"))
    return "\n".join(line.strip() for line in lines).replace("\\\n", " ").splitlines()


@pytest.fixture
def run_lines(tool, environment, repository, tmp_path):
    def run(path):
        places = {"%s": path, "%S": path.parent, "%t": tmp_path / "t", "%%": "%"}
        assert commands(path), f"{path} has no RUN line"
        for line in commands(path):
            line = TOOLS.sub(lambda match: shlex.quote(tool(match[1])), line)
            line = re.sub(r"%[sSt%]", lambda match: shlex.quote(str(places[match[0]])), line)
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", f"{NOT}; {line}"],
                cwd=repository,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
            )
            if done.returncode:
                pytest.fail(f"{line}\n{done.stderr[:6000]}", pytrace=False)

    return run


@pytest.mark.parametrize(
    "name",
    [str(path.relative_to(TESTS)) for path in sorted(TESTS.rglob("*.mlir")) if commands(path)],
)
def test_run_lines_pass(name, run_lines):
    run_lines(TESTS / name)


@pytest.mark.parametrize("name", sorted(path.name for path in SEEDS.glob("*.mlir")) or ["absent"])
def test_run_lines_of_the_shared_seeds_pass(name, shared, run_lines):
    run_lines(SEEDS / name)


def test_no_file_has_check_lines_that_nothing_runs():
    """The `CHECKS` line of a lint case is run by tests/analyses/lint/test_checks.py."""
    lint_cases = set(TESTS.glob("cases/lint/*.mlir"))
    files = [
        path
        for path in TESTS.rglob("*.mlir")
        if re.search(rb"// CHECK(?!S:)" if path in lint_cases else b"// CHECK", path.read_bytes())
    ]
    assert [path for path in files if not commands(path)] == []


@pytest.mark.parametrize(
    "line", ["false | true", "not true", "not not-a-program", "true \\\n&& false"]
)
def test_a_failing_run_line_fails_its_file(line, run_lines, tmp_path):
    path = tmp_path / "failing.mlir"
    path.write_text("".join(f"// RUN: {part}\n" for part in line.split("\n")))
    with pytest.raises(pytest.fail.Exception):
        run_lines(path)
