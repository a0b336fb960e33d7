"""Several analyses of one program, narrowed to what was asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, TypeVar

from dfa.errors import DfaError
from dfa.graph import FlowGraph
from dfa.ir import Operation, Value
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.symbols import symbol_name
from dfa.report.notes import Notes, values_of
from dfa.report.outline import Outline
from dfa.solver import Facts
from dfa.suggestions import did_you_mean

T = TypeVar("T")
_CHARACTERS_IN_NODE: Final = 300
"""About how long the text of a block is."""


class Report:
    """The results of one or more analyses of the same op, ready for `to_html` and the like.

    `results` maps a title to each result. `function` limits the report to the functions with that
    name. `why` names a value whose facts are to be explained. The HTML page also shows `findings`.
    With several `processes`, `to_comments` and `to_json` fork workers for a large program.
    """

    def __init__(
        self,
        results: Mapping[str, Facts[Any]],
        function: str | None = None,
        why: str | None = None,
        findings: Iterable[Diagnostic] = (),
        processes: int = 1,
    ) -> None:
        self.results = dict(results)
        self.findings = list(findings)
        self._processes = processes
        self.root = next(iter(results.values())).root
        self.outline = Outline(self.root)
        self.functions = [self.root] if function is None else self._functions(function)
        self.notes: dict[Operation, list[Notes]] = {}
        """Internal: the notes of each analysis, for each scope that is shown, in text order."""
        spans = [self.outline.span(each) for each in self.functions]
        self.shown_lines = sorted({line for span in spans for line in span})
        starts, shown = self.outline.starts, set(self.shown_lines)
        for title, facts in results.items():
            for graph in sorted(facts.graphs, key=lambda each: starts.get(each.scope, -1)):
                if graph.nodes and starts.get(graph.scope) in shown:
                    self.notes.setdefault(graph.scope, []).append(self.notes_on(title, graph))
        self.questions = [] if why is None else self._values(why)

    def notes_on(self, title: str, graph: FlowGraph) -> Notes:
        """Internal: collects the notes of one analysis on one graph."""
        return Notes(title, self.results[title], graph, self.outline.name)

    def for_scopes(self, work: Callable[[Operation], T], scopes: list[Operation]) -> list[T]:
        """Internal: returns `work(scope)` for each scope. The results must survive pickling.

        Dense facts are replayed, and the facts of memory and relations are worked out, only when
        they are shown. So this is most of the work for many analyses.
        """
        if self._processes < 2:
            return [work(scope) for scope in scopes]
        from dfa.passes.processes import map_in_processes

        sizes = [sum([len(notes.graph.nodes) for notes in self.notes[each]]) for each in scopes]
        weights = [size * _CHARACTERS_IN_NODE for size in sizes]
        return map_in_processes(lambda at: work(scopes[at]), weights, self._processes)

    def _functions(self, name: str) -> list[Operation]:
        name = name.removeprefix("@")
        name = name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name
        named = [(symbol_name(op), op) for op in self.root.walk() if op.regions]
        found = [op for each, op in named if each == name]
        if not found:
            hint = did_you_mean(name, [each for each, _ in named if each is not None])
            raise DfaError(f"there is no function '{name}'{hint}")
        return found

    def _values(self, name: str) -> list[Value]:
        """Every value of a name. That of a group of results stands for them all."""
        name, printed = "%" + name.removeprefix("%"), self.outline.name
        graphs = [notes[0].graph for notes in self.notes.values()]
        values = [value for graph in graphs for node in graph.nodes for value in values_of(node)]
        found = [each for each in values if name in (n := printed(each), n.partition("#")[0])]
        if not found:
            hint = did_you_mean(name, dict.fromkeys(map(printed, values)))
            raise DfaError(f"there is no value '{name}'{hint}")
        return sorted(found, key=self.outline.line_of)
