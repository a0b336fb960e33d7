"""With all of MLIR's own dialects imported, MLIR sees the same IR in what dfa prints."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

GENERIC = "--mlir-print-op-generic"
UNVERIFIED = (GENERIC, "--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false")
BEYOND_SAMPLES = re.compile(r"promote_tensor|tosa\.const_shape|wasmssa\.import_")
"""The samples of these ops break a constraint in C++, which MLIR checks in the custom form."""


@pytest.fixture(scope="module")
def through_dfa(mlir_include, environment, request):
    """The records stay in pytest's cache, so that only the first run calls TableGen."""
    variables = {**environment, "XDG_CACHE_HOME": str(request.config.cache.mkdir("tablegen"))}

    def run(texts):
        command = [sys.executable, Path(__file__).with_name("upstream.py"), mlir_include]
        done = subprocess.run(
            command, input=json.dumps(texts), capture_output=True, text=True, env=variables
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_each_imported_format_is_written_as_mlir_reads_it(through_dfa, mlir_each):
    result = through_dfa([])
    assert result["ops"] > 2500
    pairs = [pair for pair in result["samples"] if not BEYOND_SAMPLES.search(pair[0])]
    pairs = [(given, ours) for given, ours in pairs if ours.count('"') < given.count('"')]
    assert len(pairs) > 800
    wanted = mlir_each([given for given, _ in pairs], *UNVERIFIED)
    seen = mlir_each([ours for _, ours in pairs], *UNVERIFIED)
    assert all(wanted)
    assert [pair[1] for pair, a, b in zip(pairs, wanted, seen, strict=True) if a != b] == []


def test_most_of_llvms_tests_open_as_written(through_dfa, shared, mlir_each):
    paths = sorted((shared / "public" / "llvm").rglob("*.mlir"))
    texts = [text for path in paths for text in path.read_text(encoding="utf-8").split("// -----")]
    texts = texts[:: 1 if os.environ.get("DFA_EVERY_CASE") else 4]
    cases = [case for case in zip(texts, mlir_each(texts, GENERIC), strict=True) if case[1]]
    results = through_dfa([text for text, _ in cases])["texts"]
    blockers = Counter(each["error"][:80] for each in results if "error" in each)
    print(
        f"{len(cases) - blockers.total()} of {len(cases)} open.", *blockers.most_common(), sep="\n"
    )
    assert blockers.total() <= 0.1 * len(cases)
    pairs = [
        (case[1], each["text"]) for case, each in zip(cases, results, strict=True) if "text" in each
    ]
    seen = mlir_each([ours for _, ours in pairs], GENERIC)
    assert [pair[1] for pair, each in zip(pairs, seen, strict=True) if each != pair[0]] == []
