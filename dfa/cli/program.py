"""Choosing the subcommand, and turning the way that it ends into an exit status."""

from __future__ import annotations

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Final, NoReturn

from dfa.cli.arguments import Parser
from dfa.cli.failures import report
from dfa.cli.output import write_output
from dfa.errors import UsageError
from dfa.limits import BulkWork
from dfa.plugins import load_file, load_plugins
from dfa.suggestions import did_you_mean

COMMANDS: Final = {
    "opt": "Run passes on MLIR and print the result",
    "analyze": "Show the facts that analyses find",
    "lint": "Report faults such as accesses out of bounds, as text or SARIF",
    "run": "Run a function in the reference interpreter",
    "check": "Test a pass or an analysis on random programs, or compare two programs",
    "dialects": "List the loaded dialects, and what dfa does not know about each op",
}
_INTERRUPTED: Final = 128 + 2
_PIPE_CLOSED: Final = 128 + 13


def main() -> NoReturn:
    """Runs `sys.argv` and ends the process."""
    words = sys.argv[1:]
    _stand_in_for_closed_streams()
    # dfa has no translations, and argparse would spend a twentieth of a small run looking for them.
    vars(argparse)["_"] = lambda message: message
    # A check makes garbage and child processes to clear away. The others work on one module.
    if words[:1] != ["check"]:
        gc.disable()
        # Compiled code does not stop to run Python's own handler.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = execute(words)
    # The collection at exit would spend longer on freeing the IR than printing it took.
    gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python flushes it once more as it exits, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _stand_in_for_closed_streams() -> None:
    """Takes their descriptors, which the next file to be opened would otherwise get.

    Input and output are opened the wrong way round, so that using them still fails. Messages for a
    closed standard error are dropped.
    """
    streams = (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    )
    for name, access, mode in streams:
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="replace", closefd=False))


def execute(words: Sequence[str]) -> int:
    """Runs a command line, without the program's name, and returns its exit status."""
    try:
        status = _dispatch(words)
        write_output("-", "")  # Flushes what a loaded file has printed.
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except Exception as error:
        # A loaded file that prints meets the closed pipe first.
        if isinstance(error.__cause__, BrokenPipeError):
            return _PIPE_CLOSED
        with suppress(OSError):
            report(error)
        return 2 if isinstance(error, UsageError) else 1


def _dispatch(words: Sequence[str]) -> int:
    name = words[0] if words else ""
    if name not in COMMANDS:
        return _without_command(name)
    command = import_module(f"dfa.cli.{name}")
    parser = Parser(f"dfa {name}", COMMANDS[name] + ".")
    command.add_arguments(parser)
    parser.add_loading()
    arguments = parser.read(words[1:])
    load_plugins()
    _load(arguments)
    if arguments.help:
        from dfa.cli.catalogue import catalogue

        write_output("-", parser.format_help() + catalogue(name))
        return 0
    if name == "check":
        return int(command.execute(arguments))
    with BulkWork(0):
        return int(command.execute(arguments))


def _load(arguments: argparse.Namespace) -> None:
    """TableGen files come first, so that any Python file can amend their ops."""
    imports = [path for path in arguments.load if path.endswith((".td", ".json"))]
    if imports:
        from dfa.dialects.tablegen import load_tablegen

        load_tablegen(*imports, includes=arguments.includes, tblgen=arguments.tblgen)
    for path in arguments.load:
        if path not in imports:
            load_file(path)


def _without_command(word: str) -> int:
    from dfa.cli.catalogue import catalogue, table

    if word.lstrip("-") == "version":
        from importlib.metadata import version

        from dfa.ir import nodes

        build = "plain Python" if nodes.__file__.endswith(".py") else "compiled"
        write_output("-", f"dfa {version('mlir-dfa')} ({build})\n")
    elif word.lstrip("-") in ("h", "help"):
        usage = "usage: dfa COMMAND [--help] ...\n\nDataflow analysis for MLIR.\n"
        write_output("-", usage + table("commands", COMMANDS) + catalogue(""))
    else:
        problem = f"there is no command '{word}'" if word else "a command is needed"
        hint = did_you_mean(word, COMMANDS) or f"; choose from {', '.join(COMMANDS)}, or --help"
        raise UsageError(problem + hint)
    return 0
