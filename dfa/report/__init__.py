"""Views of solved analyses: text, JSON, DOT and HTML, and what a REPL or a notebook shows."""

from dfa.report.dot import to_dot
from dfa.report.interactive import notebook_view, text_view
from dfa.report.page import to_html
from dfa.report.records import to_json
from dfa.report.report import Report
from dfa.report.sarif import to_sarif
from dfa.report.text import to_comments

__all__ = [
    "Report",
    "notebook_view",
    "text_view",
    "to_comments",
    "to_dot",
    "to_html",
    "to_json",
    "to_sarif",
]
