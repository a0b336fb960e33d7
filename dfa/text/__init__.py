"""Reading and printing MLIR, and the pieces that a dialect builds its syntax from."""

from dfa.text.affine import ExpressionReader
from dfa.text.draft import Argument, Draft
from dfa.text.elements import Syntax
from dfa.text.files import Listing, parse, to_text
from dfa.text.formats import Format, Variable
from dfa.text.properties import (
    FLAG,
    FLAT_SYMBOL_REF,
    STRING,
    SYMBOL_NAME,
    SYMBOL_REF,
    TYPE,
    Flags,
    Integer,
    Integers,
    Keywords,
    Spelled,
    of_class,
)
from dfa.text.reader import Reader
from dfa.text.scopes import Name
from dfa.text.terms import TermReader, TypeSyntax
from dfa.text.writer import Inexpressible, Writer

__all__ = [
    "FLAG",
    "FLAT_SYMBOL_REF",
    "STRING",
    "SYMBOL_NAME",
    "SYMBOL_REF",
    "TYPE",
    "Argument",
    "Draft",
    "ExpressionReader",
    "Flags",
    "Format",
    "Inexpressible",
    "Integer",
    "Integers",
    "Keywords",
    "Listing",
    "Name",
    "Reader",
    "Spelled",
    "Syntax",
    "TermReader",
    "TypeSyntax",
    "Variable",
    "Writer",
    "of_class",
    "parse",
    "to_text",
]
