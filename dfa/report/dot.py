"""The successor graph for Graphviz: a cluster for each region, and a table for each node."""

from __future__ import annotations

from html import escape
from typing import Final

from dfa.graph import Edge, Node, relations
from dfa.ir import Operation, Region
from dfa.report.notes import Notes, one_line
from dfa.report.outline import title_of
from dfa.report.remarks import value_remarks
from dfa.report.report import Report
from dfa.report.why import answers

_COLUMNS: Final = 72
_MOST_ROWS: Final = 12
"""Of one cell. Graphviz refuses very large ones."""
_DEEPEST_CLUSTER: Final = 64
"""Regions further in share the cluster around them: Graphviz's parser has a small stack."""
_HEADER: Final = """digraph dfa {
graph [newrank=true, fontname="Helvetica", fontsize=12, labeljust=l, style=rounded, color="#9aa4b2"]
node [fontname="Courier", fontsize=10, shape=plain]
edge [fontname="Courier", fontsize=10]"""


def to_dot(report: Report) -> str:
    """Returns the successor graphs, with their facts, in Graphviz's DOT language."""
    return _Drawing(report).text()


def _label(text: str) -> str:
    """Text for an HTML-like label, where Graphviz still expands backslashes."""
    text = one_line(text[: _COLUMNS * _MOST_ROWS + 1])
    rows = [text[at : at + _COLUMNS] for at in range(0, len(text), _COLUMNS)] or [" "]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = ["..."]
    return "<br/>".join([escape(r).replace("\\", "\\\\").replace("]", "&#93;") for r in rows])


def _row(cells: list[str], colour: str = "") -> str:
    style = 'align="left" balign="left"' + (f' bgcolor="{colour}"' if colour else "")
    return "<tr>" + "".join([f"<td {style}>{_label(cell)}</td>" for cell in cells]) + "</tr>"


class _Drawing:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._outline = report.outline
        self._blamed = {step.op for answer in answers(report) for step in answer.steps}
        self._lines = [_HEADER]
        self._count = 0

    def text(self) -> str:
        for scope, notes in self._report.notes.items():
            if notes[0].has_code:
                self._scope(scope, notes)
        return "\n".join([*self._lines, "}\n"])

    def _scope(self, scope: Operation, notes: list[Notes]) -> None:
        graph, lines = notes[0].graph, self._lines
        prefix = f"n{self._outline.starts[scope]}_"
        numbers = {each: at for op in graph.region_ops for at, each in enumerate(op.regions)}
        self._open(title_of(scope))
        pending: list[tuple[Region | None, int]] = [(None, 0)]
        pending += [(region, 0) for region in reversed(scope.regions)]
        while pending:
            region, depth = pending.pop()
            if region is None:
                lines.append("}")
                continue
            if 0 < depth <= _DEEPEST_CLUSTER and (op := region.parent) is not None:
                self._open(op.name + (f", region {numbers[region]}" if len(op.regions) > 1 else ""))
                pending.append((None, 0))
            for node in [node for block in region.blocks for node in graph.nodes_of(block)]:
                lines.append(f"{prefix}{node.index} [label=<{self._table(node, notes)}>]")
                inner = [] if node.after is None else node.after.regions
                pending += [(each, depth + 1) for each in reversed(inner) if each.blocks]
        for node in graph.nodes:
            for at, edge in enumerate(node.outgoing):
                taken = all(n.facts.taken(n.graph.nodes[node.index].outgoing[at]) for n in notes)
                style = "" if taken else ', style=dashed, color="#aaaaaa", fontcolor="#aaaaaa"'
                style += ", style=dotted" if edge.foreign and taken else ""
                # Drawn from its target, an edge that goes back leaves the loop's head on top.
                ends = [f"{prefix}{index}" for index in sorted([node.index, edge.target.index])]
                style += ", dir=back" if edge.goes_back else ""
                lines.append(f"{' -> '.join(ends)} [label=<{_label(self._caption(edge))}>{style}]")

    def _open(self, title: str) -> None:
        self._count += 1
        self._lines.append(f"subgraph cluster_{self._count} {{\nlabel=<{_label(title)}>")

    def _caption(self, edge: Edge) -> str:
        """The condition under which an edge is taken, and the values that it forwards."""
        name, parts = self._outline.name, []
        for each in relations(edge)[:1]:
            right = each.constant if each.other is None else name(each.other)
            parts.append(f"{name(each.value)} {each.predicate} {right}")
        inputs = edge.target.inputs[edge.first :]
        parts += [f"{name(a)} := {name(b)}" for a, b in zip(inputs, edge.operands, strict=True)]
        return ", ".join(parts)

    def _table(self, node: Node, notes: list[Notes]) -> str:
        outline, ops = self._outline, node.ops
        columns = [self._column(each, each.graph.nodes[node.index]) for each in notes]
        never = {op for each in notes for op in each.unreachable(each.graph.nodes[node.index])}
        if node.after is not None:
            title = f"after {node.after.name}"
        else:
            title = outline.name(node.block) if node.block in outline.starts else "entry"
        if ops and ops[0] in never:
            title += " (unreachable)"
        rows = [_row([title, *[each.title for each in notes]], "#dde6f3")]
        if any(None in column for column in columns):
            rows.append(_row(["(on entry)", *[", ".join(c.get(None, [])) for c in columns]]))
        for op in ops:
            text = outline.lines[outline.starts[op]].strip() if op in outline.starts else op.name
            colour = "#fff2b8" if op in self._blamed else "#e4e4e4" if op in never else ""
            rows.append(_row([text, *[", ".join(c.get(op, [])) for c in columns]], colour))
        frame = 'border="0" cellborder="1" cellspacing="0" cellpadding="3" color="#b8c0cc"'
        return f"<table {frame}>\n" + "\n".join(rows) + "</table>"

    def _column(self, notes: Notes, node: Node) -> dict[Operation | None, list[str]]:
        """What one analysis says on entry to a node, under None, and at each op."""
        column: dict[Operation | None, list[str]] = {}
        for remark in value_remarks(notes, node, self._outline):
            subject = remark.subject
            op = subject[0] if isinstance(subject, tuple) else subject.op
            assert not isinstance(op, Node)
            column.setdefault(op, []).append(remark.text)
        old = None
        for op, fact in notes.states(node):
            column[op] = [notes.abridged(fact) if op is None else notes.change(old, fact, -1)]
            old = fact
        return column
