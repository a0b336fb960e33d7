"""The tt dialect. Triton is too large for CI, so its printer's text stands in for it."""

from pathlib import Path

import pytest

import dfa
from dfa.ir import F32, Dialect

EVERY_OP = (Path(__file__).parent / "inputs" / "tt.mlir").read_text().partition("\n")[2]
POINTERS = "tensor<8x!tt.ptr<f32>>"
LOAD = f"tt.load %ps : {POINTERS}"


def kernel(body):
    return f"""tt.func @f(%p: !tt.ptr<f32>, %ps: {POINTERS}, %qs: {POINTERS}, %v: tensor<8xf32>,
        %m: tensor<8xi1>, %n: i32, %t: i64, %d: !tt.tensordesc<tensor<8xf32>>) {{
      {body}
      tt.return
    }}"""


EARLIER = kernel(f"""
    %0 = tt.make_tensor_ptr %p, [%t], [%t], [%n] {{order = array<i32: 0>}} : <tensor<8xf32>>
    %1 = tt.advance %0, [%n] : <tensor<8xf32>>
    %2 = tt.load %1 {{boundaryCheck = array<i32: 0>, padding = 1 : i32}} : !tt.ptr<tensor<8xf32>, 1>
    tt.store %ps, %2 evictionPolicy = evict_last cacheModifier = wb : {POINTERS}
    %3 = tt.reshape %2 {{allow_reorder = false}} : tensor<8xf32> -> tensor<2x4xf32>
    %4 = tt.descriptor_load %d[%n] cacheModifier = cg : !tt.tensordesc<tensor<8xf32>> -> tensor<8xf32>
    tt.assert %m, "message", "file.py", "kernel", 3 : tensor<8xi1>""")  # noqa: E501


def assert_survives_both_forms(module):
    generic = dfa.to_text(module, generic=True)
    assert dfa.to_text(dfa.parse(dfa.to_text(module)), generic=True) == generic
    assert dfa.to_text(dfa.parse(generic)) == dfa.to_text(module)


def test_every_op_is_printed_as_triton_prints_it():
    module = dfa.parse(EVERY_OP)
    assert dfa.to_text(module) == EVERY_OP
    assert_survives_both_forms(module)
    used = {op.name for each in (module, dfa.parse(EARLIER)) for op in each.walk()}
    assert used >= {op.name for op in Dialect.get("tt").ops.values()}


def test_the_forms_of_earlier_versions_open():
    module = dfa.parse(EARLIER)
    assert_survives_both_forms(module)
    text = dfa.to_text(module)
    assert '"tt.' not in text and "{cache = 4 : i32, evict = 3 : i32}" in text


def test_the_public_kernels_open_and_can_be_optimised(shared):
    paths = sorted((shared / "public" / "triton").glob("*.mlir"))
    assert paths
    for path in paths:
        module = dfa.read(path)
        assert_survives_both_forms(module)
        stores = dfa.to_text(module).count("tt.store")
        assert bool(dfa.to_text(dfa.optimize(module)).count("tt.store")) == bool(stores)


def test_the_parameters_of_a_type_can_be_read():
    [function] = [op for op in dfa.parse(kernel("")).walk() if op.name == "tt.func"]
    pointer, *_, descriptor = [each.type for each in function.regions[0].entry.arguments]
    assert dict(pointer.parameters) == {"pointee_type": F32, "address_space": "global"}
    assert descriptor.parameters["shape"] == (8,) and descriptor.parameters["element_type"] is F32


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%0 = tt.load %n : i32", "no possible type"),
        ("%0 = tt.addptr %p, %m : !tt.ptr<f32>, tensor<8xi1>", "the same shape"),
        ("%0 = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<8xi32>", "tensor<4xi32>"),
        ("%0 = tt.broadcast %v : tensor<8xf32> -> tensor<16xf32>", "to be tensor<8xf32>"),
        ("%0 = tt.bitcast %n : i32 -> f16", "cannot cast i32 to f16"),
        ("%0:2 = tt.split %v : tensor<8xf32> -> tensor<4xf32>", "to have size 2"),
        ("tt.call @f() : () -> ()", "which takes 8"),
    ],
)
def test_a_fault_is_named_and_located(body, message):
    with pytest.raises((dfa.ParseError, dfa.VerifyError), match=message) as raised:
        dfa.parse(kernel(body))
    assert raised.value.position.line == 3


ATOMIC = f"tt.atomic_rmw fadd, relaxed, gpu, %qs, %v : ({POINTERS}, tensor<8xf32>) -> tensor<8xf32>"
ASSEMBLY = (
    'tt.elementwise_inline_asm "" {{constraints = "", packed_element = 1 : i32, pure = {}}} -> i32'
)


@pytest.mark.parametrize(
    ("op", "stays"),
    [
        (LOAD, False),
        (ASSEMBLY.format("true"), False),
        (f"tt.load %ps {{isVolatile = true}} : {POINTERS}", True),
        (f"tt.store %ps, %v, %m : {POINTERS}", True),
        (ATOMIC, True),
        (ASSEMBLY.format("false"), True),
        ('tt.print "a"', True),
        ('tt.assert %m, "a" : tensor<8xi1>', True),
    ],
)
def test_an_unused_op_stays_only_for_its_effects(op, stays):
    text = dfa.to_text(dfa.optimize(dfa.parse(kernel(f"{op} {op}"))))
    assert text.count(op.split()[0]) == 2 * stays


@pytest.mark.parametrize(
    ("between", "loads"),
    [
        ("", 1),
        (f"tt.store %qs, %v : {POINTERS}", 2),
        (f"tt.store %ps, %v : {POINTERS}", 2),
        ("tt.descriptor_store %d[%n], %v : !tt.tensordesc<tensor<8xf32>>, tensor<8xf32>", 2),
        (ATOMIC, 2),
        ("ttg.barrier all", 2),
    ],
)
def test_a_load_is_reused_only_if_nothing_can_have_written(between, loads):
    body = f'%0 = {LOAD} {between} %1 = {LOAD} tt.print "" : %0, %1 : tensor<8xf32>, tensor<8xf32>'
    assert dfa.to_text(dfa.optimize(dfa.parse(kernel(body)))).count("tt.load") == loads
