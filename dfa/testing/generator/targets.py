"""The machines that a program may be written for, and the ops that show their differences."""

from __future__ import annotations

from random import Random

from dfa.testing.generator.code import Code, statement
from dfa.testing.literals import width_of

_DENORMAL_MODES = ["preserve-sign", "positive-zero", "ieee,preserve-sign", "dynamic"]


def choose_target(code: Code, random: Random) -> str:
    """Sets what the code needs to know of a random target, and gives the module's attributes."""
    code.index_width, pointer = random.choice([32, 32, 64]), random.choice([32, 64])
    big, wide = random.random() < 0.5, random.choice([32, 64])
    if random.random() < 0.4:
        code.denormal_mode = random.choice(_DENORMAL_MODES)
    entries, attributes = [f"index = {code.index_width} : i64"], []
    if random.random() < 0.3:
        layout = f"{'E' if big else 'e'}-p:{pointer}:{pointer}-i64:{wide}"
        attributes.append(f'llvm.data_layout = "{layout}"')
    else:
        entries += [
            f"!llvm.ptr = dense<{pointer}> : vector<4xi64>",
            f"i64 = dense<{wide}> : vector<2xi64>",
            f'"dlti.endianness" = "{"big" if big else "little"}"',
        ]
    return ", ".join([f"dlti.dl_spec = #dlti.dl_spec<{', '.join(entries)}>", *attributes])


@statement(3, "targets llvm")
def recut(code: Code) -> None:
    """An integer taken apart into lanes, which follows the byte order."""
    type = code.integer_type()
    if type == "index" or width_of(type) < 4:
        return
    lanes = code.pick([2, 4])
    vector = f"vector<{lanes}xi{width_of(type) // lanes}>"
    whole = code.constant(type) if code.chance(0.5) else code.value(type)
    parts = code.let(f"llvm.bitcast {whole} : {type} to {vector}")
    mixed = code.let(f"llvm.xor {parts}, {code.constant(vector)} : {vector}")
    code.define(f"llvm.bitcast {mixed} : {vector} to {type}", type)


@statement(2, "targets llvm")
def address(code: Code) -> None:
    """An integer that has been an address, which wraps at the width of a pointer."""
    type = code.integer_type()
    if type == "index":
        return
    start = code.constant("i64", code.pick([0, 0, 1 << 32, 8]))
    base = code.let(f"llvm.inttoptr {start} : i64 to !llvm.ptr")
    step = code.constant("i64", code.pick([0, 1, -8, 1 << 32]))
    moved = code.let(f"llvm.getelementptr {base}[{step}] : (!llvm.ptr, i64) -> !llvm.ptr, i8")
    code.define(f"llvm.ptrtoint {moved} : !llvm.ptr to {type}", type)
