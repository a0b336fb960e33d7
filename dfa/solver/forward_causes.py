"""Why a value has its fact, read off a sparse forward solution."""

from __future__ import annotations

from typing import Any, cast

from dfa.graph.flow import Edge
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import Context, Site
from dfa.solver.explanations import Cause
from dfa.solver.forward_narrowing import NarrowingForwardSolver
from dfa.solver.program import ProgramPart
from dfa.solver.refinement import Assumption, Refinements


class ExplainingForwardSolver(NarrowingForwardSolver):
    """It records nothing while solving, so an explanation costs only when it is asked for."""

    def __init__(self, analysis: Any, program: ProgramPart) -> None:
        super().__init__(analysis, program)
        self._assumptions: dict[Value, Assumption] = {}

    def shown(self, value: Value) -> Value:
        return value if value.block is not None else self._assumption(value).relation.value

    def _assumption(self, stand_in: Value) -> Assumption:
        if not self._assumptions:
            for graph in self.program.graphs:
                self._assumptions.update(graph.derived(Refinements).definitions)
        return self._assumptions[stand_in]

    def causes(self, value: Value) -> list[Cause]:
        if value.block is None:
            assumption = self._assumption(value)
            reason = f"the edge from '{assumption.edge.op.name}' has {assumption.relation!r}"
            sources = [each for each in (assumption.source, assumption.other) if each is not None]
            return [Cause(assumption.edge.op, reason, sources)]
        graph = self.program.graph_of(value.block)
        self._focus(graph)
        op, node = value.op, graph.node_fed(value)
        if value not in self.facts:
            return [Cause(op or value.block.parent_op or graph.scope, "it is never computed", [])]
        if node in graph.entries:
            return self._argument_causes(value, self.calls.contexts[graph])
        if op is not None and op in graph.element_regions and not self.passes_elements(op):
            return self._rule_causes(op, value)
        if node is not None:
            edges = [each for each in node.incoming if self.takes(each)]
            edges = [
                e for e in edges if self._unfed.get((e, value.index)) is not self.bottom
            ] or edges
            return self._weighty(value, [self._edge_cause(each, value) for each in edges])
        assert op is not None
        sites = self.calls.known.get(op)
        if sites and not op.successors:
            return [cause for site in sites for cause in self._result_causes(value, site)]
        return self._rule_causes(op, value)

    def _rule_causes(self, op: Operation, value: Value) -> list[Cause]:
        if self.rules.match(op.shape).function is None:
            if not self.per_element or not behavior(op).moved:
                return [Cause(op, f"'{op.name}' has no rule", [])]
            sources = [self._operand(op, op.operands[at]) for at in behavior(op).moved]
            sources = self.responsible(self.fact(value), sources)
            return [Cause(op, f"'{op.name}' moves elements", sources)]
        operands = [self._operand(op, operand) for operand in op.operands]
        return [
            Cause(op, f"by the rule for '{op.name}'", self.responsible(self.fact(value), operands))
        ]

    def _weighty(self, value: Value, causes: list[Cause]) -> list[Cause]:
        fact = self.fact(value)
        return [each for each in causes if not each.sources or self.responsible(fact, each.sources)]

    def _edge_cause(self, edge: Edge, input: Value) -> Cause:
        if self.per_element and edge.elements is not None and input in edge.elements.sources:
            sources = [self._operand(edge.op, each) for each in edge.elements.sources[input]]
            return Cause(edge.op, f"an element that '{edge.op.name}' passes on", sources)
        if edge.value_for(input) is None:
            op = edge.op
            for counter in behavior(op).counters if self.hook("induction") else []:
                if counter.argument == input.index:
                    positions = counter.lower.operands + counter.upper.operands
                    bounds = [self._operand(op, op.operands[at]) for at in positions]
                    return Cause(op, f"'{op.name}' counts between its bounds", bounds)
            return Cause(op, f"'{op.name}' makes it itself", [])
        return Cause(edge.op, f"along an edge from '{edge.op.name}'", [self._source(edge, input)])

    def _argument_causes(self, argument: Value, context: Context) -> list[Cause]:
        causes = [Cause(context.function, "not all callers are known", [])] * context.is_open
        for site in self._callers(context):
            caller = cast(ExplainingForwardSolver, site.caller.solver)
            caller._focus(site.caller.graph)
            source = caller._operand(site.op, site.op.operands[site.first + argument.index])
            if caller.responsible(self.fact(argument), [source]):
                causes.append(Cause(site.op, "passed by this call", [source], site))
        return causes

    def _result_causes(self, result: Value, site: Site) -> list[Cause]:
        if site.callee is None:
            return []
        callee = cast(ExplainingForwardSolver, site.callee.solver)
        callee._focus(site.target.graph)
        reason = "returned here" + f", to the call at {site.op.position}" * (callee is not self)
        causes = []
        for node in site.target.exits:
            op = node.block.last
            if op is not None and callee.reaches(node):
                operands = op.operands[result.index : result.index + 1] * behavior(op).returns
                sources = [callee._operand(op, each) for each in operands]
                if not sources or callee.responsible(self.fact(result), sources):
                    causes.append(Cause(op, reason, sources, site, True))
        return causes
