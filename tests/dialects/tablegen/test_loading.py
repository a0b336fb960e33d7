"""`--load` of a .td file, the tool that reads it, the cache, and `dfa dialects`."""

import shutil
import subprocess
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "inputs"
PROGRAM = '%0 = "a.b"() : () -> !shop.box<f32, 1>\n%1 = shop.open %0 : <f32>'


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(INPUTS, tmp_path / "my dialect"))


@pytest.fixture
def run(dfa_cli, folder, mlir_include, tmp_path):
    def run(*words, load="Shop.td", **variables):
        variables["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        words = (*words, "--load", load, f"-I{mlir_include}")
        return dfa_cli(*words, stdin=PROGRAM, cwd=folder, env=variables)

    return run


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_the_cache_serves_until_an_included_file_changes(run, folder, tmp_path):
    assert "shop.open %0 : <f32>\n" in run("opt", "-").stdout
    assert "shop.open %0 : <f32>\n" in run("opt", "-", PATH="").stdout
    edit(folder / "ShopTypes.td", '"int", "1"', '"int", "2"')
    done = run("opt", "-", PATH="")
    assert done.returncode == 1 and "needs llvm-tblgen, which is not on the path" in done.stderr
    assert "!shop.box<f32, 1>" in run("analyze", "-", "--analysis", "liveness").stderr

    edit(folder / "ShopTypes.td", '"int", "2"', '"int", "1"')
    [entry] = (tmp_path / "cache").rglob("tablegen/*")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert run("opt", "-").returncode == 0


def test_a_file_that_comes_to_shadow_an_included_one_is_noticed(run, folder):
    for name in ("first", "second"):
        (folder / name).mkdir()
    shutil.move(folder / "ShopTypes.td", folder / "second")
    words = ("opt", "-", "-Ifirst", "-I", "second")
    assert run(*words).returncode == 0
    (folder / "first" / "ShopTypes.td").write_text("\ndef Broken : Nothing;")
    assert "ShopTypes.td:2:14: error: cannot load 'Shop.td'" in run(*words).stderr


def test_a_saved_dump_needs_no_tool(run, folder, tool, mlir_include):
    command = [tool("llvm-tblgen"), "--dump-json", "-I", mlir_include, "Shop.td", "-o", "shop.json"]
    subprocess.run(command, cwd=folder, check=True)
    assert "shop.open %0 : <f32>\n" in run("opt", "-", load="shop.json", PATH="").stdout


def test_the_tool_can_be_named_and_the_file_saved_on_windows(run, folder, tool):
    text = (folder / "Shop.td").read_text()
    (folder / "Shop.td").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert run("opt", "-", "--tblgen", tool("llvm-tblgen"), PATH="").returncode == 0


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gone.td", None, "cannot load 'gone.td': No such file"),
        ("bad.td", '\ninclude "no.td"', "name its folder with -I"),
        ("bad.json", "[1]", "its records are not those that"),
    ],
)
def test_a_bad_file_is_a_clear_error(run, folder, name, text, message):
    if text is not None:
        (folder / name).write_text(text)
    done = run("opt", "-", load=name)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_dialects_lists_what_is_missing(run, folder):
    (folder / "more.py").write_text(
        "from dfa.dialects.tablegen import amend\nfrom dfa.interfaces import Yields\n"
        "amend('shop.give', Yields('values'))"
    )
    listed = run("dialects", "--load", "more.py").stdout
    rows = dict(line.split(None, 1) for line in listed.split("\n") if line.startswith("  "))
    assert rows["math"].endswith("ops built in, 1 op imported")
    assert rows["shop.give"] == rows["!shop.box"] == "complete"
    assert rows["shop.odd"] == "lacks parser, effects"
    assert rows["shop.price"] == "lacks custom<Euros>, effects"
    assert rows["!shop.crate"] == "lacks parser"
    assert "did you mean 'shop'" in run("dialects", "shoq").stderr
