"""The page in headless Chromium. A script added to its end acts as a user would."""

import html
import json
import os
import re
import subprocess

import pytest

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom""".split()
DRIVER = """<script>
const all = (query) => [...document.querySelectorAll(query)];
const texts = (query) => all(query).filter((e) => e.checkVisibility()).map((e) => e.textContent);
const find = (query, text) => all(query).find((each) => each.textContent.includes(text));
const hover = (each) => each.dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
const pause = () => new Promise((done) => setTimeout(done, 50));
const type = (text) => {
  all("#search")[0].value = text;
  all("#search")[0].dispatchEvent(new Event("input"));
};
const seen = {};
(async () => { STEPS })().catch((error) => (seen.error = error.stack)).then(() => {
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
});
</script>"""


@pytest.fixture
def browse(tool, tmp_path):
    def run(page, steps):
        path = tmp_path / "page.html"
        path.write_text(page + DRIVER.replace("STEPS", steps), encoding="utf-8")
        command = [tool("chromium"), *FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        done = subprocess.run([*command, path.as_uri()], capture_output=True, timeout=120)
        seen = json.loads(html.unescape(done.stdout.decode().split("SEEN")[1]))
        assert "error" not in seen, seen["error"]
        return seen

    return run


def test_a_user_can_search_hover_and_ask_why(analyze, browse):
    page = analyze("ranges,reaching-definitions,own.py:Odd", "--format=html")
    assert not re.search(r"https?:|\bsrc=|@import|url\(", page)
    seen = browse(
        page,
        """
        type("MAI");
        seen.found = texts("#functions a");
        find("#functions a", "@main").click();
        await pause();
        seen.heads = texts("#heads div");
        seen.greyed = [texts(".dead .text"), texts(".unreachable .text")];
        hover(find(".value", "%slot"));
        seen.hover = [texts(".definition").length, texts(".use").length, texts("#status")[0]];
        seen.odd = [find(".fact", "script").textContent, all("#bold").length];
        find(".fact", "%n here").click();
        seen.refined = texts("#answers p")[0];
        find(".fact", "12:3 | 15:5").click();
        seen.dense = texts("#answers p");
        find(".fact", "%answer").click();
        seen.why = texts("#answers summary");
        find("#answers p", "arith.addi").querySelector("a").click();
        seen.jump = [texts("#title")[0], texts(".chosen .number")[0]];
        all("#toggles input")[1].click();
        seen.fewer = texts("#heads div");
        """,
    )
    assert seen["found"] == ["@main"]
    assert seen["heads"][2:] == ["ranges", "reaching-definitions", "Odd"]
    assert seen["greyed"] == [["%unused = affine.apply #shift(%i)"], ["^never:", "return %x : i32"]]
    assert seen["hover"][:2] == [1, 3] and "used on lines 12, 15, 21" in seen["hover"][2]
    assert "</script><b id='bold'>\"&amp;]" in seen["odd"][0] and seen["odd"][1] == 0
    assert "the edge from 'scf.if'" in seen["refined"]
    assert any("changed by 'memref.store'line 15" in each for each in seen["dense"])
    assert seen["why"][:3] == ["%answer = [42, 42]", "%y = [42, 42]", "%x = [21, 21]"]
    assert seen["jump"] == ["@twice", "3"]
    assert seen["fewer"][2:] == ["ranges", "Odd"]


def test_a_long_function_is_drawn_only_where_it_is_seen(analyze, browse):
    chain = "".join(f"%v{n + 1} = arith.addi %v{n}, %v0 : i32\n" for n in range(5000))
    text = "%v0 = arith.constant 1 : i32\n" + chain
    page = analyze("constants", "--format=html", "--why=%v4000", text=text)
    assert len(page) < 6 * len(text)
    seen = browse(
        page,
        """
        await pause();
        seen.rows = all("#code .row").length;
        seen.chosen = texts(".chosen .fact");
        const closed = all("details:not([open]) > summary");
        const last = closed.find((each) => each.textContent.startsWith("%v39"));
        const before = all("details").length;
        last.click();
        await pause();
        seen.grew = all("details").length > before;
        """,
    )
    assert seen["rows"] < 1000 and seen["chosen"] == ["%v4000 = 4001"] and seen["grew"]


def test_an_explanation_may_leave_the_function_that_is_shown(analyze, browse):
    page = analyze("constants", "--format=html", "--function=twice", "--why=%y")
    seen = browse(page, 'seen.list = texts("#functions a"); seen.why = texts("#answers code")')
    assert seen["list"] == ["@twice"] and "%x = arith.constant 21 : i32" in seen["why"]
