"""The templates in a trigger's `input` and `key`, which read the event and nothing else."""

from __future__ import annotations

from typing import NoReturn

from stepfold_compiler.diagnostics import CompilerBug, Diagnostics
from stepfold_compiler.expressions import Ambient, Expr, Variable
from stepfold_compiler.rendering import render
from stepfold_compiler.source_map import Step
from stepfold_compiler.yaml_dialect.lowering.scope import Scope
from stepfold_compiler.yaml_dialect.lowering.values import ValueLowering
from stepfold_compiler.yaml_dialect.parsing.nodes import Node
from stepfold_compiler.yaml_dialect.parsing.templates import read_value
from stepfold_compiler.yaml_dialect.report import Report
from stepfold_compiler.yaml_dialect.syntax import Path


def trigger_template(node: Node, diagnostics: Diagnostics) -> str:
    """JSONata over `$event`."""
    report = Report()
    expr = _EventLowering(report).lower(read_value(node, report), Scope(Step("trigger", node.span)))
    report.hand_over(diagnostics)
    return "null" if report.failed else str(render.render(expr, render.Scope(str, _no_ambient)))


class _EventLowering(ValueLowering):
    def _path(self, path: Path, scope: Scope) -> Expr:
        name, span = path.root
        if name != "event":
            hint = "a trigger reads only its event, as in `event.detail.id`"
            self._report.error("unknown-name", span, f"nothing is called `{name}` here", hint)
        return self._follow(Variable("event"), path.keys)


def _no_ambient(ambient: Ambient) -> NoReturn:
    raise CompilerBug(f"a trigger has no {ambient.what}")
