"""A declaration takes effect on the modules that were read before it."""

import gc

import pytest

import dfa
from dfa.analyses.constants import Constants
from dfa.interfaces import Add, Computes, Effects, Mul, Pure
from dfa.ir import TERMINATOR, Dialect, lookup


def read(dialect):
    return dfa.parse(f"""
    func.func @f() -> i32 {{
      %a = arith.constant 3 : i32
      %b = "{dialect}.op"(%a, %a) {{tag = 1}} : (i32, i32) -> i32
      return %b : i32
    }}""")


def declare(dialect, *interfaces, operands="a b"):
    return Dialect.get(dialect).op(
        "op", *interfaces, operands=operands, results="r", properties="tag"
    )


def result(module):
    return Constants().run(module)[module["f"].regions[0].entry.last.operands[0]]


def test_declaring_and_declaring_again_take_effect():
    module = read("late")
    assert str(result(module)) == "top"
    gc.collect()
    declare("late", Computes(Add))
    assert result(module) == 6
    declare("late", Computes(Mul))
    assert result(module) == 9
    assert [op.shape for op in module.walk()] == [op.shape for op in read("late").walk()]
    assert "late.op" not in str(dfa.optimize(module))


def test_adding_and_removing_an_interface_take_effect():
    definition = declare("amended")
    module = read("amended")
    assert str(result(module)) == "top"
    definition.interfaces.append(Computes(Add))
    assert result(module) == 6
    definition.interfaces = [Computes(Mul)]
    assert result(module) == 9
    with pytest.raises(dfa.UsageError):
        lookup("amended.op").interfaces.append(Effects)
    assert len(definition.interfaces) == 1


def test_only_the_results_of_modules_with_that_op_go_stale():
    module, other = read("stale"), read("unrelated")
    facts, others = Constants().run(module), Constants().run(other)
    declare("stale", Pure)
    assert others.reachable(other["f"].regions[0].entry.first)
    with pytest.raises(dfa.StaleResultError):
        facts.reachable(module["f"].regions[0].entry.first)


@pytest.mark.parametrize("use", [result, dfa.optimize, dfa.verify])
def test_an_op_that_breaks_its_new_declaration_is_refused(use):
    name = f"broken_{use.__name__}"
    module = read(name)
    definition = declare(name, Pure, operands="a")
    with pytest.raises(dfa.VerifyError, match="cannot have 2 operands"):
        use(module)
    assert f"{name}.op" in str(module)
    definition = declare(name, Pure)
    dfa.verify(module)
    definition.traits |= TERMINATOR
    with pytest.raises(dfa.VerifyError, match="terminator"):
        use(module)
