"""An edit keeps every link right, or is refused before it changes anything."""

import pytest

from dfa.errors import EditError, UsageError
from dfa.ir import I8, I32, Block, Builder, IntegerAttr, Region, Rewriter, Snapshot, clone
from dfa.text import parse, to_text
from dfa.verifier import verify

TEXT = """
func.func @f(%a: i32, %p: i1) -> i32 {
  %sum = arith.addi %a, %a : i32
  %idle = arith.muli %sum, %a : i32
  "my.region"() ({
    "my.use"(%sum) : (i32) -> ()
  }) : () -> ()
  cf.switch %a : i32, [default: ^end(%a : i32), 1: ^more(%sum, %a : i32, i32), 2: ^end(%sum : i32)]
^more(%x: i32, %y: i32):
  cf.cond_br %p, ^end(%x : i32), ^end(%a : i32)
^end(%r: i32):
  return %r : i32
}
"""


class Program:
    def __init__(self):
        self.module = parse(TEXT)
        self.function = self.module["f"]
        self.body = self.function.regions[0]
        self.entry, self.more, self.end = self.body.blocks
        self.a, self.p = self.entry.arguments
        self.sum, self.idle, self.holder, self.switch = self.entry.ops
        self.inside = self.holder.regions[0].entry

    def text(self):
        """The program, once it has verified and its use lists have matched its operands."""
        verify(self.module)
        ops = self.module.walk()
        operands = {(op, at) for op in ops for at in range(len(op.operands))}
        values = {value for op in ops for value in op.operands + op.results}
        uses = [(use, value) for value in values for use in value.uses]
        assert all(use.value is value for use, value in uses)
        assert {(use.op, use.index) for use, _ in uses} == operands and len(uses) == len(operands)
        return to_text(self.module)


MISUSES = {
    "erase an op in use": lambda it: it.sum.erase(),
    "erase a result in use": lambda it: it.sum.erase_results([0]),
    "erase an argument in use": lambda it: it.more.erase_arguments([1, 0]),
    "erase a block that is a target": lambda it: it.body.erase_blocks([it.more]),
    "erase a block whose values are used": lambda it: it.body.erase_blocks([it.entry]),
    "replace by another type": lambda it: it.sum.result.replace_with(it.p),
    "replace an op by another type": lambda it: it.sum.replace_with([it.p]),
    "replace an op by too few values": lambda it: it.sum.replace_with([]),
    "replace an op by itself": lambda it: it.sum.replace_with([it.sum.result]),
    "erase a needed operand": lambda it: it.switch.edit_operands(erase=[0]),
    "overfill a single operand": lambda it: it.sum.set_group("lhs", [it.a, it.a]),
    "move an op into itself": lambda it: it.inside.append(it.holder),
    "move the module into itself": lambda it: it.inside.append(it.module),
    "insert before an op of another block": lambda it: it.end.insert(it.idle, it.sum),
    "put a block in two regions": lambda it: Region().append(it.end),
    "give a region to two ops": lambda it: Builder(it.end).create("a.b", regions=[it.body]),
    "name an unknown group": lambda it: Builder(it.end).create("cf.br", {"what": it.a}),
    "order ops of two blocks": lambda it: it.sum.is_before(it.end.first),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_misuse_is_refused_before_any_damage(misuse):
    it = Program()
    before, snapshot = it.text(), Snapshot(it.module)
    with pytest.raises(EditError):
        MISUSES[misuse](it)
    assert it.text() == before and not snapshot.stale


def test_segments_follow_erased_and_appended_operands():
    it = Program()
    it.more.erase_arguments([1])
    it.end.add_arguments([it.p.type])
    it.switch.edit_operands(erase=[3], append={1: [it.p], 3: [it.p]})
    it.more.last.edit_operands(append={1: [it.p], 2: [it.p]})
    assert "1: ^more(%sum : i32),\n      2: ^end(%sum, %p : i32, i1)" in it.text()


def test_replacing_an_op_reaches_uses_in_regions():
    it = Program()
    it.sum.replace_with([it.a])
    assert '"my.use"(%a)' in it.text() and "%sum" not in it.text()


def test_erasing_an_op_drops_the_uses_inside_it():
    it = Program()
    it.holder.erase()
    it.idle.erase()
    assert {use.op for use in it.sum.result.uses} == {it.switch} and it.text()


def test_a_built_op_gets_a_name_and_the_place_of_its_neighbour():
    it = Program()
    builder = Builder.before(it.idle)
    made = [
        builder.create("arith.constant", [], [I8], {"value": IntegerAttr.get(255, I8)})
        for _ in range(2)
    ]
    assert "%c-1_i8 = arith.constant -1 : i8\n    %c-1_i8_0 = " in it.text()
    assert made[1].position.line == it.idle.position.line
    assert it.sum.is_before(made[0]) and made[1].is_before(it.idle)


def test_a_new_block_gets_names_that_are_free():
    it = Program()
    block = it.body.append(Block([I32]))
    Builder(block).create("cf.br", block.arguments, successors=[it.end])
    assert "^bb1(%0: i32):\n    cf.br ^end(%0 : i32)" in it.text()


def test_a_copy_beside_its_original_is_printed_under_another_name():
    it = Program()
    Builder.after(it.sum).insert(clone(it.sum))
    assert "%sum_0 = arith.addi %a, %a" in it.text()


def test_a_clone_shares_nothing_with_its_original():
    it = Program()
    before, twin = it.text(), clone(it.module)
    assert it.text() == before
    it.sum.replace_with([it.a])
    assert to_text(twin) == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda it: it.inside.first.set_operand(0, it.a),
        lambda it: it.inside.first.erase(),
        lambda it: it.inside.add_arguments([I8]),
        lambda it: it.switch.set_successor(1, it.end),
        lambda it: it.function.set_attrs({"my.a": IntegerAttr.get(1)}),
        lambda it: it.body.append(Block()),
    ],
)
def test_any_edit_makes_a_snapshot_around_it_stale(edit):
    it = Program()
    snapshot = Snapshot(it.module)
    edit(it)
    assert snapshot.stale and not Snapshot(it.module).stale


def test_a_rewriter_stops_at_its_limit():
    it, rewriter = Program(), Rewriter(limit=1)
    assert rewriter.erase(it.idle) and not rewriter.replace(it.sum, [it.a])
    assert "%idle" not in it.text() and "%sum" in it.text()


@pytest.mark.parametrize(
    ("error", "edit"),
    [
        (TypeError, lambda it: it.idle.set_operand(0, it.sum)),
        (TypeError, lambda it: it.idle.set_attrs({"my.a": 1})),
        (TypeError, lambda it: it.idle.add_results(["i32"])),
        (TypeError, lambda it: it.more.add_arguments(["i32"])),
        (TypeError, lambda it: it.switch.set_successor(0, it.sum)),
        (TypeError, lambda it: Builder.before(it.idle).create("my.op", [it.a], ["i32"])),
        (EditError, lambda it: it.idle.erase_results([-1])),
        (EditError, lambda it: it.end.erase_arguments([1])),
        (EditError, lambda it: it.body.erase_blocks([it.inside])),
    ],
)
def test_an_argument_of_the_wrong_kind_changes_nothing(error, edit):
    it = Program()
    before = it.text()
    with pytest.raises(error):
        edit(it)
    assert it.text() == before


def test_a_symbol_is_found_with_its_sign_and_a_near_one_is_suggested():
    it = Program()
    assert it.module["@f"] is it.function
    with pytest.raises(UsageError, match="did you mean 'f'"):
        it.module["ff"]


def test_uses_and_regions_show_their_op():
    it = Program()
    assert repr(it.p.uses) == "[<operand 0 of <cf.cond_br at <string>:10:3>>]"
    assert repr(it.body) == "<region of <func.func at <string>:2:1>>"
