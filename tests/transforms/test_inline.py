import pytest

import dfa
from dfa.interfaces import Call, Function, Pure, Returns
from dfa.ir import ISOLATED, TERMINATOR, Dialect, Rewriter
from dfa.passes import run_passes


def inline(text, options=""):
    """The output, and the reasons for the calls that stayed."""
    module, remarks = dfa.parse(text), []
    rewriter = Rewriter(on_remark=lambda _, message: remarks.append(message))
    run_passes(module, f"inline{{{options}}}", rewriter=rewriter, verify_each=True)
    return str(module), [each for each in remarks if each.startswith("did not inline @f:")]


def llvm(body="", head="@f()", attributes="", call="@f()", outer="", more=""):
    return f"""{more}
    llvm.func {head} attributes {{{attributes}}} {{ {body}
      llvm.return }}
    llvm.func @main() attributes {{{outer}}} {{
      llvm.call {call} : () -> ()
      llvm.return }}"""


def func(body, around):
    call = "func.call @f(%m, %i) : (memref<?xi8>, index) -> ()"
    return f"""
    func.func private @f(%m: memref<?xi8>, %i: index) {{ {body}
      return }}
    func.func @main(%m: memref<?xi8>, %n: index) {{
      {around} {{ {call} }}
      return }}"""


FOR = "scf.for %i = %n to %n step %n"
PAD = """llvm.invoke @p() to ^ok unwind ^pad : () -> ()
    ^pad: %e = llvm.landingpad cleanup : i32
      llvm.resume %e : i32
    ^ok:"""
REFUSED = {
    "recursive": llvm("llvm.call @f() : () -> ()"),
    "may replace it": llvm(head="weak @f()"),
    "variadic": llvm(head="@f(...)", call="@f() vararg(!llvm.func<void (...)>)"),
    "callee is marked 'no_inline'": llvm(attributes="no_inline"),
    "call is marked 'no_inline'": llvm(call="@f() {no_inline}"),
    "it is a guaranteed": llvm(call="musttail @f()"),
    "makes a guaranteed": llvm("llvm.call musttail @g() : () -> ()", more="llvm.func @g()"),
    "returns_twice": llvm(
        "llvm.call @g() : () -> ()",
        more='llvm.func @g() attributes {passthrough = ["returns_twice"]}',
    ),
    "blocks is taken": llvm("llvm.blocktag <id = 0>"),
    "own frame": llvm("%s = llvm.intr.coro.size : i32"),
    "'llvm.call_intrinsic' refers": llvm('llvm.call_intrinsic "llvm.localescape"() : () -> ()'),
    "or the call does not fit": llvm(attributes='passthrough = ["presplitcoroutine"]'),
    "presplitcoroutine": llvm(outer='passthrough = ["presplitcoroutine"]'),
    "target_cpu": llvm(attributes='target_cpu = "skylake"'),
    "no_nans_fp_math": llvm(outer="no_nans_fp_math = true"),
    "float mode": llvm(outer='denormal_fp_math = "preserve-sign"'),
    "op_bundle_tags": llvm(call='@f() ["deopt"()]'),
    "personality": llvm(
        PAD,
        attributes="personality = @p",
        outer="personality = @q",
        more="llvm.func @p()\nllvm.func @q()",
    ),
    "loop for ever": llvm(
        "llvm.br ^spin\n^spin: llvm.br ^spin\n^out:", outer='passthrough = ["mustprogress"]'
    ),
    "not declared": func('"other.op"() : () -> ()', FOR),
    "single block": func("cf.br ^next\n^next:", FOR),
    "affine operand": func("%v = affine.load %m[%i] : memref<?xi8>", FOR),
    "%i would not": func(
        "%v = affine.load %m[symbol(%i)] : memref<?xi8>", "affine.for %i = 0 to 8"
    ),
    "dynamic": func("%s = memref.alloca(%i) : memref<?xi8>", FOR),
    "would share": func("%s = memref.alloca() : memref<i8>", "scf.forall (%i) in (%n)"),
    "frame would grow": func("%s = memref.alloca() : memref<99999xi8>", FOR),
    "sealed": """func.func private @f() { return }
        func.func @main(%n: index) {
          gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
              threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
            func.call @f() : () -> ()
            gpu.terminator }
          return }""",
    "not understood": """func.func private @f() { return }
        func.func @main() {
          "other.region"() ({ func.call @f() : () -> ()
            "other.end"() : () -> () }) : () -> ()
          return }""",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_call_stays_and_a_remark_says_why(reason):
    text, remarks = inline(REFUSED[reason])
    assert text == str(dfa.parse(REFUSED[reason]))
    assert remarks and all(reason in each for each in remarks)


@pytest.mark.parametrize(
    "text",
    [llvm(), llvm(head="linkonce_odr @f()"), func("", FOR), func("", "scf.forall (%i) in (%n)")],
)
def test_the_same_calls_go_without_the_obstacle(text):
    assert "call @f" not in inline(text)[0]


def test_the_size_of_a_callee_is_limited():
    text = llvm("\n".join(f"%c{n} = llvm.mlir.zero : i8" for n in range(9)))
    assert "10 ops, and the limit is 9" in inline(text, "max-size=9")[1][0]
    assert "400%" in inline(text, "inlining-threshold=400")[1][0]
    assert not inline(text, "max-size=10")[1]
    assert inline(text, "default-pipeline=canonicalize")[0].count("zero") == 9
    assert inline(text, "max-iterations=2 op-pipelines=llvm.func(canonicalize,cse)") == inline(
        text, "default-pipeline=canonicalize,cse"
    )
    assert inline(text, "op-pipelines=func.func(canonicalize)") == inline(text)
    with pytest.raises(dfa.UsageError, match="is a number"):
        inline(text, "max-size=big")


def test_calls_that_double_at_each_level_do_not_explode():
    text = "func.func private @f0()\n" + "".join(
        f"func.func @f{n + 1}() {{ " + f"call @f{n}() : () -> ()\n" * 2 + "return }\n"
        for n in range(40)
    )
    assert inline(text)[0].count("call") < 40 * 400


def test_triton_functions_are_inlined_unless_they_are_marked():
    text = """tt.func private @f(%x: i32) -> i32 attributes {noinline = false} {
      tt.return %x : i32 }
    tt.func public @main(%x: i32) -> i32 attributes {noinline = false} {
      %r = tt.call @f(%x) : (i32) -> i32
      tt.return %r : i32 }"""
    assert "@f" not in inline(text)[0]
    assert "noinline" in inline(text.replace("false", "true", 1))[1][0]


def test_a_user_s_functions_are_inlined():
    own = Dialect.get("inlined")
    own.op("def", Function(), regions="body", properties="sym_name function_type", traits=ISOLATED)
    own.op("run", Call("inputs", "name"), operands="inputs*", results="out*", properties="name")
    own.op("give", Returns(), operands="values*", traits=TERMINATOR)
    own.op("make", Pure, results="made")
    text, _ = inline("""
    "inlined.def"() <{sym_name = "f", function_type = () -> i8}> ({
      %v = "inlined.make"() : () -> i8
      "inlined.give"(%v) : (i8) -> () }) : () -> ()
    "inlined.def"() <{sym_name = "main", function_type = () -> i8}> ({
      %r = "inlined.run"() <{name = @f}> : () -> i8
      "inlined.give"(%r) : (i8) -> () }) : () -> ()""")
    assert "inlined.run" not in text and text.count("inlined.make") == 2


def test_unreachable_calls_that_feed_each_other_are_not_an_error():
    text, reasons = inline("""
    func.func private @f(%x: i32) -> i32 { return %x : i32 }
    func.func @main() {
      return
    ^dead:
      %a = call @f(%b) : (i32) -> i32
      %b = call @f(%a) : (i32) -> i32
      return }""")
    assert text.count("call @f") == 1
    assert reasons == ["did not inline @f: it is unreachable, and takes its own result"]
