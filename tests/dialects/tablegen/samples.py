"""Writes ops in the generic form from their imported declarations, with parts left out at random.

The ops follow their declarations only, so MLIR must read them with its verifier turned off.
"""

import dfa
from dfa.dialects.tablegen import registry, terms
from dfa.dialects.tablegen.inference import Inference
from dfa.dialects.tablegen.types import build, passes
from dfa.ir import Type
from dfa.ir.definition import SEGMENT_SIZES

TYPES = """i1 i8 i32 i64 index f16 f32 f64 complex<f32> vector<4xi1> vector<4xi32> vector<4xf32>
vector<[4]xf32> vector<[4]x[4]xf32> vector<2xf16> tensor<4xf32> tensor<?xf32> tensor<2x4xi32>
tensor<4xi1> memref<4xf32> memref<4x4xi32> !llvm.ptr !llvm.ptr<1> !llvm.ptr<3> !async.token
!async.value<f32> !transform.any_op !transform.param<i64> !pdl.range<type> !emitc.lvalue<i32>
!emitc.ptr<i32> !smt.bv<4> !spirv.ptr<i32,Function> !tosa.shape<2>""".split()
HANDLE = "!transform.any_op"
ANY_ATTRIBUTE = {
    "ArrayAttr": ["[]"],
    "DictionaryAttr": ["{a = 1}"],
    "AffineMapAttr": ["affine_map<(i) -> (i + 1)>"],
    "DenseIntElementsAttr": ["dense<1> : tensor<2xi64>"],
    "ElementsAttr": ["dense<1> : tensor<2xi64>"],
    "IntegerAttr": ["3 : i32"],
    "TypedAttr": ["3 : i32"],
    "Attribute": ["3 : i32", '"s"', "#other.thing"],
}
PLAIN = {
    "flag": ["unit"],
    "native flag": ["unit", "false"],
    "string": ['"s"'],
    "symbol name": ['"s"'],
    "symbol": ["@s"],
    "type": ["i32", "(i32) -> i32"],
}


def _term(name, random):
    """An enum with any of its values, or a term without parameters."""
    condensed = terms.condensed(name)
    kinds = {key: kind for key, (kind, _) in condensed["parameters"].items()}
    if condensed["format"] is None or any(k[0] not in ("enum", "bits") for k in kinds.values()):
        return []
    values = {key: random.choice(list(kind[1])) for key, kind in kinds.items()}
    definition = terms.definition_of(name)
    return [str(definition.get(**values))] if definition.has_format else []


def _attributes(kind, random):
    if kind[0] in ("enum", "bits"):
        return [f"{number} : i{kind[3]}" for number in kind[1].values()]
    if kind[0] == "integer":
        return ["true", "false"] if kind[1] == "i1" else [f"1 : {kind[1]}"]
    if kind[0] == "float":
        return [f"1.5 : {kind[1]}"]
    if kind[0] == "array":
        return [f"array<{kind[1]}>", f"array<{kind[1]}: {'true' if kind[1] == 'i1' else 1}>"]
    if kind[0] == "term":
        return _term(kind[1], random)
    return ANY_ATTRIBUTE.get(kind[1], []) if kind[0] == "any" else PLAIN.get(kind[0], [])


def _types(group):
    built = group["recipe"] and build(group["recipe"])
    if isinstance(built, Type):
        return [built]
    pool = [terms.read_term(text) for text in TYPES]
    if group["class"]:
        return [type for type in pool if str(type).startswith(group["class"])]
    if "Transform" in group["summary"]:
        return [terms.read_term("!transform.param<i64>" if "Param" in group["summary"] else HANDLE)]
    return [type for type in pool if passes(group["test"], type)]


def sample(name, random):
    """One op with the values that it uses, or None if we have no values for it."""
    op, definition = registry.imported(name).op, dfa.ir.lookup(name)
    if definition.format is None:
        return None
    even = random.randrange(2)
    counts, types, properties = {}, {}, {}
    for group in op["operands"] + op["results"]:
        free = definition.segmented and group in op["operands"]
        count = random.randrange(2 + (group["suffix"] != "?")) if free else even
        counts[group["name"]] = count if group["suffix"] else 1
        if len(group["suffix"]) > 1:
            size = counts[group["name"]]
            properties[group["suffix"][1:]] = f"array<i32: {size}>" if size else "array<i32>"
    inference = Inference(op)
    for group in op["operands"] + op["results"]:
        if group["name"] not in types:
            choices = _types(group)
            if counts[group["name"]] and not choices:
                return None
            types[group["name"]] = (
                [random.choice(choices)] * counts[group["name"]] if choices else []
            )
            inference.fill(definition, types, counts, {})
    for key, each in op["properties"].items():
        choices = _attributes(each["kind"], random)
        if each["required"] and not choices:
            return None
        if choices and (each["required"] or random.randrange(2)):
            properties[key] = random.choice(choices)
    for key, groups in ((SEGMENT_SIZES, "operands"), ("resultSegmentSizes", "results")):
        if key in definition.properties:
            sizes = ", ".join(str(len(types[group["name"]])) for group in op[groups])
            properties[key] = f"array<i32: {sizes}>"
    inputs = [str(type) for group in op["operands"] for type in types[group["name"]]]
    outputs = [str(type) for group in op["results"] for type in types[group["name"]]]
    end = f'"{definition.implicit_terminator or "a.end"}"() : () -> ()'
    body = "{\n" + random.choice(["", "^bb0(%x: i32):\n"]) + end + "\n}"
    regions = ", ".join([body] * len(definition.regions))
    successors = ", ".join(["^next"] * len(definition.successors))
    lines = [f'%v{at} = "a.value"() : () -> ({type})' for at, type in enumerate(inputs)]
    lines.append(
        f'"{name}"({", ".join(f"%v{at}" for at in range(len(inputs)))})'
        + (f"[{successors}]" if successors else "")
        + f" <{{{', '.join(f'{k} = {v}' for k, v in properties.items())}}}>" * bool(properties)
        + (f" ({regions})" if regions else "")
        + random.choice(["", " {a.mark}"])
        + f" : ({', '.join(inputs)}) -> ({', '.join(outputs)})"
    )
    last = random.choice(['%n = "a.value"() : () -> i1\n', ""]) + '"a.end"() : () -> ()'
    ends = definition.traits & dfa.ir.TERMINATOR
    return (
        '"a.around"() ({\n'
        + "\n".join(lines)
        + "\n^next:" * bool(ends)
        + f"\n{last}\n}}) : () -> ()"
    )
