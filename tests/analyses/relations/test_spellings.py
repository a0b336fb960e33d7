"""`-O` removes the arm with 777 however a program is spelled, and keeps it where it can run."""

import re

import pytest

import dfa

CONSTANTS = (0, 1, 3, 5, 9, 10, 100, 777)


def guarded(setup, guard, question):
    """The same test under a guard, with regions and with blocks."""
    yield f"""{setup}
      %r = scf.if {guard} -> i32 {{
        {question}
        %v = scf.if %ok -> i32 {{ scf.yield %x : i32 }} else {{ scf.yield %c777 : i32 }}
        scf.yield %v : i32
      }} else {{
        scf.yield %y : i32
      }}
      return %r : i32"""
    yield f"{setup}\ncf.cond_br {guard}, ^in, ^out\n^in:\n{checked(question)}"


def checked(question):
    return f"""{question}
      cf.cond_br %ok, ^good, ^bad
    ^good:
      return %x : i32
    ^bad:
      return %c777 : i32
    ^out:
      return %y : i32"""


def chain(limit):
    tests = "%p = arith.cmpi slt, %x, %y : i32\n%q = arith.cmpi slt, %y, %c10 : i32\n"
    question = f"%ok = arith.cmpi slt, %x, %c{limit} : i32"
    yield from guarded(tests + "%both = arith.andi %p, %q : i1", "%both", question)
    yield f"""{tests}cf.cond_br %p, ^second, ^out
    ^second:
      cf.cond_br %q, ^in, ^out
    ^in: {checked(question)}"""
    yield f"""{tests}%no = arith.constant false
      cf.cond_br %p, ^second, ^merge(%no : i1)
    ^second:
      cf.br ^merge(%q : i1)
    ^merge(%both: i1):
      cf.cond_br %both, ^in, ^out
    ^in: {checked(question)}"""


def three_values(predicate):
    tests = "%p = arith.cmpi slt, %x, %y : i32\n%q = arith.cmpi slt, %y, %z : i32\n"
    question = f"%ok = arith.cmpi {predicate}, %x, %z : i32"
    yield from guarded(tests + "%both = arith.andi %p, %q : i1", "%both", question)


def clamp(limit):
    setup = """%low = arith.cmpi slt, %x, %c0 : i32
      %a = arith.select %low, %c0, %x : i32
      %high = arith.cmpi sgt, %a, %c10 : i32
      %b = arith.select %high, %c10, %a : i32
      %any = arith.cmpi ne, %z, %c0 : i32"""
    yield from guarded(setup, "%any", f"%ok = arith.cmpi ule, %b, %c{limit} : i32")


def shared_cases(value):
    question = f"%ok = arith.cmpi ne, %x, %c{value} : i32"
    yield f"""cf.switch %x : i32, [default: ^out, 1: ^in, 5: ^in, 9: ^in]
    ^in: {checked(question)}"""
    tests = "%p = arith.cmpi eq, %x, %c1 : i32\n%q = arith.cmpi eq, %x, %c5 : i32\n"
    yield from guarded(tests + "%any = arith.ori %p, %q : i1", "%any", question)
    yield f"""{tests}cf.cond_br %p, ^in, ^second
    ^second:
      cf.cond_br %q, ^in, ^out
    ^in: {checked(question)}"""


def increment_first(limit):
    for test in ("slt", "ne"):
        question = f"%ok = arith.cmpi slt, %i, %c{limit} : i32"
        step = f"%next = arith.addi %i, %c1 : i32\n%more = arith.cmpi {test}, %next, %c100 : i32"
        yield f"""%r:2 = scf.while (%i = %c0, %s = %x) : (i32, i32) -> (i32, i32) {{
          {question}
          %v = scf.if %ok -> i32 {{ scf.yield %y : i32 }} else {{ scf.yield %c777 : i32 }}
          %t = arith.xori %s, %v : i32
          {step}
          scf.condition(%more) %next, %t : i32, i32
        }} do {{
        ^body(%j: i32, %u: i32):
          scf.yield %j, %u : i32, i32
        }}
        return %r#1 : i32"""
        yield f"""cf.br ^head(%c0 : i32)
        ^head(%i: i32):
          {question}
          cf.cond_br %ok, ^good, ^bad
        ^good:
          {step}
          cf.cond_br %more, ^head(%next : i32), ^out
        ^bad:
          return %c777 : i32
        ^out:
          return %next : i32"""


def in_llvm(text):
    for pattern, replacement in [
        (r"arith.constant false", "llvm.mlir.constant(false) : i1"),
        (r"arith.constant (\d+) : i32", r"llvm.mlir.constant(\1 : i32) : i32"),
        (r"arith.cmpi (\w+),", r'llvm.icmp "\1"'),
        (r"arith.select (.*) : i32", r"llvm.select \1 : i1, i32"),
        (r"arith.(\w+)i ", r"llvm.\1 "),
        (r"cf.switch (.*) \[default: (\^\w+), ", r"llvm.switch \1 \2 ["),
        (r"cf\.", "llvm."),
        (r"func.func", "llvm.func"),
        (r"return", "llvm.return"),
    ]:
        text = re.sub(pattern, replacement, text)
    return text


def spellings(bodies):
    constants = "".join(f"%c{n} = arith.constant {n} : i32\n" for n in CONSTANTS)
    for body in bodies:
        text = f"func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {{\n{constants}{body}\n}}"
        yield from [text] if "scf." in text else [text, in_llvm(text)]


@pytest.mark.parametrize(
    ("kind", "proved", "false"),
    [
        (chain, 9, 5),
        (three_values, "slt", "ult"),
        (clamp, 10, 9),
        (shared_cases, 3, 5),
        (increment_first, 100, 10),
    ],
)
def test_a_failing_arm_goes_only_if_it_cannot_run(kind, proved, false):
    for parameter, stays in [(proved, False), (false, True)]:
        for text in spellings(kind(parameter)):
            assert ("777" in str(dfa.optimize(dfa.parse(text)))) == stays, text
