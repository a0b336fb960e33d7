"""Runs the examples of the README and the docs, each page in a folder of its own.

- A block whose first line is a comment with a file's name is saved under that name.
- The `python` blocks of a page run in order in one process, the saved ones too.
- In a `console` block each `$ ` line is run, and the lines after it must match what it prints on
  either stream, with `...` for any text. A command may fail only if its output is shown.
- `sh` blocks install and build, which tests/packaging and CI cover.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")])
BLOCK = re.compile(r"(?ms)^( *)```(\w*)[^\n]*\n(.*?)^\1```$")
FILE_NAME = re.compile(r"(?://|#|!) *([\w./-]+\.\w+)\n")
TOOLS = re.compile(r"(?:^|[|&;] *)((?:FileCheck|mlir-\w+|f?c?lang|fir-opt)(?=-22)|dot\b)")


def blocks(page):
    """The language, the first line's number and the text of each fenced block."""
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        body = re.sub(rf"(?m)^{match[1]}", "", match[3])
        yield match[2], text.count("\n", 0, match.start(3)) + 1, body


def matches(expected, actual):
    def tidy(text):
        return "".join(line.rstrip() + "\n" for line in text.strip("\n").splitlines())

    rest, (first, *pieces) = tidy(actual), re.split(r"(?m)^ *\.\.\.\n|\.\.\.", tidy(expected))
    if not rest.startswith(first):
        return False
    rest = rest[len(first) :]
    for piece in pieces[:-1]:
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) :]
    return rest.endswith(pieces[-1]) if pieces else not rest


@pytest.fixture
def run_page(tool, environment, tmp_path):
    folder = tmp_path / "page"
    shutil.copytree(ROOT / "examples", folder / "examples")

    def shell(command):
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def console(place, text):
        for command, expected in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text):
            for name in TOOLS.findall(command):
                tool(name)
            done = shell(command)
            if not matches(expected, done.stdout) or (done.returncode and not expected.strip()):
                told = f"status {done.returncode}:\n{done.stdout[:6000]}\nexpected:\n{expected}"
                pytest.fail(f"{place}: $ {command}\n{told}", pytrace=False)

    def run(page):
        script = ["import sys; sys.path.append('.')"]
        for language, line, text in blocks(page):
            if name := FILE_NAME.match(text):
                (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
                (folder / name[1]).write_text(text, encoding="utf-8")
            if language == "python":
                code = "\n" * (line - 1) + text
                script.append(f"exec(compile({code!r}, {str(page)!r}, 'exec'))")
            elif language == "console":
                console(f"{page.name}:{line}", text)
        if len(script) > 1:
            (tmp_path / "page.py").write_text("\n".join(script), encoding="utf-8")
            done = shell(shlex.join([sys.executable, str(tmp_path / "page.py")]))
            if done.returncode:
                pytest.fail(done.stdout[-6000:], pytrace=False)

    return run


@pytest.mark.parametrize("name", [str(page.relative_to(ROOT)) for page in PAGES])
def test_the_examples_run(name, run_page):
    run_page(ROOT / name)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Those that GitHub makes of the headings, and those that are written out."""
    text = prose(page)
    headings = re.findall(r"(?m)^#+ (.*)", text)
    made = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    return {*made, *re.findall(r'<a (?:id|name)="([^"]+)"', text)}


def test_links_between_pages_lead_somewhere():
    known = {page: anchors(page) for page in PAGES}
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w.-]+))?\)", prose(page)):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in known.get(target, ())):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize(
    "block",
    [
        "python\nassert 1 == 2",
        "console\n$ false",
        "console\n$ echo one\ntwo",
        "console\n$ echo one; echo two\none",
        "console\n$ echo one; echo two\n...\none",
    ],
)
def test_a_wrong_example_fails_its_page(block, run_page, tmp_path):
    page = tmp_path / "wrong.md"
    page.write_text(f"```{block}\n```\n")
    with pytest.raises(pytest.fail.Exception):
        run_page(page)
