"""`python -m dfa`."""

from dfa.cli import main

main()
