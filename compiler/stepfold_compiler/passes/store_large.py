"""Keeps values that may be large in boxes. An expression that looks inside one runs in a function instead."""

from __future__ import annotations

from dataclasses import replace
from typing import NoReturn

from stepfold_compiler.analysis.reads import path_of, with_paths
from stepfold_compiler.analysis.taint import Taint
from stepfold_compiler.calls.event import Secret, inputs
from stepfold_compiler.calls.runtime import VALUES, makes_large_values
from stepfold_compiler.calls.target import Call
from stepfold_compiler.expressions import (
    NULL,
    Conditional,
    Expr,
    Literal,
    MakeList,
    MakeMap,
    Variable,
    apply,
    free_variables,
    reads_ambient,
    record,
    scoped_parts,
    with_parts,
)
from stepfold_compiler.ir.builder import Builder
from stepfold_compiler.ir.flow import BodyInstruction, Express, ForEach, Let, Parallel, Receive, Region, Return
from stepfold_compiler.ir.traversal import AnyInstruction, instructions, with_operands, with_regions
from stepfold_compiler.passes.growing_lists import EARLIER, Growth, growth_in
from stepfold_compiler.passes.loops.batch_loops import batch_size, gather, run_in_batches, unwrapped
from stepfold_compiler.passes.loops.wave_loops import INLINE_IN_WAVE, run_in_waves
from stepfold_compiler.passes.loops.wide_loops import run_in_lanes
from stepfold_compiler.rendering.render import Scope, render
from stepfold_compiler.source_map import Step
from stepfold_compiler.unit import Unit

# The most bytes that stay in a box. Several boxes must fit in one event, and all of a batch's in one result.
_INLINE = 16_000
_INLINE_IN_BATCH = 400
_INLINE_OUTPUT = 100_000


def store_large_values(unit: Unit) -> None:
    compilation = unit.compilation
    taint = Taint(unit.body, unit.boxed, compilation.callees.returns_large)
    # A finalizer must find the same kind of value under every name that stands for one variable.
    while aliases := {name for name, own in compilation.kept.items() if own in taint.boxed} - taint.boxed:
        taint = Taint(unit.body, taint.boxed | aliases, compilation.callees.returns_large)
    unit.arrives_plain = taint.boxed - unit.boxed
    unit.boxed = taint.boxed
    if taint.is_present or unit.boxed_output:
        unit.body = _Boxer(unit, taint, _INLINE).region(unit.body, _INLINE_OUTPUT if unit.boxed_output else None)


class _Boxer:
    def __init__(self, unit: Unit, taint: Taint, inline: int, in_stretches: Step | None = None) -> None:
        """`in_stretches` is the loop that hands back when its Express run has had its time."""
        self._in_stretches = in_stretches
        self._unit = unit
        self._taint = taint
        self._inline = inline

    def region(self, region: Region, result_inline: int | None) -> Region:
        """With `result_inline`, the region returns a box."""
        builder = Builder(self._unit.names, region.entry)
        for label, block in region.blocks.items():
            builder.restart(label, block)
            for operation in block.operations:
                self._lower(builder, operation)
            ending = block.terminator
            if isinstance(ending, Return) and result_inline is not None:
                box_of = self._output_box if region is self._unit.body else self._box_of
                builder.end(replace(ending, value=box_of(builder, ending.step, ending.value, result_inline)))
            else:
                builder.end(self._with_plain_operands(builder, ending))
        return builder.region()

    def _lower(self, builder: Builder, operation: BodyInstruction) -> None:
        step, is_large = operation.step, self._taint.yields_large(operation)
        match operation:
            case Let() | Call() if operation.target and (growth := growth_in(operation, self._taint.boxed)):
                self._grow(builder, step, operation.target, growth)
            case Let(_, target, value) if target in self._taint.boxed:
                builder.assign(step, target, self._box_of(builder, step, value, self._inline))
            case Call():
                self._call(builder, operation, gives_box=is_large)
            case ForEach() if is_large:
                self._large_loop(builder, operation)
            case Parallel() if is_large:
                boxes = builder.fresh("branches")
                branches = tuple(self.region(branch, self._inline) for branch in operation.branches)
                builder.add(Parallel(step, branches, boxes))
                gather(builder, step, operation.target, Variable(boxes), self._inline, flatten=False)
            case Express(is_loop=True):
                boxer = _Boxer(self._unit, self._taint, self._inline, step)
                builder.add(replace(operation, body=boxer.region(operation.body, None)))
            case _:
                operation = with_regions(operation, lambda inner: self.region(inner, None))
                self._add_plain(builder, self._with_plain_operands(builder, operation))

    def _add_plain(self, builder: Builder, operation: BodyInstruction) -> None:
        """Adds an operation whose result is no box."""
        if isinstance(operation, Call | Receive | ForEach | Parallel) and operation.target in self._taint.boxed:
            assert operation.target
            builder.add(replace(operation, target=(plain := builder.fresh(operation.target))))
            builder.assign(operation.step, operation.target, apply("box", Variable(plain)))
        else:
            builder.add(operation)

    def _with_plain_operands(self, builder: Builder, instruction: AnyInstruction) -> AnyInstruction:
        step = getattr(instruction, "step", self._unit.compilation.step)
        return with_operands(instruction, lambda value: self._plain(builder, step, value))

    def _plain(self, builder: Builder, step: Step, value: Expr) -> Expr:
        return self._evaluated(builder, step, value, None) if self._taint.reaches(value) else value

    def _plain_beside_token(self, builder: Builder, step: Step, value: Expr) -> Expr:
        """Only its own Task can read a task token, so what holds one stays there."""
        if not reads_ambient(value, "token"):
            return self._plain(builder, step, value)
        return with_parts(value, [self._plain_beside_token(builder, step, part) for part, _ in scoped_parts(value)])

    def _box_of(self, builder: Builder, step: Step, value: Expr, inline: int) -> Expr:
        return self._box_without_looking(value) or self._evaluated(builder, step, value, inline)

    def _output_box(self, builder: Builder, step: Step, value: Expr, inline: int) -> Expr:
        """An output is downloaded as one object, so it cannot be a list in pieces."""
        has_pieces = any(growth_in(found, self._taint.boxed) for found in instructions(self._unit.body))
        box = self._box_without_looking(value)
        if box and has_pieces and self._taint.reaches(value):
            # The first release made no call here, so this one must not take a number of the step's.
            return self._evaluated(builder, step, value, inline, "_joined")
        return box or self._evaluated(builder, step, value, inline)

    def _grow(self, builder: Builder, step: Step, target: str, growth: Growth) -> None:
        value, field, size = self._computed(growth.value), Literal(growth.field), Literal(self._inline)
        # Named as `_evaluated` would name it, which the first release used here. See `private_machines`.
        grown = builder.fresh(step.name or "value")
        builder.add(VALUES.call(step, grown, "append", value=value, onto=growth.variable, field=field, size=size))
        builder.assign(step, target, Variable(grown))

    def _box_without_looking(self, value: Expr) -> Expr | None:
        if isinstance(value, Literal) and not isinstance(value.value, dict):
            return value
        if not self._taint.reaches(value):
            return apply("box", value)
        if isinstance(value, Conditional) and not self._taint.reaches(value.condition):
            then, otherwise = self._box_without_looking(value.then), self._box_without_looking(value.otherwise)
            return then and otherwise and Conditional(value.condition, then, otherwise)
        return value if isinstance(value, Variable) else None

    def _evaluated(self, builder: Builder, step: Step, value: Expr, inline: int | None, hint: str = "") -> Variable:
        target = builder.fresh(hint or step.name or "value")
        builder.add(self._in_function(VALUES.call(step, target, "evaluate", value=value), inline))
        return Variable(target)

    def _call(self, builder: Builder, call: Call, *, gives_box: bool) -> None:
        settings = self._with_plain_operands(builder, replace(call, arguments=NULL, secrets=()))
        call = replace(settings, arguments=call.arguments, secrets=call.secrets)
        needs_boxes = call.large or self._taint.reaches(call.arguments)
        if needs_boxes:
            call = replace(call, callee=call.callee.in_function() or call.callee)
        if call.callee.takes_event:
            gives_box = call.callee.returns_boxes and (gives_box or call.target in self._taint.boxed)
            call = self._in_function(call, self._inline if gives_box else None)
        elif needs_boxes and (variant := call.callee.for_boxed_input()):
            box = self._box_of(builder, call.step, call.arguments, _INLINE)
            call = replace(call, callee=variant, arguments=record(input=box))
        else:
            call = replace(call, arguments=self._plain_beside_token(builder, call.step, call.arguments))
        if gives_box:
            builder.add(call)
        else:
            self._add_plain(builder, call)

    def _in_function(self, call: Call, inline: int | None) -> Call:
        """Leaves arguments that look inside a box for the function itself to compute."""
        call = call.with_event(inline=None if inline is None else Literal(inline))
        if not (makes_large_values(call) or self._taint.reaches_arguments(call)):
            return call
        computed = self._computed(inputs(call.arguments, call.secrets))
        # The literals and the names of secrets stay, since the function's permissions follow from them.
        literals = {key: it if isinstance(it, Literal) else MakeList(()) for key, it in call.named_arguments.items()}
        secrets = [text._replace(parts=tuple(p for p in text.parts if isinstance(p, Secret))) for text in call.secrets]
        return replace(call, arguments=record(**literals), secrets=tuple(secrets)).with_event(computed=computed)

    def _computed(self, expr: Expr) -> Expr:
        boxes = {name: f"box{place}" for place, name in enumerate(sorted(free_variables(expr) & self._taint.boxed))}
        values: dict[tuple[str, ...] | None, tuple[str, Expr]] = {}

        def sent(path: Expr) -> Expr:
            return Variable(values.setdefault(path_of(path), (f"value{len(values)}", path))[0])

        expr = with_paths(expr, free_variables(expr) - boxes.keys() - {EARLIER.name}, sent)
        names = boxes | {EARLIER.name: "earlier"}
        code = render(expr, Scope(lambda name: names.get(name, name), _no_ambient))
        return record(
            expression=Literal(str(code)),
            values=MakeMap(tuple(values.values())),
            boxes=MakeMap(tuple((own, Variable(name)) for name, own in boxes.items())),
        )

    def _large_loop(self, builder: Builder, loop: ForEach) -> None:
        step, unit = loop.step, self._unit
        loop, wrap = unwrapped(unit, loop, self._taint)
        size, inline = batch_size(loop), INLINE_IN_WAVE if loop.express else _INLINE_IN_BATCH
        concurrency = self._plain(builder, step, loop.concurrency)
        loop = replace(loop, body=_Boxer(unit, self._taint, inline).region(loop.body, inline), concurrency=concurrency)
        if loop.express and not loop.wide:
            items = Variable(builder.fresh("items"))
            storing = replace(VALUES.call(step, items.name, "evaluate", value=loop.items), large=True)
            builder.add(self._in_function(storing, _INLINE))
            run_in_waves(builder, replace(loop, items=items), self._inline, may_pause=step == self._in_stretches)
        else:
            run = run_in_lanes if loop.wide else run_in_batches
            run(unit, builder, replace(loop, items=self._computed(loop.items)), size, self._inline)
        if wrap:
            self._lower(builder, wrap)


def _no_ambient(ambient: Expr) -> NoReturn:
    raise AssertionError(f"{ambient} was not sent as a value")
