import subprocess

import pytest

PASSES = """
from dfa.passes import module_pass, scope_pass

@scope_pass("drop", "Erases ops by name", options={"name": "toy.junk"})
def drop(scope, context):
    for op in scope.walk():
        if op.name == context.options["name"]:
            context.rewriter.erase(op, "dropped junk")

@module_pass("crash", "Raises")
def crash(root, context):
    return 1 // 0

@module_pass("damage", "Moves returns to the start of their blocks")
def damage(root, context):
    for op in root.walk():
        if op.name == "func.return":
            op.parent.insert(op, op.parent.first)

@module_pass("wait", "Says so, and waits for a file")
def wait(root, context):
    import os, time
    print("waiting", flush=True)
    for _ in range(3000):
        if os.path.exists("go"):
            break
        time.sleep(0.01)
"""

PROGRAM = """func.func @f() {
  "toy.junk"() : () -> ()
  "toy.kept"() : () -> ()
  "toy.junk"() : () -> ()
  return
}
"""


@pytest.fixture
def folder(tmp_path):
    """Holds in.mlir, and toy.py with passes whose effects do not depend on the real ones."""
    (tmp_path / "toy.py").write_text(PASSES)
    (tmp_path / "in.mlir").write_text(PROGRAM)
    return tmp_path


@pytest.fixture
def opt(dfa_cli, folder):
    return lambda *words, **how: dfa_cli("opt", "--load", "toy.py", *words, cwd=folder, **how)


@pytest.fixture
def shell(environment, folder):
    """`shell(line, *wrapper)` is the finished bash, run in the folder."""
    return lambda line, *wrapper: subprocess.run(
        [*wrapper, "bash", "-c", line],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
