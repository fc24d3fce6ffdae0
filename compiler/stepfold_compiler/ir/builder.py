"""Writes regions one operation at a time, for front ends and for passes that expand a construct."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from itertools import islice

from stepfold_compiler.calls.target import Call
from stepfold_compiler.expressions import NULL, Conditional, Expr, Field, Literal, Variable, apply
from stepfold_compiler.ir.flow import (
    Block,
    BodyInstruction,
    Branch,
    Goto,
    Handler,
    Let,
    Raise,
    Region,
    Return,
    Terminator,
)
from stepfold_compiler.ir.traversal import instructions, relabelled
from stepfold_compiler.source_map import Step
from stepfold_handlers.protocol.wire import ErrorKind


class Names:
    """Makes names that differ from each other, and from every name without a `#`."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def fresh(self, hint: str) -> str:
        stem = hint.rpartition("#")[0] or hint
        self._used[stem] += 1
        return f"{stem}#{self._used[stem]}"


def make_error(name: str, message: Expr, step: str, kind: ErrorKind = "terminal", details: Expr = NULL) -> Expr:
    return apply("make_error", Literal(name), message, Literal(step), Literal(kind), details)


def error_field(error: Expr, key: str) -> Expr:
    """The `name`, `message`, `step` or `kind` of an error value; null if the error is null."""
    return Field(apply("read_error", error), key)


def error_is(error: Expr, names: Iterable[str]) -> Expr:
    """Whether the error has one of these names, or is a Python exception with a base class that has."""
    return apply("error_is", error, Literal(list(names)))


def region_of(operation: BodyInstruction, names: Names) -> Region:
    """A region that does only this."""
    entry = names.fresh("entry")
    return Region(entry, {entry: Block([operation], Return(operation.step, NULL))})


class Builder:
    """Builds one region. After a terminator, what is added is unreachable until the next `start`."""

    def __init__(self, names: Names, entry: str | None = None, depth: int = 0) -> None:
        self.names = names
        # How many regions are around this one.
        self.depth = depth
        self._blocks: dict[str, Block] = {}
        self._entry = entry or names.fresh("entry")
        self._label: str | None = self._entry
        self._operations: list[BodyInstruction] = []
        self._limit: int | None = None
        self._budgeted = False
        self._handler: Handler | None = None

    def nested(self) -> Builder:
        """A builder for an inner region."""
        return Builder(self.names, depth=self.depth + 1)

    def fresh(self, hint: str) -> str:
        """A new variable or label."""
        return self.names.fresh(hint)

    def add(self, operation: BodyInstruction) -> None:
        self._operations.append(operation)

    def assign(self, step: Step, target: str, value: Expr) -> Variable:
        self.add(Let(step, target, value))
        return Variable(target)

    def let(self, step: Step, hint: str, value: Expr) -> Variable:
        return self.assign(step, self.fresh(hint), value)

    def unpack(self, step: Step, values: Expr, names: Iterable[str]) -> None:
        """Assigns these variables from a map that `packed` made."""
        for name in names:
            self.assign(step, name, Field(values, name))

    def start(self, label: str, limit: int | None = None, *, budgeted: bool = False) -> None:
        """Begins the block `label`. An open block falls through into it."""
        self.end(Goto(label))
        self._label, self._limit, self._budgeted = label, limit, budgeted

    def restart(self, label: str, block: Block) -> None:
        """Begins to write an existing block anew, with its error edge and bounds."""
        self._label, self._limit, self._budgeted, self._handler = label, block.limit, block.budgeted, block.handler

    def end(self, terminator: Terminator) -> None:
        if self._label is not None:
            self._blocks[self._label] = Block(self._operations, terminator, self._handler, self._limit, self._budgeted)
        self._label, self._operations, self._limit = None, [], None

    def goto(self, label: str) -> None:
        self.end(Goto(label))

    def branch(self, step: Step, condition: Expr, then: str, otherwise: str) -> None:
        self.end(Branch(step, condition, then, otherwise))

    def fail(self, step: Step, error: Expr) -> None:
        self.end(Raise(step, error))

    def finish(self, step: Step, value: Expr = NULL) -> Region:
        """Returns `value` from an open block, and hands over the region."""
        self.end(Return(step, value))
        return self.region()

    def region(self) -> Region:
        return Region(self._entry, self._blocks)

    def inline(self, region: Region, target: str | None = None) -> None:
        """Runs a copy of `region` here, and assigns what it returns. Its unhandled errors take the current edge."""
        labels = {label: self.fresh(label) for label in region.blocks}
        after = self.fresh("after")
        self.goto(labels[region.entry])
        for label, block in region.blocks.items():
            copy = relabelled(block, labels)
            copy.handler = copy.handler or self._handler
            if isinstance(ending := copy.terminator, Return):
                if target or not isinstance(ending.value, Literal):
                    result = Let(ending.step, target or self.fresh("unused"), ending.value)
                    copy.operations = [*copy.operations, result]
                copy.terminator = Goto(after)
            self._blocks[labels[label]] = copy
        self.start(after)

    @contextmanager
    def handled_by(self, handler: Handler | None) -> Iterator[None]:
        """Gives an error edge to all that is built inside. The caller starts the handler's block, outside."""
        outer = self._handler
        self._switch_handler(handler)
        yield
        self._switch_handler(outer)

    def _switch_handler(self, handler: Handler | None) -> None:
        if self._label is not None:
            self.start(self.fresh("part"))
        self._handler = handler

    def choose(
        self, step: Step, condition: Expr, then: Callable[[], object], otherwise: Callable[[], object] | None = None
    ) -> None:
        """An if and else, whose sides the two functions build."""
        yes, no, join = self.fresh("then"), self.fresh("else"), self.fresh("join")
        self.branch(step, condition, yes, no)
        self.start(yes)
        then()
        self.goto(join)
        self.start(no)
        if otherwise:
            otherwise()
        self.start(join)

    @contextmanager
    def catching(self, body: Callable[[], object]) -> Iterator[Variable]:
        """Runs `body`. What is built inside runs only if that fails, with any error, and is given the error value."""
        handler, done = Handler(self.fresh("caught"), self.fresh("_error")), self.fresh("done")
        with self.handled_by(handler):
            body()
        self.goto(done)
        self.start(handler.label)
        yield Variable(handler.variable)
        self.start(done)

    def restore(self, step: Step, name: str, found: Expr) -> None:
        """Gives a variable its `value` in the map `found`, if it is there."""
        entry = Field(found, name)
        self.assign(step, name, Conditional(apply("exists", entry), Field(entry, "value"), Variable(name)))

    def try_call(self, call: Call) -> None:
        """Adds a call that the run can do without. If it fails, its target is null."""
        step, target = call.step, call.target
        self.recover(step, lambda: self.add(call), lambda _: target and self.assign(step, target, NULL))

    def recover(
        self,
        step: Step,
        body: Callable[[], object],
        on_error: Callable[[Expr], object],
        named: Collection[str] = (),
        *,
        others: bool = True,
    ) -> None:
        """Runs `body`; if it fails, `on_error` with the error value, and then goes on.

        It takes the errors that are `named`, and with `others` all the rest that are not fatal.
        """
        handler, join = Handler(self.fresh("caught"), self.fresh("error")), self.fresh("join")
        with self.handled_by(handler):
            first = len(self._blocks)
            body()
        self.goto(join)
        built = Region(join, dict(islice(self._blocks.items(), first, None)))
        self.start(handler.label)
        error = Variable(handler.variable)
        passes: list[Expr] = [apply("eq", error_field(error, "kind"), Literal("fatal"))] if others else []
        passes += [apply("not", error_is(error, named))] if named else []
        if not others or any(isinstance(found, Raise) for found in instructions(built)):
            self.choose(step, reduce(partial(apply, "and"), passes), lambda: self.fail(step, error))
        on_error(error)
        self.start(join)
