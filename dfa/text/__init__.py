"""Reading and printing MLIR, and the pieces that a dialect builds its syntax from."""

from dfa.text.affine import ExpressionReader
from dfa.text.declared import (
    DeclaredAttr,
    DeclaredProperty,
    DeclaredType,
    TermDefinition,
    declare_attribute,
    declare_type,
)
from dfa.text.draft import Argument, Draft
from dfa.text.elements import Syntax
from dfa.text.files import Listing, parse, to_text
from dfa.text.formats import Format, Variable
from dfa.text.implied import ImpliedRegion, Template
from dfa.text.parameters import Defaulted, ListOf, OneOf, ParameterSyntax, SetOf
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
    "DeclaredAttr",
    "DeclaredProperty",
    "DeclaredType",
    "Defaulted",
    "Draft",
    "ExpressionReader",
    "Flags",
    "Format",
    "ImpliedRegion",
    "Inexpressible",
    "Integer",
    "Integers",
    "Keywords",
    "ListOf",
    "Listing",
    "Name",
    "OneOf",
    "ParameterSyntax",
    "Reader",
    "SetOf",
    "Spelled",
    "Syntax",
    "Template",
    "TermDefinition",
    "TermReader",
    "TypeSyntax",
    "Variable",
    "Writer",
    "declare_attribute",
    "declare_type",
    "of_class",
    "parse",
    "to_text",
]
