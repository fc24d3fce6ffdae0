"""Moves a region into a machine of its own: a batch, a stretch or a lane of a loop, or Express work.

A run keeps its own definition through an upgrade, but starts the private machines of the new one, and hands them values
by name. So a change to the compiler must leave the numbers in those names as they are.
"""

from __future__ import annotations

from stepfold_compiler.analysis.liveness import read_by
from stepfold_compiler.analysis.reads import path_of, with_paths
from stepfold_compiler.calls.target import Call
from stepfold_compiler.calls.workflow import Part
from stepfold_compiler.expressions import Ambient, Expr, MakeMap, Variable, record
from stepfold_compiler.ir.flow import Region
from stepfold_compiler.ir.traversal import instructions, own_variables, with_expressions, with_operations, written_in
from stepfold_compiler.machine import PartKind
from stepfold_compiler.passes.expanding.identify_calls import PLACE, without_unread_key
from stepfold_compiler.source_map import Step
from stepfold_compiler.unit import Unit


def split_off(unit: Unit, kind: PartKind, body: Region, step: Step, target: str | None) -> Call:
    """The call that runs `body` there. It sends only the parts of outside values that the body reads."""
    written = own_variables(body)
    # An inner region's own variable may seem to be read first, but never has a value outside it.
    reads = read_by(body) - (written_in(body) - written)
    only_for_keys = reads - read_by(with_operations(body, without_unread_key))
    given: dict[str, Expr] = {name: Variable(name) for name in sorted(reads & written)}
    parameters: dict[tuple[str, ...], str] = {}

    def as_parameter(expr: Expr) -> Expr:
        path = path_of(expr) or ()
        if path[0] not in ("variable", "input"):
            return expr
        if path not in parameters:
            parameters[path] = unit.names.fresh(PLACE if path[-1] in only_for_keys else path[-1] or "input")
            given[parameters[path]] = expr
        return Variable(parameters[path])

    body = with_expressions(body, lambda expr: with_paths(expr, reads - written, as_parameter))
    part = Unit(unit.compilation, unit.compilation.private_name(kind), "part", body, boxed=unit.boxed, part=kind)
    part.express = kind == "express"
    if kind != "loop":
        # A stretch of a loop is a copy, so the machines that it calls are still this one's too.
        called = {found.callee.machine for found in instructions(body) if isinstance(found, Call)}
        part.parts = [other for other in unit.parts if other.name in called]
        unit.parts = [other for other in unit.parts if other.name not in called]
    unit.parts.append(part)
    run = record(id=Ambient("run_id"), started_at=Ambient("started_at"))
    return Call(step, target, Part(part.name), record(run=run, values=MakeMap(tuple(given.items()))))
