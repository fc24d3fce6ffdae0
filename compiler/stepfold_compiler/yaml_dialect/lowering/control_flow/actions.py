"""Lowers lists of actions, with what any action may carry: `if`, `else`, `on_error` and `undo`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from stepfold_compiler.diagnostics import Span
from stepfold_compiler.expressions import NULL, Expr, Field, Literal, MakeMap, Variable, apply, record
from stepfold_compiler.ir.builder import Builder, error_field
from stepfold_compiler.ir.flow import Mark
from stepfold_compiler.source_map import Step
from stepfold_compiler.yaml_dialect.document import Action, every_action
from stepfold_compiler.yaml_dialect.lowering.control_flow.attempts import run_cached, run_guarded, run_step
from stepfold_compiler.yaml_dialect.lowering.control_flow.blocks import Blocks
from stepfold_compiler.yaml_dialect.lowering.control_flow.collecting import collect
from stepfold_compiler.yaml_dialect.lowering.control_flow.columns import publish_empty, publish_skipped
from stepfold_compiler.yaml_dialect.lowering.control_flow.failures import Failures, undoes_inside
from stepfold_compiler.yaml_dialect.lowering.results import Result, either, nothing_from, published_names, publishes
from stepfold_compiler.yaml_dialect.lowering.scope import Output, Scope, element_names
from stepfold_compiler.yaml_dialect.lowering.steps import Steps
from stepfold_compiler.yaml_dialect.syntax import literal_of


class Actions:
    def __init__(self, steps: Steps, returned: frozenset[str]) -> None:
        self._steps = steps
        self._results = steps.results
        self._blocks = Blocks(steps, self._sequence, returned)
        self._failures = Failures(steps, self._sequence)

    def _sequence(self, builder: Builder, actions: tuple[Action, ...], scope: Scope) -> None:
        for action in actions:
            scope = replace(scope, output=self.lower(builder, action, scope))

    def lower(self, builder: Builder, action: Action, scope: Scope) -> Result:
        """Returns what `output` is for the action after it."""
        return self._lower(builder, action, scope)._replace(unless=_may_leave_no_output(action, scope.output))

    def _lower(self, builder: Builder, action: Action, scope: Scope) -> Result:
        if len({found.name if publishes(found) else None for found in action.alternatives()}) == 1:
            self._choose(builder, action, scope, lambda _: None)
            return self._result_of(action)
        whole, by_field = builder.fresh("output"), builder.fresh("output")
        candidates = []

        def note(ran: Action | None) -> None:
            candidates.append(result := self._result_of(ran or action))
            builder.assign(action.step, whole, result.whole)
            builder.assign(action.step, by_field, result.by_field)

        self._choose(builder, action, scope, note)
        fields = reduce(either, (result.fields for result in candidates))
        return Result(action.name, Variable(whole), Variable(by_field), fields)

    def _result_of(self, action: Action) -> Result:
        return (publishes(action) and self._results.known.get(action.name)) or nothing_from(action.name)

    def preserved(self, builder: Builder, step: Step, output: Output) -> Output:
        """Copies the result, if a later step of the same name could overwrite it."""
        if not isinstance(output, Result) or output.whole is NULL or self._results.publishers[output.name] < 2:
            return output
        whole, by_field = (builder.let(step, "output", value) for value in (output.whole, output.by_field))
        return output._replace(whole=whole, by_field=by_field)

    def _choose(self, builder: Builder, action: Action, outer: Scope, note: Callable[[Action | None], None]) -> None:
        """`note` is told, on each path, which alternative ran."""
        scope, results = outer.of(action).timed(builder, action.values()), self._results
        if action.condition is None:
            self._run(builder, action, scope)
            note(action)
            if action.otherwise:
                # Already reported as a mistake, but there may be more inside.
                self._choose(builder, action.otherwise, outer, note)
            return
        condition = apply("truthy", self._steps.resolver.lower(action.condition, scope))
        before = results.save(published_names([action]))
        taken: dict[str, Result | None] = {}

        def then() -> None:
            self._run(builder, action, scope)
            own = published_names([replace(action, otherwise=None)])
            publish_skipped(results, builder, action.alternatives()[1:2], own)
            note(action)
            taken.update(results.save(before))
            results.restore(before)

        def otherwise() -> None:
            self._skip(builder, action)
            if action.otherwise:
                self._choose(builder, action.otherwise, outer, note)
            else:
                note(None)

        builder.choose(scope.step, condition, then, otherwise)
        results.join(taken, action.condition.span)

    def _skip(self, builder: Builder, action: Action) -> None:
        skipped = [action, *every_action(action.body)]
        publish_skipped(self._results, builder, [replace(action, otherwise=None)])
        # A watcher knows a step by its name, so one whose `else` takes that name over is not reported twice.
        told = {found.name for found in every_action(action.alternatives()[1:2]) if _calls_or_waits(found)}
        for found in filter(_calls_or_waits, skipped):
            if found.name not in told:
                told.add(found.name)
                builder.add(Mark(found.step, "skipped"))

    def _run(self, builder: Builder, action: Action, scope: Scope) -> None:
        if action.locals.entries and action.component != "loop":
            own = {"map": ["value"], "each": [action.name]}.get(action.component, [])
            bound = [*element_names(action), *own]
            self._steps.resolver.check_unread_locals(action, scope.binding(dict.fromkeys(bound, NULL)))
        # The handlers of an `each:` field are for its elements.
        if action.continues_on_error or (action.handlers and not action.collects):
            work, publish = partial(self._try, action, scope), partial(self._publish_error, builder, action, scope)
            self._failures.handle(builder, action, scope.step, work, publish, undoes=undoes_inside(action))
        else:
            self._work(action, builder, scope)

    def _work(self, action: Action, builder: Builder, scope: Scope) -> None:
        if action.cache and action.undo:
            # What comes from the cache is not undone, so the undo stands inside.
            run_cached(self._steps, builder, action, scope, partial(self._work, replace(action, cache=None)))
            return
        if action.is_block:
            if self._results.is_read("output"):
                scope = replace(scope, output=self.preserved(builder, scope.step, scope.output))
            run_guarded(self._steps, builder, action, scope, lambda inner, own: self._blocks.lower(inner, action, own))
        elif action.iteration:
            collect(self._failures, builder, action, action.iteration, scope)
        else:
            result = Variable(self._results.variable(action.name))
            run_step(self._steps, builder, action, scope, result.name)
            if action.control not in ("sleep", "fail", "return"):
                self._results.publish(builder, action, None, self._results.completed(action, result))
        if not action.collects:
            self._failures.note_undo(builder, action, scope)
        if not action.is_block:
            # Only a misspelt block has any here, and there may be more mistakes inside.
            self._sequence(builder, action.body, scope)

    def _try(self, action: Action, scope: Scope, builder: Builder) -> None:
        """The work of a step with `on_error`, after which no earlier `error` is left under its name."""
        inside = () if action.is_concurrent else action.body
        before = self._results.save(published_names(inside))
        self._work(action, builder, scope)
        self._results.join(before, None)
        self._results.admit(inside)
        if action.control in ("group", "switch", "each", "sleep") and not action.collects and action.name not in before:
            own = Variable(self._results.variable(action.name))
            kept = apply("pick", own, Literal(["output", "index"])) if action.component == "each" else NULL
            self._results.publish(builder, action, kept)

    def _publish_error(self, builder: Builder, action: Action, scope: Scope, caught: Expr) -> Scope:
        results = self._results
        error = record(name=error_field(caught, "name"), message=error_field(caught, "message"))
        succeeded = results.save([action.name])
        if action.collects:
            publish_empty(results, builder, action, error=error)
        else:
            progress = results.element_fields(action) if action.is_block else ()
            kept = [(key, Field(Variable(results.variable(action.name)), key)) for key in progress or ()]
            results.publish(builder, action, MakeMap((*kept, ("error", error))))
        results.join(succeeded, None)
        return replace(scope, output=results.known[action.name])


def _calls_or_waits(action: Action) -> bool:
    return action.control in ("", "sleep", "wait")


def _may_leave_no_output(action: Action, before: Output) -> Span | None:
    """Where an `if` may leave `output` missing, by skipping the action or choosing an `else` with no result."""
    if action.condition is None or literal_of(action.condition) is True:
        return None
    alternatives = action.alternatives()
    if any(not publishes(found) and found.control not in ("fail", "return") for found in alternatives):
        return action.condition.span
    if (condition := alternatives[-1].condition) is None or action.collects:
        return None
    # Skipped, it leaves its name as it was, which may be just the `output` before it.
    if isinstance(before, Result) and before.name == action.name and before.whole is not NULL:
        return before.unless
    return condition.span
