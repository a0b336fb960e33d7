"""The `dfa` command. Each subcommand is a module with `add_arguments` and `execute`."""

from dfa.cli.program import execute, main

__all__ = ["execute", "main"]
