"""Gives each effect that needs one a key, which is the same across retries and differs per element and per iteration.

A key is `site.position.position`. Sites are numbered for each step name, so that adding a step changes no other's key.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from stepfold_compiler.analysis.cycles import loops
from stepfold_compiler.calls.target import Call
from stepfold_compiler.expressions import NULL, Ambient, Expr, Literal, Variable, apply
from stepfold_compiler.ir.flow import BodyInstruction, ForEach, Let, ReadClock, Receive, Region, Sleep, Undo, UndoStep
from stepfold_compiler.ir.traversal import instructions_inside, preceded, with_regions
from stepfold_compiler.source_map import Step
from stepfold_compiler.unit import Compilation

# The stems of two counters that only a resumed run or an undo needs, and of the block that starts them. They must not
# shift the numbers of other names (see `private_machines`), so they are unlike any that a step is given.
# A private machine may be started without the counters.
PASS, PLACE, _PASSES = "_pass", "_place", "_passes"
_VISIT = "visit"

_Effect = Call | Receive | Sleep | ReadClock


class CallIdentifier:
    """One for a workflow, so that all copies of a finalizer have the same keys."""

    def __init__(self, compilation: Compilation) -> None:
        self._names = compilation.names
        self._sites: Counter[tuple[str, type]] = Counter()

    def identify(self, region: Region, positions: tuple[Expr, ...] = (), *, stem: str = "entry") -> Region:
        """`stem` names the block that is put before the region."""
        repeated = {label for members in loops(region) for label in members}
        counters: dict[str, list[BodyInstruction]] = {_VISIT: [], PASS: []}
        visits: dict[Step, Variable] = {}
        blocks = {}
        for label, block in region.blocks.items():
            operations: list[BodyInstruction] = []
            for operation in block.operations:
                step, here = operation.step, positions
                if label in repeated and _has_effects(operation):
                    # An undo has the positions of the work that it undoes.
                    if not (isinstance(operation, Undo) and step in visits):
                        kind = _VISIT if _reads_its_key(operation) else PASS
                        visit = visits[step] = Variable(self._names.fresh(kind))
                        so_far = apply("default", visit, Literal(0)) if kind == PASS else visit
                        counters[kind].append(Let(step, visit.name, Literal(0)))
                        operations.append(Let(step, visit.name, apply("add", so_far, Literal(1))))
                    here = (*positions, visits[step])
                operations.append(self._identified(operation, here) if _has_effects(operation) else operation)
            blocks[label] = replace(block, operations=operations)
        region = preceded(Region(region.entry, blocks), self._names.fresh(stem), counters[_VISIT])
        return preceded(region, self._names.fresh(_PASSES), counters[PASS])

    def _identified(self, operation: BodyInstruction, positions: tuple[Expr, ...]) -> BodyInstruction:
        if isinstance(operation, Call):
            key = self._key(operation, positions)
            if operation.callee.needs_key:
                return operation.with_event(attempt=Ambient("attempt"), key=key)
            is_keyed = positions or isinstance(operation.step, UndoStep)
            return operation.with_event(key=key) if is_keyed else operation
        if isinstance(operation, Receive | ReadClock | Sleep):
            return replace(operation, key=self._key(operation, positions))
        is_read = _reads_its_key(operation)
        if isinstance(operation, ForEach):
            position = operation.position or self._names.fresh("position" if is_read else PLACE)
            operation, positions = replace(operation, position=position), (*positions, Variable(position))
        return with_regions(
            operation, lambda inner: self.identify(inner, positions, stem="entry" if is_read else _PASSES)
        )

    def _key(self, effect: _Effect, positions: tuple[Expr, ...]) -> Expr:
        self._sites[named := (effect.step.name, type(effect))] += 1
        site = Literal(str(self._sites[named]))
        return apply("dotted", site, *positions) if positions else site


def without_unread_key(operation: BodyInstruction) -> list[BodyInstruction]:
    """Leaves out a key that only a resumed run or an undo needs."""
    if isinstance(operation, Sleep | ReadClock):
        return [replace(operation, key=NULL)]
    if isinstance(operation, Call) and not operation.callee.needs_key:
        return [operation.with_event(key=NULL)]
    return [operation]


def _reads_its_key(operation: BodyInstruction) -> bool:
    found = (operation, *instructions_inside(operation))
    return any(isinstance(it, Receive) or (isinstance(it, Call) and it.callee.needs_key) for it in found)


def _has_effects(operation: BodyInstruction) -> bool:
    return isinstance(operation, _Effect) or any(isinstance(it, _Effect) for it in instructions_inside(operation))
