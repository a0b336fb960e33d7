"""Makes the picture of the HTML page: `python docs/explorer.py docs/explorer.png`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PROGRAM = """\
func.func private @offset(%row: i8, %column: i8) -> i8 {
  %four = arith.constant 4 : i8
  %start = arith.muli %row, %four : i8
  %at = arith.addi %start, %column : i8
  return %at : i8
}
func.func @lookup(%n: i8) -> i8 {
  %two = arith.constant 2 : i8
  %ten = arith.constant 10 : i8
  %unused = arith.muli %n, %n : i8
  %small = arith.cmpi ult, %n, %ten : i8
  %index = scf.if %small -> i8 {
    %at = func.call @offset(%n, %two) : (i8, i8) -> i8
    scf.yield %at : i8
  } else {
    scf.yield %ten : i8
  }
  return %index : i8
}
"""


def make_picture(output: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "lookup.mlir").write_text(PROGRAM)
        command = (
            "-m dfa analyze lookup.mlir --analysis ranges,known-bits --format html -o out.html"
        )
        subprocess.run([sys.executable, *command.split()], cwd=folder, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1160, "height": 630})
        page.goto(Path(folder, "out.html").as_uri() + "#lookup")
        page.locator(".fact", has_text="%at = [").click()
        page.locator(".value", has_text="%n").first.hover()
        page.screenshot(path=output)


if __name__ == "__main__":
    make_picture(sys.argv[1])
