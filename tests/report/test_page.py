"""The page in headless Chromium, driven by real keys and a real mouse."""

import functools
import itertools
import json
import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

NINE = (
    "ranges,constants,known-bits,liveness,aliases,memory,relations,conditions,reaching-definitions"
)
LONG = "x" * 700 + "THE END"
SMALL = f"""\
#map = affine_map<(d0) -> (d0 + 1)>
func.func private @pair_of_words(%x: i32) -> i32 {{
  %y = arith.addi %x, %x : i32
  return %y : i32
}}
func.func private @pair(%x: i32) -> (i32, i32) {{
  return %x, %x : i32, i32
}}
func.func @"größe"() attributes {{a = "\\\\C3\\\\B6 \\E2\\80\\AE \\FF", b = "{LONG}"}} {{
  return
}}
func.func @main(%n: i32, %c: i1, %i: index, %m: memref<i32>) -> (i32, index) {{
  %r:2 = call @pair(%n) : (i32) -> (i32, i32)
  %unused = scf.if %c -> i32 {{
    scf.yield %r#0 : i32
  }} else {{
    scf.yield %n : i32
  }}
  %stores = scf.if %c -> i32 {{
    memref.store %n, %m[] : memref<i32>
    scf.yield %n : i32
  }} else {{
    scf.yield %n : i32
  }}
  scf.while : () -> () {{
    scf.condition(%c)
  }} do {{
    scf.yield
  }}
  %j = affine.apply #map(%i)
  return %r#1, %j : i32, index
}}
"""
TWO_CALLS = """\
func.func private @pick(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %is = arith.cmpi eq, %x, %one : i32
  cf.cond_br %is, ^same, ^other
^same:
  return %one : i32
^other:
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func @main() -> (i32, i32) {
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %a = call @pick(%one) : (i32) -> i32
  %b = call @pick(%five) : (i32) -> i32
  return %a, %b : i32, i32
}
"""
SWEEP = """\
func.func @sweep(%a: memref<64x64xf32>) {
  affine.for %i = 1 to 64 {
    affine.for %j = 0 to 63 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<64x64xf32>
      affine.store %x, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
"""
DIVIDE = """\
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divsi %x, %zero : i32 loc("<b>.c":7:2)
  return %q : i32
}
"""
FIVES = """\
from dfa import Diagnostic
from dfa.analyses.constants import Constants

class Fives(Constants):
    def diagnose(self, op, facts):
        if op.name == "arith.addi" and facts[op.operands[0]] == 5:
            yield Diagnostic("warning", op, "<b>five</b>")
"""
C_PROGRAM = (
    'const char *name = "large";\nstatic int mask(int x) { return x & 1023; }\n'
    "int large(int n) {\n  int sum = 0;\n"
    + "".join(f"  if (n > {n}) sum += mask(n + {n}) * 3;\n" for n in range(120))
    + "  return sum;\n}\n"
)


@pytest.fixture(scope="module")
def browser(tool):
    program = tool("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser.new_context(offline=True)


@pytest.fixture
def browse(browser, tmp_path):
    """`browse(html)` is the open page. An error in its script fails the test."""
    page, errors, numbers = browser.new_page(), [], itertools.count()
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(html, address=""):
        path = tmp_path / f"page{next(numbers)}.html"
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for each in browser.pages:
        each.close()
    assert errors == []


@pytest.fixture(scope="module")
def page_of(dfa_cli):
    @functools.cache
    def make(text, names, *words):
        done = dfa_cli("analyze", "-", "--analysis", names, "--format=html", *words, stdin=text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return make


@pytest.fixture(scope="module")
def large(tool, page_of):
    """The page of a C program, whose function `large` has about 2,000 lines."""
    clang = [tool("clang"), "-xc", "-", "-S", "-emit-llvm", "-o-"]
    text = subprocess.check_output(clang, input=C_PROGRAM, text=True)
    text = subprocess.check_output([tool("mlir-translate"), "--import-llvm"], input=text, text=True)
    return page_of(text, "ranges,known-bits,liveness")


def texts(page, query):
    return page.locator(f"{query}:visible").all_text_contents()


def find(page, query, text):
    return page.locator(f"{query}:visible", has_text=text).first


def settle(page):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def rows_in_view(page):
    settle(page)
    return page.evaluate("""() => {
      const code = document.getElementById("code"), { top, bottom } = code.getBoundingClientRect();
      return [...code.querySelectorAll(".row")].filter((row) => {
        const box = row.getBoundingClientRect();
        return box.bottom > top + 2 && box.top < bottom - 2;
      }).map((row) => row.firstChild.textContent + " " + row.children[1].textContent);
    }""")


def scroll(page, distance):
    """Turns the wheel under the pointer, and waits for the listing to arrive."""
    top = page.locator("#code").evaluate("(code) => code.scrollTop")
    page.mouse.wheel(0, distance)
    for _ in range(500):
        now = page.locator("#code").evaluate("(code) => code.scrollTop")
        if abs(now - top) >= abs(distance) - 1 and rows_in_view(page):
            return
    pytest.fail("the listing did not scroll")


def deep_inside(page):
    """Scrolls far into a long function, and gives the last fact in view about a call."""
    page.locator("#code").hover()
    scroll(page, 20_000)
    line = [row for row in rows_in_view(page)[:-1] if "@mask" in row][-1].split()[0]
    return page.locator(f"#code .row:has(.number:text-is('{line}'))")


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def test_back_returns_to_the_line_that_was_left(large, browse):
    page = browse(large, "#large")
    deep_inside(page).locator(".fact").first.click()
    left = rows_in_view(page)
    find(page, "#answers p", "llvm.and").locator("a").click()
    expect(page.locator("#title")).to_have_text("@mask")
    page.go_back()
    expect(page.locator("#title")).to_have_text("@large")
    assert rows_in_view(page) == left

    product = page.locator(".chosen + .row")
    product.locator(".value").last.click()
    left = rows_in_view(page)
    find(page, "#answers p", "llvm.mlir.constant").locator("a").click()
    assert rows_in_view(page) != left
    page.go_back()
    assert rows_in_view(page) == left
    page.go_forward()
    assert "llvm.mlir.constant" in texts(page, ".chosen .text")[0]


def test_a_reload_and_a_new_tab_show_the_same_place(large, browse, browser):
    page = browse(large, "#large")
    deep_inside(page).locator(".value").first.click()
    seen = rows_in_view(page), texts(page, "#answers")
    page.reload()
    assert (rows_in_view(page), texts(page, "#answers")) == seen
    with browser.expect_page() as opened:
        find(page, "#answers p", "llvm.and").locator("a").click(modifiers=["ControlOrMeta"])
    expect(opened.value.locator("#title")).to_have_text("@mask")
    expect(opened.value.locator(".chosen")).to_contain_text("llvm.and")


def test_an_address_wins_over_why_and_may_be_wrong(page_of, browse):
    html = page_of(TWO_CALLS, "constants", "--why=%one")
    assert texts(browse(html, "#main"), "#title") == ["@main"]
    for address in ("?line=999&why=value.999", "?row=-1&why=fact.0.x", "?why=constructor"):
        page = browse(html, "#main" + address)
        assert texts(page, "#title") + texts(page, "#why") == ["@main"]
    assert texts(browse(html, "#%"), "#title") == ["@pick"]


def test_the_keyboard_alone_reaches_values_facts_and_causes(page_of, browse):
    page = browse(page_of(TWO_CALLS, "ranges"), "#main")

    def press_until(key, text):
        for _ in range(30):
            page.keyboard.press(key)
            if re.fullmatch(text, focused(page)):
                expect(page.locator(":focus")).to_have_css("outline-style", "solid")
                return
        pytest.fail(f"{key} does not reach {text}")

    press_until("Tab", "%one")
    press_until("ArrowDown", "%b")
    press_until("ArrowRight", r"%b = \[.*")
    page.keyboard.press("Enter")
    press_until("ArrowDown", "line 9 in @pick")
    page.keyboard.press("Escape")
    assert focused(page).startswith("%b = [") and not page.locator("#why").is_visible()
    page.keyboard.press("Enter")
    press_until("Tab", "line 8 in @pick")
    page.keyboard.press("Enter")
    assert texts(page, "#title") + texts(page, ".chosen .number") == ["@pick", "8"]
    page.keyboard.press("Escape")
    assert focused(page) == "%y"


def test_marks_outlast_scrolling_and_can_be_stepped_through(large, browse):
    page = browse(large, "#large")
    page.locator("#code").hover()
    while not texts(page, ".row:has-text('llvm.store')"):
        scroll(page, 1000)
    slot = find(page, "#code .row", "llvm.store %arg0").locator(".value").last
    slot.scroll_into_view_if_needed()
    name = slot.text_content()
    slot.hover()
    page.locator("#code").hover(position={"x": 5, "y": 100})
    scroll(page, 20_000)
    same = page.locator(f".value:text-is('{name}')")
    assert same.count() == len(texts(page, ".use")) + 1 and same.count() > 30
    lines = []
    for key in "npp":
        page.keyboard.press(key)
        assert focused(page) == name
        expect(page.locator(":focus")).to_be_in_viewport()
        lines += texts(page, ".chosen .text")
    assert [re.search(r"llvm\.(\w+)", line)[1] for line in lines] == ["load", "store", "alloca"]
    page.locator("#previous").click()
    expect(page.locator(".chosen .use")).to_be_in_viewport()
    assert texts(page, ".row:has(.use) .number")[-1:] == texts(page, ".chosen .number")


def test_one_of_several_results_marks_their_definition(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#main")
    find(page, ".value", "%r#1").hover()
    assert texts(page, ".definition") + texts(page, ".use") == ["%r:2", "%r#1"]
    find(page, ".value", "%r:2").click()
    assert texts(page, ".use") == ["%r#0", "%r#1"]
    assert {"%r#0 = dead", "%r#1 = live"} <= set(texts(page, "#answers summary"))


@pytest.mark.parametrize("names", ["ranges,liveness", NINE])
def test_no_number_breaks_at_any_width(names, page_of, browse):
    page = browse(page_of(SMALL, names), "#main")
    for width in (1280, 640, 390):
        page.set_viewport_size({"width": width, "height": 720})
        settle(page)
        pieces = page.evaluate("""() => [...document.querySelectorAll(".fact")].flatMap((fact) =>
          [...fact.textContent.matchAll(/-?\\d+|[a-z]+/g)].map(({ 0: word, index }) => {
            const range = new Range();
            range.setStart(fact.firstChild, index);
            range.setEnd(fact.firstChild, index + word.length);
            return [word, range.getClientRects().length, range.getBoundingClientRect().right];
          }))""")
        assert "18446744073709551615" in [word for word, _, _ in pieces]
        assert [word for word, lines, right in pieces if lines > 1 or right > width] == []
        assert page.locator("#code .text").first.bounding_box()["width"] > 280
    page.keyboard.type("/pair\n")
    expect(page.locator("#title")).to_have_text("@pair")
    page.locator("#menu").click()
    find(page, "#functions a", "@pair_of_words").click()
    assert texts(page, "#title") + texts(page, "#functions a") == ["@pair_of_words"]


def test_a_long_line_can_be_read_to_its_end(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#gr%C3%B6%C3%9Fe")
    assert "THE END" not in texts(page, "#code")[0]
    find(page, "#code button", "more characters").click()
    assert LONG in texts(page, "#code")[0]
    page.keyboard.press("Enter")
    assert "THE END" not in texts(page, "#code")[0]


def test_unticking_a_column_keeps_the_place(large, browse):
    page = browse(large, "#large")
    page.locator("#code").hover()
    for _ in range(8):
        scroll(page, 2000)
    top = rows_in_view(page)[0]
    for columns in (["ranges", "liveness"], ["ranges", "known-bits", "liveness"]):
        find(page, "#toggles label", "known-bits").click()
        assert rows_in_view(page)[0] == top
        assert page.locator("#heads .cell").all_text_contents() == columns


def test_end_goes_to_the_last_line_at_once(large, browse):
    page = browse(large, "#large")
    page.locator("#code .number").first.click()
    page.keyboard.press("End")
    page.wait_for_timeout(500)  # Rows that are drawn late must not push the end away.
    assert "llvm.return" in rows_in_view(page)[-2]
    page.keyboard.press("PageUp")
    assert "llvm.return" not in "".join(rows_in_view(page))
    page.keyboard.press("Home")
    assert "@large" in rows_in_view(page)[0]


def test_an_unused_op_with_regions_is_grey_unless_it_stores_or_may_not_end(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#main")
    dead = texts(page, ".dead .text")
    assert len(dead) == 5 and dead[0].startswith("%unused = scf.if")


def test_an_uncalled_function_is_grey(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#pair_of_words")
    assert texts(page, ".unreachable .text") == texts(page, "#code .text")
    find(page, "#functions a", re.compile("^@pair$")).click()
    assert texts(page, ".unreachable") == []


@pytest.mark.parametrize("name", ["reaching-definitions", "slot-liveness", "memory", "relations"])
def test_a_value_has_the_explanation_that_the_text_gives(name, analyze, browse):
    value = "%slot" if name == "slot-liveness" else "%kept"
    steps = re.findall(r"in.mlir:(\d+):.*: (.*)", analyze(name, f"--why={value}"))
    page = browse(analyze(name, "--format=html", f"--why={value}"))
    asked = texts(page, "#answers p")
    assert steps and all(any(f"{why}line {at} " in p for p in asked) for at, why in steps)
    page.keyboard.press("Escape")
    find(page, ".value", value).click()
    assert texts(page, "#answers p") == asked


def test_why_answers_for_every_value_of_the_name(page_of, browse):
    page = browse(page_of(TWO_CALLS, "constants", "--why=%one"))
    assert texts(page, "#answers summary").count("%one = 1") == 2
    find(page, "#answers h3 a", "line 12 in @main").click()
    assert texts(page, "#title") + texts(page, ".chosen .number") == ["@main", "12"]


def test_enter_in_the_search_box_takes_the_exact_match(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#main")
    page.keyboard.type("/pair\n")
    assert texts(page, "#title") == ["@pair"]


def test_the_search_box_takes_keys(page_of, browse):
    page = browse(page_of(SMALL, "liveness"))
    everything = texts(page, "#functions a")
    page.keyboard.type("/MAIx\n")
    assert texts(page, "#functions a") == []
    page.keyboard.press("Backspace")
    assert texts(page, "#functions a") == ["@main"]
    page.keyboard.press("Home")
    page.keyboard.type("/np")
    expect(page.locator("#search")).to_have_value("/npMAI")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    assert texts(page, "#functions a") == everything
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert texts(page, "#title") == everything[1:2]


def test_an_alias_shows_its_definition(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#main")
    page.get_by_text("#map").click()
    assert texts(page, "#answers p") == ["#map = affine_map<(d0) -> (d0 + 1)>"]


def test_names_outside_ascii_are_letters_and_other_escapes_stay(page_of, browse):
    page = browse(page_of(SMALL, "liveness"), "#gr%C3%B6%C3%9Fe")
    assert r'@"größe"() attributes {a = "\\C3\\B6 \E2\80\AE \FF"' in texts(page, "#code .text")[0]


def test_the_panel_leaves_the_clicked_line_in_view_and_closes_with_its_function(large, browse):
    page = browse(large, "#large")
    fact = deep_inside(page).locator(".fact").first
    fact.click()
    expect(fact).to_be_in_viewport(ratio=0.9)
    assert re.fullmatch(r"line \d+ in @mask", texts(page, "#answers p a")[0])
    find(page, "#functions a", "@mask").click()
    expect(page.locator("#why")).to_be_hidden()


def test_a_c_program_opens_on_a_function(large, browse):
    assert texts(browse(large), "#title") == ["@large"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_dead_code_has_enough_contrast(scheme, analyze, browse):
    page = browse(analyze("liveness", "--format=html"), "#main")
    page.emulate_media(color_scheme=scheme)

    def luminance(query, name):
        style = "(each, name) => [getComputedStyle(each)[name], getComputedStyle(each).opacity]"
        colour, opacity = page.locator(query).first.evaluate(style, name)
        assert opacity == "1"
        channels = [
            ((int(each) / 255 + 0.055) / 1.055) ** 2.4 for each in re.findall(r"\d+", colour)
        ]
        return 0.05 + 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]

    ink, paper = luminance(".dead .text", "color"), luminance("body", "backgroundColor")
    assert max(ink / paper, paper / ink) >= 4.5


def test_a_loop_lists_its_dependences(page_of, browse):
    page = browse(page_of(SWEEP, "dependences"))
    assert texts(page, ".row:has(.fact:text-is('parallel')) .number") == ["3"]
    find(page, ".fact", "sequential").click()
    assert texts(page, ".chosen .number") == ["2"]
    assert texts(page, ".named .number") == ["4", "5"]
    assert "flow dependence from 5:7 to 4:12 at (1, -1)" in texts(page, "#answers summary")
    find(page, "#answers summary a", "5:7").click()
    assert "affine.store" in texts(page, ".chosen .text")[0]
    find(page, ".fact", "no dependence").click()
    assert "independent" in texts(page, "#answers summary")


def test_facts_are_shown_by_calling_context(page_of, browse):
    page = browse(page_of(TWO_CALLS, "constants,live-values", "--contexts=8"), "#pick")
    assert {"[1] %x = 1", "[2] %x = 5", "[1] unreachable"} <= set(texts(page, ".fact"))
    find(page, ".fact", "%x = 5").click()
    assert "%five = 5" in texts(page, "#answers summary")
    assert "%one = 1" not in texts(page, "#answers summary")
    find(page, ".value", "%x").click()
    assert "when called from hereline 15 in @main" in "".join(texts(page, "#answers p"))
    page.locator("#contexts select").first.focus()
    page.keyboard.press("ArrowDown")
    assert "%x = 1" in texts(page, ".fact") and "%x = 5" not in "".join(texts(page, ".fact"))
    assert texts(page, ".unreachable .text")[0] == "^other:"
    page.locator("#contexts a").click()
    assert texts(page, "#title") + texts(page, ".chosen .number") == ["@main", "14"]
    page.go_back()
    expect(page.locator("#contexts select").first).to_have_value("1")


def test_findings_are_listed_with_their_paths(dfa_cli, tmp_path, browse):
    (tmp_path / "calls.mlir").write_text(TWO_CALLS)
    (tmp_path / "divide.mlir").write_text(DIVIDE)
    done = dfa_cli("lint", "calls.mlir", "divide.mlir", "--format=html", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    page = browse(done.stdout)
    assert texts(page, "#file") + texts(page, ".chosen .number") == ["divide.mlir", "3"]
    assert "division-by-zero" in texts(page, ".chosen .finding")[0]
    assert "(from <b>.c:7:2)" in texts(page, "#answers li")[0]
    find(page, "#functions a", "calls.mlir: @pick").click()
    find(page, "#code a.label", "^other").click()
    assert texts(page, "#file") + texts(page, ".chosen .text") == ["calls.mlir", "^other:"]
    find(page, "#findings a", "line 3 in divide.mlir: @f").click()
    assert texts(page, "#title") == ["@f"]


def test_the_path_of_a_finding_leads_through_its_callers(dfa_cli, tmp_path, browse):
    (tmp_path / "own.py").write_text(FIVES)
    words = ["-", "--analysis=own.py:Fives", "--contexts=8", "--format=html"]
    page = browse(dfa_cli("analyze", *words, stdin=TWO_CALLS, cwd=tmp_path).stdout)
    assert texts(page, ".finding") == ["warning <b>five</b>"]
    assert texts(page, "#answers a") == ["line 8 in @pick", "line 15 in @main"]
    find(page, "#answers li", "called from here").locator("a").click()
    assert texts(page, "#title") + texts(page, ".named .number") == ["@main", "15"]
    expect(page.locator("#why")).to_contain_text("<b>five</b>")


def test_a_user_can_hover_and_ask_why(analyze, browse):
    html = analyze("ranges,reaching-definitions,own.py:Odd", "--format=html")
    assert not re.search(r"https?:|\bsrc=|@import|url\(", html)
    page = browse(html)
    find(page, "#functions a", "@main").click()
    assert texts(page, ".dead .text") == ["%unused = affine.apply #shift(%i)"]
    assert texts(page, ".unreachable .text") == ["^never:", "return %x : i32"]
    find(page, ".value", "%slot").hover()
    assert (len(texts(page, ".definition")), len(texts(page, ".use"))) == (1, 3)
    assert "used on lines 12, 15, 21" in texts(page, "#status")[0]
    assert "</script><b id='bold'>\"&amp;]" in find(page, ".fact", "script").text_content()

    def ask(fact):
        page.keyboard.press("Escape")
        expect(page.locator("#why")).to_be_hidden()
        find(page, ".fact", fact).click()
        return texts(page, "#answers p")

    assert ask("script") and page.locator("#bold").count() == 0
    assert "the edge from 'scf.if'" in ask("%n here")[0]
    assert any("changed by 'memref.store'line 15" in each for each in ask("12:3 | 15:5"))
    ask("%answer")
    why = texts(page, "#answers summary")
    assert why[:3] == ["%answer = [42, 42]", "%y = [42, 42]", "%x = [21, 21]"]
    find(page, "#code .symbol", "@twice").click()
    assert texts(page, "#title") == ["@twice"]


def test_a_long_function_is_drawn_only_where_it_is_seen(analyze, browse):
    chain = "".join(f"%v{n + 1} = arith.addi %v{n}, %v0 : i32\n" for n in range(5000))
    text = "%v0 = arith.constant 1 : i32\n" + chain
    html = analyze("constants", "--format=html", "--why=%v4000", text=text)
    assert len(html) < 6 * len(text)
    page = browse(html)
    expect(page.locator(".chosen .fact")).to_have_text("%v4000 = 4001")
    assert page.locator("#code .row").count() < 1000
    before = page.locator("details").count()
    find(page, "details:not([open]) > summary", "%v39").click()
    expect(page.locator("details").nth(before)).to_be_attached()


def test_an_explanation_may_leave_the_function_that_is_shown(analyze, browse):
    page = browse(analyze("constants", "--format=html", "--function=twice", "--why=%y"))
    assert texts(page, "#functions a") == ["@twice"]
    assert "%x = arith.constant 21 : i32" in texts(page, "#answers code")
    assert "line 7 in @main" in texts(page, "#answers .place")


def test_a_long_explanation_is_cut_unless_it_was_asked_for(page_of):
    views = "".join(
        f"%m{n + 1} = memref.cast %m{n} : memref<i8> to memref<i8>\n" for n in range(210)
    )
    text = "func.func @f(%m0: memref<i8>) {\n" + views + "return\n}"
    plain, asked = page_of(text, "memory"), page_of(text, "memory", "--why=%m210")
    assert "11 more steps are left out; ask with --why" in plain

    def steps(html):
        (part,) = json.loads(re.search(r'application/json">(.*)</script>', html)[1])
        (analysis,) = part["analyses"]
        pending = [analysis["entryOf"][-1]]
        for entry in pending:
            fact, *causes = analysis["entries"][entry]
            pending += causes if fact < 0 else causes[0][2:]
        return len(pending)

    assert (steps(plain), steps(asked)) == (202, 211)
