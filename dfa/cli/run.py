"""`dfa run`: runs a function in the interpreter, and prints one result a line."""

from __future__ import annotations

import json
import re
from argparse import ArgumentParser, Namespace
from tokenize import TokenError

from dfa.cli.arguments import count
from dfa.cli.files import add_input, read_module
from dfa.cli.output import write_output
from dfa.errors import DfaError, UsageError, counted
from dfa.interfaces import PointerLike
from dfa.interpreter import DEFAULT_FUEL, Event, Interpreter, Launch, Status, Tensor, show
from dfa.interpreter.launches import pointee_of
from dfa.interpreter.tensors import checked_sizes, fits, from_tensor
from dfa.ir.terms import Type
from dfa.ir.types import I8, FloatType, MemRefType, TensorType, TupleType, integer_width, scalar_of

_PREFIXES = {Status.UNDEFINED: "undefined behaviour: ", Status.UNSUPPORTED: "cannot run this: "}


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument(
        "--entry", default="main", metavar="NAME", help="the function to run (default: main)"
    )
    parser.add_argument(
        "--args",
        nargs="*",
        default=[],
        metavar="V",
        help="its arguments: a number, true or false for a scalar; a list such as '[1, 2]' or "
        "FILE.npy for a vector, a tensor, a memref or the memory behind a pointer",
    )
    parser.add_argument(
        "--fuel",
        type=count,
        default=DEFAULT_FUEL,
        metavar="N",
        help=f"stop after running this many ops (default: {DEFAULT_FUEL:,})",
    )
    parser.add_argument(
        "--trace",
        action="store_true",
        help="print each external call and volatile access, before the results",
    )
    parser.add_argument(
        "--program-id",
        type=_axes,
        metavar="X[,Y[,Z]]",
        help="the program instance of a Triton kernel to run",
    )
    parser.add_argument(
        "--grid",
        type=_axes,
        metavar="X[,Y[,Z]]",
        help="the size of a Triton kernel's grid; without --program-id, every instance runs",
    )
    # argparse would take -0x10, -1e3 and -inf for options.
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)


def _axes(word: str) -> list[int]:
    return list(map(count, word.split(",")))


def execute(arguments: Namespace) -> int:
    interpreter = Interpreter(read_module(arguments.input, arguments.via))
    entry = arguments.entry.lstrip("@")
    try:
        types = interpreter.signature(entry).inputs
    except UsageError as error:
        raise DfaError(f"{error.message} (--entry picks the function)", error.position) from None
    if len(arguments.args) != len(types):
        listed = ", ".join(map(str, types))
        given = counted(len(arguments.args), "value")
        raise UsageError(f"@{entry} takes ({listed}), but --args gives {given}")

    def on_event(event: Event) -> None:
        if arguments.trace:
            write_output("-", f"{event}\n")

    values = list(map(_argument, arguments.args, types))
    launch = Launch(arguments.program_id, arguments.grid)
    outcome = interpreter.run(entry, values, fuel=arguments.fuel, on_event=on_event, launch=launch)
    lines = list(map(show, outcome.results, outcome.result_types))
    # A kernel returns nothing: its results are what its pointers lead to.
    for at, type in enumerate(types):
        if pointee_of(type) is not None and (target := outcome.memory.get(f"arg{at}")):
            shown = [show(each, target.element) for each in target.values()]
            lines.append(f"arg{at} = [{', '.join(shown)}]")
    write_output("-", "".join(line + "\n" for line in lines))
    if outcome.status is not Status.RETURNED:
        message = _PREFIXES.get(outcome.status, "") + outcome.message
        if outcome.status is Status.OUT_OF_FUEL and outcome.steps == arguments.fuel:
            message += f" after {arguments.fuel} ops; --fuel allows more"
        raise DfaError(message, outcome.position)
    return 0


def _element(type: Type) -> Type:
    return I8 if isinstance(type, PointerLike) else pointee_of(type) or scalar_of(type)


def _argument(word: str, type: Type) -> object:
    if word.endswith(".npy"):
        return _array(word, type)
    try:
        if not word.startswith("["):
            scalar = isinstance(type, TensorType) and not type.shape
            return _numbers(word, scalar_of(type) if scalar else type)
        listed = json.loads(word, parse_int=str, parse_float=str, parse_constant=str)
        return _numbers(listed, _element(type))
    except (ValueError, RecursionError):
        raise UsageError(f"'{word}' is not a value of type {type}") from None


def _array(path: str, type: Type) -> object:
    from numpy.lib.format import open_memmap

    try:
        # A mapping believes no size that the file cannot fill, and never unpickles.
        array = open_memmap(path, "r")
    except OSError as error:
        raise DfaError(f"cannot read '{path}': {error.strerror}") from None
    except (ValueError, SyntaxError, TokenError, OverflowError):
        raise DfaError(f"'{path}' is not a NumPy file of numbers") from None
    element = _element(type)
    try:
        checked_sizes(array.shape)
        if array.dtype.kind in "iu" and array.size and integer_width(element):
            _numbers([array.min(), array.max()], element)
        if isinstance(type, PointerLike) or pointee_of(type) is not None:
            return array
        tensor = Tensor.from_numpy(array, element)
        if isinstance(type, (TensorType, MemRefType)) and fits(tensor.sizes, type.shape):
            return array
        return from_tensor(tensor, type)
    except ValueError:
        raise UsageError(f"'{path}' has a number that does not fit in {element}") from None
    except DfaError as error:
        raise UsageError(f"'{path}' is not a value of type {type}: {error.message}") from None


def _numbers(item: object, type: Type) -> object:
    if isinstance(item, list) and isinstance(type, TupleType):
        pairs = zip(item, type.members, strict=True)
        return [_numbers(each, scalar_of(member)) for each, member in pairs]
    if isinstance(item, list):
        return [_numbers(each, type) for each in item]
    word = str(item).lower()
    if isinstance(type, FloatType):
        return int(word, 16) if word.startswith("0x") else float(word)
    number = (
        int(word == "true") if word in ("true", "false") else int(word, 16 if "x" in word else 10)
    )
    width = integer_width(type)
    if not -(1 << width >> 1) <= number < 1 << width:
        raise ValueError
    return number
