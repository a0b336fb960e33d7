"""Long lists of numbers and hexadecimal data, which are checked in bulk."""

import random

import pytest

import dfa

ROWS, COLUMNS = 20, 30


def constant(elements, element):
    type = f"tensor<{ROWS}x{COLUMNS}x{element}>"
    return f"func.func @f() {{\n  %0 = arith.constant dense<{elements}> : {type}\n  return\n}}\n"


def listed(words, comma=", "):
    rows = [comma.join(words[at : at + COLUMNS]) for at in range(0, ROWS * COLUMNS, COLUMNS)]
    return f"[{comma.join(f'[{row}]' for row in rows)}]"


def reprinted(text):
    try:
        return dfa.to_text(dfa.parse(text))
    except dfa.ParseError:
        return ""


def value_of(text):
    return next(op for op in dfa.parse(text).walk() if op.results).attr("value")


WORDS = {
    "f32": ["1.5", "-2.e3", "0x7FC00000", "3.000000e-05"],
    "f8E5M2": ["1.5", "0x7C"],
    "i8": ["0", "255", "-128", "17"],
    "ui8": ["0", "255"],
    "index": ["0", "-9223372036854775808"],
    "i1": ["true", "false"],
    "complex<f32>": ["(1.0,2.0)", "(-1.0, 0x7F800000)"],
}
ODD = "256 -129 -1 1e5 1.5 007 0x1FFFFFFFF - true (1.0) [1] 9223372036854775808".split()
ODD += ["", "1 2", "1.0 2.0", "1, 1", "1.0]", "1 // a > comment\n", '"a"']


def test_a_long_list_means_what_it_does_in_mlir(mlir_each):
    choices, texts = random.Random(0), []
    for element, words in WORDS.items():
        usual = choices.choices(words, k=ROWS * COLUMNS)
        texts += [constant(listed(usual, comma), element) for comma in (", ", ",", " ,\n\t")]
        texts += [constant(listed([*usual[:99], odd, *usual[100:]]), element) for odd in ODD]
    printed = [reprinted(text) for text in texts]
    theirs = mlir_each(texts)
    assert [bool(each) for each in printed] == [bool(each) for each in theirs]
    assert mlir_each([each for each in printed if each]) == [each for each in theirs if each]


def test_the_layout_of_a_long_list_does_not_count():
    numbers = [at % 200 - 100 for at in range(ROWS * COLUMNS)]
    one, other = (value_of(constant(listed([*map(str, numbers)], c), "i8")) for c in (", ", "\n,"))
    assert one is other
    assert one.values() == tuple(number % 256 for number in numbers)


@pytest.mark.parametrize("last", ["0", "0G", " 0", "0é"])
def test_a_fault_at_the_end_of_long_data_is_found(last):
    with pytest.raises(dfa.ParseError):
        dfa.parse(constant(f'"0x{"00" * (8 * ROWS * COLUMNS - 1)}{last}"', "i64"))


def test_booleans_may_have_a_byte_each_as_later_versions_of_mlir_write_them():
    data = f'"0x{"0100" * (ROWS * COLUMNS // 2)}"'
    assert data in reprinted(constant(data, "i1"))


def test_long_lines_that_start_alike_stay_apart(dfa_cli):
    lines = [
        f'    %{at} = arith.constant dense<"0x{"00" * 39_999}0{at % 3}"> : tensor<40000xi8>\n'
        for at in range(6)
    ]
    text = f"module {{\n  func.func @f() {{\n{''.join(lines)}    return\n  }}\n}}\n"
    assert reprinted(text) == text
    assert dfa_cli("opt", "-", stdin=text).stdout == text


def test_a_file_that_is_mapped_reads_and_writes_like_any_other(tmp_path, dfa_cli):
    line = f'    %0 = arith.constant dense<"0x{"0A" * 9_000_000}"> : tensor<9000000xi8>\n'
    text = f"module {{\n  func.func @f() {{\n{line}    return\n  }}\n}}\n"
    path = tmp_path / "weights.mlir"
    path.write_bytes(("\ufeff// \u00e9\n" + text).replace("\n", "\r\n").encode())
    assert dfa_cli("opt", str(path), "-o", str(path)).returncode == 0
    same = path.read_text() == text
    assert same
