import pytest

PLUGIN = """
from dfa.ir import Dialect
from dfa.passes import module_pass

Dialect.get("toy").op("one", results="value")

@module_pass("greet", "Says hello")
def greet(root, context):
    print("hello")
"""


@pytest.fixture
def with_plugin(dfa_cli, tmp_path):
    metadata = tmp_path / "toy-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[dfa.plugins]\ntoy = toy_plugin\n")

    def run(code, *words, stdin=""):
        (tmp_path / "toy_plugin.py").write_text(code)
        return dfa_cli("opt", *words, stdin=stdin, env={"PYTHONPATH": str(tmp_path)})

    return run


def test_an_installed_plugin_brings_its_pass(with_plugin):
    assert with_plugin(PLUGIN, "--greet").stdout.startswith("hello\n")


def test_a_plugins_dialect_applies_to_the_generic_form(with_plugin, dfa_cli):
    no_result = '"toy.one"() : () -> ()'
    assert dfa_cli("opt", stdin=no_result).returncode == 0
    assert "<stdin>:1:1: error: 'toy.one'" in with_plugin(PLUGIN, stdin=no_result).stderr


def test_a_broken_plugin_is_named(with_plugin):
    done = with_plugin("import not_installed")
    assert done.returncode == 1
    assert "toy_plugin.py:1:1: error: cannot load the plugin 'toy'" in done.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ndef f(:\n", "mine.py:2:1: error: cannot load 'mine.py': SyntaxError"),
        ("import json\n\njson.loads('')", "mine.py:3:1: error: cannot load 'mine.py': JSONDecode"),
        (None, "error: cannot load 'mine.py': No such file"),
    ],
)
def test_a_file_that_does_not_load_gets_a_located_error(dfa_cli, tmp_path, code, message):
    if code:
        (tmp_path / "mine.py").write_text(code)
    done = dfa_cli("opt", "--load", "mine.py", cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.startswith(message)


def test_loaded_files_import_each_other_run_once_and_hide_nothing(dfa_cli, tmp_path):
    (tmp_path / "base.py").write_text("print('base')")
    (tmp_path / "json.py").write_text("import base, json\nprint(json.dumps([]))")
    for names in (["base.py", "json.py", "./json.py"], ["json.py", "base.py"]):
        done = dfa_cli("opt", *(f"--load={name}" for name in names), cwd=tmp_path)
        assert done.stdout.startswith("base\n[]\nmodule")


def test_a_file_with_no_module_name_can_load_another_such_file(dfa_cli, tmp_path):
    inner, outer = tmp_path / "my-passes.py", tmp_path / "my-setup.py"
    inner.write_text(PLUGIN)
    outer.write_text(f"from dfa.plugins import load_file\nload_file({str(inner)!r})")
    assert dfa_cli("opt", "--load", str(outer), "--greet", stdin="").stdout.startswith("hello\n")
