"""The types and attributes that several gpu ops share, and those that say where a loop runs.

The others, such as objects, kernel tables and `#gpu.loop_dim_map`, are kept as written.
"""

from __future__ import annotations

from dfa.ir import Dialect, Type
from dfa.text import OneOf, TermDefinition, declare_attribute, declare_type

gpu = Dialect.get("gpu")


def plain_type(mnemonic: str) -> Type:
    type: Type = declare_type(gpu, mnemonic).get()
    return type


def enumeration(mnemonic: str, words: str | OneOf) -> TermDefinition:
    """The attributes `#gpu<mnemonic word>`, which a custom form writes as the word alone."""
    kind = OneOf(words) if isinstance(words, str) else words
    return declare_attribute(gpu, mnemonic, {"value": kind}, "$value")


TOKEN = plain_type("async.token")

_SPACES = OneOf("global workgroup private")
ADDRESS_SPACE = declare_attribute(gpu, "address_space", {"value": _SPACES})

_AXES = OneOf("x y z " + " ".join([f"linear_dim_{at}" for at in range(10)]))
for _level in ("block", "warpgroup", "warp", "thread", "lane"):
    declare_attribute(gpu, _level, {_level: _AXES})
declare_attribute(gpu, "memory_space", {"address_space": _SPACES})
