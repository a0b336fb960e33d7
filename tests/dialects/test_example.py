"""examples/test_dialect.py, in a process of its own so that `test.` ops stay unknown elsewhere."""

import pytest

LOAD = "opt", "--load", "examples/test_dialect.py", "-"
BOUNDS = "{smax = 2 : si8, smin = 1 : si8, umax = 2 : ui8, umin = 1 : ui8}"
TEXT = f"""module {{
  func.func @f(%a: index, %b: index) {{
    test.isolated_region %a {{
      %b = test.with_bounds {BOUNDS} : i8
      %c = test.reflect_bounds %b : i8
      "test.consume"(%a, %c) : (index, i8) -> ()
    }}
    return
  }}
}}
"""


def test_an_isolated_region_keeps_names_that_are_in_use_outside(dfa_cli, mlir_opt):
    printed = dfa_cli(*LOAD, stdin=TEXT).stdout
    assert printed.strip() == TEXT.strip() and "test.isolated_region %arg0" in mlir_opt(printed)


def test_an_operand_that_cannot_name_an_argument_makes_the_op_generic(dfa_cli):
    text = """
        %pair:2 = "my.pair"() : () -> (index, index)
        "test.isolated_region"(%pair#1) ({ ^a(%a: index): "my.end"() : () -> () }) : (index) -> ()
    """
    assert '"test.isolated_region"(%pair#1)' in dfa_cli(*LOAD, stdin=text).stdout


@pytest.mark.parametrize("use", ["%b", "%later"])
def test_an_isolated_region_sees_no_name_from_outside(dfa_cli, use):
    text = f"""%a, %b = "my.pair"() : () -> (index, index)
        test.isolated_region %a {{ "my.use"({use}) : (index) -> () }}
        %later = "my.def"() : () -> index
    """
    assert f"the value '{use}' is not defined" in dfa_cli(*LOAD, stdin=text).stderr
