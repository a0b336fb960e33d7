"""The page in headless Chromium, driven by real keys and a real mouse."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tool):
    program = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(browser, tmp_path):
    """`browse(html)` is the open page. An error in its script fails the test."""
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    page.close()
    assert errors == []


def texts(page, query):
    return page.locator(f"{query}:visible").all_text_contents()


def find(page, query, text):
    return page.locator(f"{query}:visible", has_text=text).first


def test_the_search_box_takes_keys(analyze, browse):
    page = browse(analyze("constants", "--format=html"))
    everything = texts(page, "#functions a")
    expect(page.locator("#title")).to_have_text("@twice")
    page.keyboard.type("/MAIx")
    expect(page.locator("#search")).to_have_value("MAIx")
    page.keyboard.press("Enter")
    assert texts(page, "#functions a") == []
    page.keyboard.press("Backspace")
    assert texts(page, "#functions a") == ["@main"]
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("@main")
    page.keyboard.press("Home")
    page.keyboard.type("/")
    expect(page.locator("#search")).to_have_value("/MAI")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    assert texts(page, "#functions a") == everything
    page.keyboard.press("Tab")
    expect(page.locator("#search")).not_to_be_focused()


def test_a_user_can_hover_and_ask_why(analyze, browse):
    html = analyze("ranges,reaching-definitions,own.py:Odd", "--format=html")
    assert not re.search(r"https?:|\bsrc=|@import|url\(", html)
    page = browse(html)
    find(page, "#functions a", "@main").click()
    expect(page.locator("#title")).to_have_text("@main")
    assert texts(page, "#heads div")[2:] == ["ranges", "reaching-definitions", "Odd"]
    assert texts(page, ".dead .text") == ["%unused = affine.apply #shift(%i)"]
    assert texts(page, ".unreachable .text") == ["^never:", "return %x : i32"]
    find(page, ".value", "%slot").hover()
    assert (len(texts(page, ".definition")), len(texts(page, ".use"))) == (1, 3)
    assert "used on lines 12, 15, 21" in texts(page, "#status")[0]
    assert "</script><b id='bold'>\"&amp;]" in find(page, ".fact", "script").text_content()
    assert page.locator("#bold").count() == 0

    def ask(fact):
        page.keyboard.press("Escape")
        expect(page.locator("#why")).to_be_hidden()
        find(page, ".fact", fact).click()
        return texts(page, "#answers p")

    assert "the edge from 'scf.if'" in ask("%n here")[0]
    assert any("changed by 'memref.store'line 15" in each for each in ask("12:3 | 15:5"))
    ask("%answer")
    why = texts(page, "#answers summary")
    assert why[:3] == ["%answer = [42, 42]", "%y = [42, 42]", "%x = [21, 21]"]
    find(page, "#answers p", "arith.addi").locator("a").click()
    assert texts(page, "#title") + texts(page, ".chosen .number") == ["@twice", "3"]
    page.locator("#toggles input").nth(1).click()
    assert texts(page, "#heads div")[2:] == ["ranges", "Odd"]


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
