"""Lines that differ only in their symbols are parsed once. That must never show through."""

import pytest

import dfa
from dfa.errors import ParseError, VerifyError
from dfa.ir import Dialect, IntegerAttr
from dfa.text import SYMBOL_REF, Format, Syntax, parse, to_text

NAMES = ["a", "b", "c", '"d e"', '"f"', '"g@h"', '"i\\0Aj"', '"%k"', "l.$", "a1"]


def module_of(line, names=NAMES):
    lines = [line.replace("NAME", name).replace("ID", str(at)) for at, name in enumerate(names)]
    return "module {\n" + "\n".join(lines) + "\n}\n"


def one_by_one(text):
    """No line is remembered if another op follows on it."""
    return parse(text.replace("\n", " "))


@pytest.mark.parametrize(
    "line",
    [
        "%ID = llvm.mlir.addressof @NAME : !llvm.ptr",
        "llvm.call @NAME() : () -> ()",
        "llvm.call @NAME() {other = @NAME} : () -> ()",
        'llvm.call @NAME() {other = [@a], text = "@b"} : () -> ()',
        'llvm.call @NAME() {x = "@", y = "ID"} : () -> ()',
        "llvm.call @a() {other = #my.thing<@NAME>} : () -> ()",
        "func.call @NAME() : () -> ()",
        "llvm.comdat_selector @NAME any",
        "llvm.func @NAME(%x: i32) comdat(@a::@NAME) attributes {personality = @a} {\n"
        "llvm.return\n}",
        "llvm.func @fID() comdat(@NAME::@b) {\nllvm.return\n}",
        'func.func @NAME(%xID: i1 loc("a"), %y: i8) -> i1 {\nreturn %xID : i1\n} loc("ID")',
        "func.func @NAME(i1) {\n^bb0(%x: i1):\nreturn\n}",
        "gpu.func @NAME(%x: i1) workgroup(%y: memref<i1>) {\ngpu.return\n}",
        "gpu.module @NAME {\n}",
        "gpu.module @NAME [#nvvm.target] {\ngpu.func @NAME() kernel {\ngpu.return\n}\n}",
    ],
)
@pytest.mark.parametrize("generic", [False, True])
def test_each_line_keeps_its_own_symbols(line, generic):
    text = module_of(line)
    module, wanted = parse(text), one_by_one(text)
    assert [op.shape for op in module.walk()] == [op.shape for op in wanted.walk()]
    assert [op.offset for op in module.walk()] == [op.offset for op in wanted.walk()]
    printed = to_text(module, generic=generic)
    assert [op.shape for op in parse(printed).walk()] == [op.shape for op in wanted.walk()]


def test_kernels_and_their_modules_form_families():
    text = module_of("gpu.module @NAME {\ngpu.func @NAME() kernel {\ngpu.return\n}\n}", "abcd")
    ops = parse(text).walk()
    for name in ("gpu.module", "gpu.func"):
        first, *_, last = [op.shape for op in ops if op.name == name]
        assert first is not last and first.family is last.family is not None


def test_calls_and_functions_form_families():
    text = module_of("llvm.func @NAME() {\nllvm.call @NAME() : () -> ()\nllvm.return\n}", "abcd")
    functions = parse(text).body.ops
    assert functions[0].shape.family is functions[-1].shape.family is not None
    first, last = [functions[at].regions[0].entry.first.shape for at in (0, -1)]
    assert first is not last and first.family is last.family is not None


@pytest.mark.parametrize(
    ("last", "error", "message"),
    [
        ("@z(%x: i1, %x: i1) {\nreturn\n}", ParseError, ":11:22: error: '%x' is already defined"),
        ("@z(%x: i1, %^y: i1) {\nreturn\n}", ParseError, ":11:22: error: expected a value's name"),
        ("@z::@y(%x: i1, %y: i1) {\nreturn\n}", ParseError, ":11:13: error: expected '\\('"),
        ("@a(%x: i1, %y: i1) {\nreturn\n}", VerifyError, ":11:1: error: .*'@a' is already"),
        ("@z(%x: i1, %y: i1) {\n}", VerifyError, ":11:1: error: .*empty block"),
    ],
)
def test_a_fault_in_a_known_header_is_located(last, error, message):
    good = module_of("func.func @NAME(%x: i1, %y: i1) {\nreturn\n}", "abc")
    with pytest.raises(error, match=message):
        dfa.parse(good.removesuffix("}\n") + f"func.func {last}\n}}\n")


def test_a_known_header_still_needs_a_body():
    good = module_of("func.func @NAME() {\nreturn\n}", "abc")
    with pytest.raises(ParseError, match=":11:16: error: a function's body cannot be empty"):
        parse(good.removesuffix("}\n") + "func.func @z() {\n}\n}\n")


def test_a_shared_header_is_not_printed_for_other_arguments():
    module = parse(module_of("func.func @NAME(%x: i1) {\nreturn\n}", "abcd"))
    module["c"].regions[0].entry.erase_arguments([0])
    module["d"].regions[0].take_blocks()
    text = to_text(module)
    assert "@b(%x: i1) {" in text and 'sym_name = "c"' in text and "func.func @d(i1)\n" in text


def test_a_users_op_may_depend_on_the_name():
    def count(reader, draft):
        draft.attributes["length"] = IntegerAttr.get(len(draft.attributes["to"].path[0]))

    form = Format("$to custom<Count>", Count=Syntax(count, lambda out: out.take("length")))
    Dialect.get("families").op("use", properties={"to": SYMBOL_REF}, format=form)
    module = parse(module_of("families.use @NAME", ["a", "bb", "ccc", "dddd"]))
    assert [op.attr("length").value for op in module.body.ops] == [1, 2, 3, 4]
