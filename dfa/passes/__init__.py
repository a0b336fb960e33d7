"""Defining passes, finding them by name, and running pipelines of them."""

from dfa.passes.definition import Pass, PassContext
from dfa.passes.pipeline import Invocation, Nest, PipelineItem
from dfa.passes.registry import find_pass, module_pass, pass_names, scope_pass, summaries
from dfa.passes.runner import Instrument, run_passes

__all__ = [
    "Instrument",
    "Invocation",
    "Nest",
    "Pass",
    "PassContext",
    "PipelineItem",
    "find_pass",
    "module_pass",
    "pass_names",
    "run_passes",
    "scope_pass",
    "summaries",
]
