import re

from hypothesis import given
from hypothesis import strategies as st

from dfa.passes.diff import hunks

LINES = st.lists(st.sampled_from("abcdefghijkl"), max_size=30)


def patched(old, diff):
    new, at = [], 0
    for line in diff:
        if heading := re.match(r"@@ -(\d+)", line):
            new += old[at : int(heading[1]) - 1]
            at = int(heading[1]) - 1
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[at:]


@given(LINES, LINES)
def test_applying_the_diff_gives_the_new_text(old, new):
    diff = hunks("\n".join(old), "\n".join(new))
    assert patched(old, diff) == new and bool(diff) == (old != new)


def test_a_large_text_shows_only_its_changed_lines():
    old = [line for n in range(10_000) for line in (f"func {n}", "load", "add", "}")]
    diff = hunks("\n".join(old), "\n".join(line for line in old if line != "load"))
    assert [line for line in diff if line[0] in "+-"] == ["-load"] * 10_000
