"""Turns a retried block into a counted loop, and likewise a call that a state's own `Retry` cannot serve.

The loop costs nothing while the block succeeds, and leaves what a failed attempt finished readable. A `Parallel`
with `Retry` does neither.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import filterfalse
from typing import TypeGuard

from stepfold_compiler.analysis.liveness import Afterwards, Live, read_by
from stepfold_compiler.calls.retries import LONGEST_PAUSE, Retry
from stepfold_compiler.calls.target import Call
from stepfold_compiler.expressions import NULL, Ambient, Expr, Literal, Variable, apply
from stepfold_compiler.ir.builder import Builder, error_field, error_is, region_of
from stepfold_compiler.ir.flow import Attempt, BodyInstruction, Handler, Region, Sleep
from stepfold_compiler.ir.traversal import Instruction, instructions, is_ordinary_work, with_operations, written_in
from stepfold_compiler.passes.expanding.deadlines import run_with_deadline
from stepfold_compiler.unit import Unit
from stepfold_handlers.protocol.traces import holds_undos

ONE = Literal(1)
# What the history budget assumes of a count that is computed.
_LIKELY_ATTEMPTS = 10
# Keeps the arithmetic of a pause finite.
_MOST_DOUBLINGS = 64
# Each retried block has a placeholder for those of the blocks inside it, so their number doubles with depth.
_MOST_PLACEHOLDERS = 500


def expand_attempts(unit: Unit) -> None:
    def needs_a_loop(instruction: Instruction) -> TypeGuard[Attempt | Call]:
        if isinstance(instruction, Call):
            return instruction.retry is not None and not _is_native(unit, instruction, instruction.retry)
        return isinstance(instruction, Attempt)

    def rewriter(builder: Builder, operation: Attempt | Call, afterwards: Afterwards) -> None:
        attempt = _as_attempt(unit, operation) if isinstance(operation, Call) else operation
        _expand(unit, builder, attempt, afterwards.success | afterwards.failure | unit.watched)

    unit.body = with_operations(unit.body, lambda operation: _open_to_deadline(unit, operation))
    unit.rewrite(needs_a_loop, rewriter)


def _is_native(unit: Unit, call: Call, retry: Retry) -> bool:
    """Whether the Task's own `Retry` will do. It cannot read a child's error or a `Retry-After`, or round a pause."""
    if not call.callee.shows_retry_class or not isinstance(retry.attempts, Literal):
        return False
    # A function is told which errors to call retryable. In a retrier, some of AWS's own names are wildcards.
    if retry.errors and (not call.callee.takes_event or any(name.startswith("States.") for name in retry.errors)):
        return False
    if not isinstance(retry.delay, Literal) or _asks_to_wait(unit, call):
        return False
    return retry.backoff == 1 or (retry.delay.value >= 1 and retry.delay.value % 1 == 0 and retry.backoff % 1 == 0)


def _asks_to_wait(unit: Unit, instruction: Instruction) -> bool:
    return isinstance(instruction, Call) and unit.compilation.callees.asks_to_wait(instruction.callee)


def _as_attempt(unit: Unit, call: Call) -> Attempt:
    return Attempt(call.step, region_of(replace(call, retry=None), unit.names), call.retry)


def _open_to_deadline(unit: Unit, operation: BodyInstruction) -> list[BodyInstruction]:
    """Gives each retried call in a timed block a loop, since a Task's own `Retry` would run past the deadline."""

    def counted(inner: BodyInstruction) -> list[BodyInstruction]:
        if is_ordinary_work(inner) and isinstance(inner, Call) and inner.retry:
            return [_as_attempt(unit, inner)]
        return [inner]

    if isinstance(operation, Attempt) and operation.timeout:
        return [replace(operation, body=with_operations(operation.body, counted))]
    return [operation]


def _expand(unit: Unit, builder: Builder, attempt: Attempt, read_later: Live) -> None:
    step, retry = attempt.step, attempt.retry
    timeout = attempt.timeout and builder.let(step, "timeout", attempt.timeout)
    if retry is None:
        _run_once(builder, attempt, attempt.body, timeout)
        return
    attempts = builder.let(step, "attempts", retry.attempts)
    delay = builder.let(step, "delay", retry.delay)
    at_entry = _saved(unit, builder, attempt, read_later)
    number = builder.let(step, "attempt", ONE)
    head, done = builder.fresh("attempt"), builder.fresh("done")
    handler = Handler(builder.fresh("caught"), builder.fresh("error"))

    builder.start(head, retry.attempts.value if isinstance(retry.attempts, Literal) else _LIKELY_ATTEMPTS)
    with builder.handled_by(handler):
        _run_once(builder, attempt, with_operations(attempt.body, lambda inner: [_numbered(inner, number)]), timeout)
    builder.goto(done)

    builder.start(handler.label)
    error = Variable(handler.variable)
    again = apply("and", apply("lt", number, attempts), apply("eq", error_field(error, "kind"), Literal("retryable")))
    if retry.errors:
        again = apply("and", again, error_is(error, retry.errors))
    builder.choose(step, again, lambda: None, lambda: builder.fail(step, error))
    if attempt.between:
        builder.inline(attempt.between)
    pause = _pause(retry._replace(delay=delay), number)
    if any(_asks_to_wait(unit, found) for found in instructions(attempt.body)):
        pause = apply("greatest", pause, apply("ceil", apply("retry_after", error)))
    builder.add(Sleep(step, pause, before_retry=True))
    builder.assign(step, number.name, apply("add", number, ONE))
    for name, saved in at_entry.items():
        builder.assign(step, name, saved)
    builder.goto(head)
    builder.start(done)


def _saved(unit: Unit, builder: Builder, attempt: Attempt, read_later: Live) -> dict[str, Variable]:
    """A copy of each variable that a new attempt must find as the first one did."""
    written = sorted(filterfalse(holds_undos, written_in(attempt.body)))
    needed = read_by(attempt.body) | read_later
    holds_names = unit.compilation.optimize and len(written) <= _MOST_PLACEHOLDERS
    copies = {}
    for name in written:
        if name in needed:
            copies[name] = builder.let(attempt.step, name, Variable(name))
        elif holds_names:
            # Tidying drops it, but it has taken a number, as in the first release. See `private_machines`.
            builder.let(attempt.step, name, NULL)
    return copies


def _numbered(operation: BodyInstruction, number: Variable) -> BodyInstruction:
    """A call with no retry of its own tells its component which attempt of the block this is."""
    if isinstance(operation, Call) and not operation.retry and isinstance(operation.event.attempt, Ambient):
        return operation.with_event(attempt=number)
    return operation


def _pause(retry: Retry, number: Variable) -> Expr:
    seconds = retry.delay
    if retry.backoff != 1:
        exponent = apply("least", apply("sub", number, ONE), Literal(_MOST_DOUBLINGS))
        seconds = apply("mul", seconds, apply("power", Literal(retry.backoff), exponent))
    capped = apply("least", seconds, Literal(retry.max_delay or LONGEST_PAUSE))
    return apply("greatest", apply("ceil", capped), ONE)


def _run_once(builder: Builder, attempt: Attempt, body: Region, timeout: Expr | None) -> None:
    if timeout:
        run_with_deadline(builder, attempt.step, body, timeout, attempt.overrun)
    else:
        builder.inline(body)
