import pytest

import dfa
from dfa.analyses.constants import Constants
from dfa.testing import Program, check_analysis

TEXT = "func.func @main() -> i8 { %one = arith.constant 1 : i8 return %one : i8 }"


def test_a_program_is_given_as_text_as_a_module_or_by_its_path(tmp_path):
    path = tmp_path / "one.mlir"
    path.write_text(TEXT)
    report = check_analysis(
        Constants, programs=[TEXT, dfa.parse(TEXT), path, str(path)], examples=0
    )
    assert report.checked == 4


def test_a_missing_file_is_named():
    with pytest.raises(dfa.DfaError, match="cannot read 'absent"):
        check_analysis(Constants, programs=["absent.mlir"])


@pytest.mark.parametrize("end", ["\r\n", " \n"])
def test_an_input_line_may_end_in_blanks(end):
    program = Program.read(f"// input: @main(){end}{TEXT}", count=0)
    assert list(map(str, program.inputs)) == ["@main()"]
