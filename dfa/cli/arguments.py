"""argparse, taught the spellings of LLVM's tools: `-flag`, `--flag=false` and `--flag[=VALUE]`."""

from __future__ import annotations

import re
from argparse import (
    OPTIONAL,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    HelpFormatter,
    Namespace,
)
from collections.abc import Sequence
from typing import Any, Final, NoReturn

from dfa.errors import UsageError
from dfa.suggestions import did_you_mean

_OPTION: Final = re.compile(r"--?([A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)
_BOOLEANS: Final = {"1": True, "true": True, "0": False, "false": False}


class _Formatter(HelpFormatter):
    def __init__(self, prog: str) -> None:
        # With a width given, argparse does not import shutil on every run to find one.
        super().__init__(prog, max_help_position=34, width=100)


class Parser(ArgumentParser):
    """Raises `UsageError` instead of exiting, and leaves `--help` to the caller.

    If a subcommand sets the default `unknown_options` to one of its options, each option that it
    does not declare becomes a value of that one.
    """

    def __init__(self, prog: str, description: str) -> None:
        super().__init__(
            prog,
            description=description,
            formatter_class=_Formatter,
            add_help=False,
            allow_abbrev=False,
            conflict_handler="resolve",
        )
        self.add_argument("-h", "--help", action="store_true", help="show this help")

    def add_loading(self) -> None:
        """The options that every command has."""
        self.add_argument(
            "--load",
            action="append",
            default=[],
            metavar="FILE",
            help="load dialects, analyses or passes from a .py file, or a .td or .json dialect",
        )
        self.add_argument(
            "-I",
            action="append",
            default=[],
            dest="includes",
            metavar="DIR",
            help="search this folder for the files that a .td file includes",
        )
        self.add_argument(
            "--tblgen",
            metavar="PROGRAM",
            help="the llvm-tblgen for .td files (default: the newest on the path)",
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")

    def read(self, words: Sequence[str]) -> Namespace:
        end = words.index("--") if "--" in words else len(words)
        respelled = [each for word in words[:end] for each in self._respell(word)]
        if "--help" in respelled or "-h" in respelled:
            loads = Parser(self.prog, "")
            loads.add_loading()
            return loads.parse_known_args(respelled)[0]
        start = Namespace(option_names=list(self._option_string_actions))
        if end < len(words):
            return self.parse_args([*respelled, *words[end:]], start)
        return self.parse_intermixed_args(respelled, start)

    def _respell(self, word: str) -> list[str]:
        if word.startswith("-I") and word.lower() not in ("-i", "-inf", "-infinity"):
            return ["-I=" + word[2:].removeprefix("=")]
        match = _OPTION.fullmatch(word)
        if match is None or match[1].lower() in ("inf", "infinity", "nan"):
            return [word]
        name, value = match.groups()
        option = "-" + name if len(name) == 1 else "--" + name
        action = self._option_string_actions.get(option)
        if action is None:
            if collector := self.get_default("unknown_options"):
                return [f"{collector}={word.lstrip('-')}"]
            hint = did_you_mean(option, self._option_string_actions)
            self.error(f"there is no option '{option}'{hint}")
        if value is None:
            # An optional value is always attached, so that it cannot swallow the input file.
            return [f"{option}={action.const}" if action.nargs == OPTIONAL else option]
        if action.nargs == 0 and value.lower() in _BOOLEANS:
            return [option] if _BOOLEANS[value.lower()] else []
        return [f"{option}={value}"]

    def _check_value(self, action: Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            choices = [str(choice) for choice in action.choices]
            hint = did_you_mean(str(value), choices) or f"; choose from {', '.join(choices)}"
            self.error(f"{'/'.join(action.option_strings)} cannot be '{value}'{hint}")


def add_contexts(parser: ArgumentParser) -> None:
    """Declares `arguments.contexts`."""
    explanation = "analyse each function separately for up to N calling contexts"
    parser.add_argument("--contexts", type=count, metavar="N", help=explanation)


def count(text: str) -> int:
    """The type of an option that counts something."""
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"expected a whole number, 0 or more, not '{text}'")
    return int(text)


def add_threading(parser: ArgumentParser) -> None:
    parser.add_argument("--mlir-disable-threading", action="store_true", help="work in one process")


def processes_for(arguments: Namespace) -> int:
    from dfa.passes.processes import processors

    return 1 if arguments.mlir_disable_threading else processors()


def names_in(text: str) -> list[str]:
    """The type of an option that lists names between commas."""
    return [name for each in text.split(",") if (name := each.strip())]
