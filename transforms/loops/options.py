"""The options of the loop passes, which are all given as text."""

from __future__ import annotations

from dfa.errors import UsageError
from dfa.passes import PassContext


def flag(context: PassContext, name: str) -> bool:
    text = context.options.get(name, "false")
    if text not in ("true", "false", "1", "0", ""):
        raise UsageError(f"the option '{name}' is true or false, not '{text}'")
    return text not in ("false", "0")


def integers(context: PassContext, name: str, least: int = 1, most: int = 1 << 30) -> list[int]:
    """A list with commas, which may be empty."""
    text = context.options.get(name, "")
    try:
        numbers = [int(each) for each in text.split(",")] if text else []
    except ValueError:
        numbers = [least - 1]
    if not all(least <= each <= most for each in numbers):
        raise UsageError(f"the option '{name}' takes integers from {least} to {most}, not '{text}'")
    return numbers


def integer(context: PassContext, name: str, least: int = 1, most: int = 1 << 30) -> int:
    numbers = integers(context, name, least, most)
    if len(numbers) != 1:
        raise UsageError(f"the option '{name}' takes one integer")
    return numbers[0]
