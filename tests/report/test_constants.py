import json

PROGRAM = """
func.func @f() -> (i32, f32) {
  %i = arith.constant -1 : i32
  %x = arith.constant 1.5 : f32
  return %i, %x : i32, f32
}
"""


def test_constants_are_shown_as_they_are_written(dfa_cli):
    text = dfa_cli("analyze", "-", "--analysis", "constants", stdin=PROGRAM).stdout
    assert "%i = -1\n" in text and "%x = 1.500000e+00\n" in text
    done = dfa_cli("analyze", "-", "--analysis", "constants", "--format", "json", stdin=PROGRAM)
    function = json.loads(done.stdout)["analyses"]["constants"][-1]
    assert [each["fact"] for each in function["values"]] == [-1, "1.500000e+00"]
