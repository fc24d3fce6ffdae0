"""The Lambda entry point of a component's function: from an `Invocation` to a `Reply` or a wire error."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from typing import Any

from stepfold_handlers import logs
from stepfold_handlers.components.context import Context
from stepfold_handlers.components.sdk import Component
from stepfold_handlers.errors import Fault, Postponed, StepfoldError, StepfoldNotYet, StepfoldTerminal, Terminal, fault
from stepfold_handlers.protocol.contracts import is_ours
from stepfold_handlers.protocol.json_values import digest, encode
from stepfold_handlers.protocol.schemas import Mismatch, conform, without_null_options
from stepfold_handlers.protocol.wire import (
    BASES,
    CONTRACT,
    LARGEST_RESULT,
    TOO_LARGE,
    ErrorKind,
    Failure,
    Invocation,
    Reply,
    SecretText,
    traceback_note,
)
from stepfold_handlers.secrets import MissingSecret, read_secret, redact, redacted_output, with_secrets
from stepfold_handlers.stores import cache
from stepfold_handlers.stores.boxes import make_box

# Stands in for a component's function. It is given the step's arguments, once they have been validated.
Stub = Callable[[dict[str, Any], Context], Any]

# The most that Step Functions takes.
_LONGEST_NAME = 256
_MOST_BASES = 32


def entry_point(
    component: Component[..., Any], stub: Stub | None = None, passing: tuple[type[BaseException], ...] = ()
) -> Callable[[Invocation, Any], Reply]:
    """Whatever is raised fails the step, but for `passing`, which is meant for the program that runs it locally."""

    def handler(event: Invocation, _lambda_context: Any = None) -> Reply:
        return _Call(component, stub, event).answer(passing)

    # Lambda runs this while it starts the function, which is the time to load the logger.
    logs.begin(component=component.name)
    return handler


class _Call:
    def __init__(self, component: Component[..., Any], stub: Stub | None, event: Invocation) -> None:
        self.component = component
        self.stub = stub
        self.event = event
        self.context = Context(
            run_id=event["run"],
            step=event["step"],
            attempt=event.get("attempt", 1),
            idempotency_key=digest([event["run"], event["step"], event.get("key")])[:32],
            secrets=self._secret,
            links=self._link,
        )

    def answer(self, passing: tuple[type[BaseException], ...]) -> Reply:
        logs.begin(component=self.component.name, run=self.event["run"], step=self.event["step"])
        # A call that times out logs nothing else.
        logs.log("info", "Step started", attempt=self.context.attempt)
        try:
            reply = self._reply()
        except StepfoldNotYet:
            raise
        except passing:
            raise
        except BaseException as error:
            failure, trace = self._report(error)
        else:
            logs.log("info", "Step succeeded", cost=reply.get("cost"), cached=reply.get("cached"))
            return reply
        # Out here it is chained to nothing, since the first exception may hold a secret.
        raise (StepfoldError if self._is_retried(failure) else StepfoldTerminal)(
            failure.marker() + traceback_note(trace)
        )

    def _is_retried(self, failure: Failure) -> bool:
        """By this step. The marker keeps its kind, since a block around the step may still retry."""
        names = {failure.name, *(failure.details or {}).get(BASES, ())}
        return failure.kind == "retryable" and not names.isdisjoint(self.event.get("retried", names))

    def _reply(self) -> Reply:
        arguments, secrets = self._arguments()
        request = self.event.get("cache")
        key = cache.key_for(request["identity"], [arguments, secrets]) if request else None
        if key and (hit := cache.lookup(key)):
            return Reply(value=self._sendable(hit.value), cached=True)
        value = self._result(with_secrets(arguments, secrets), bool(secrets))
        reply = Reply(value=self._sendable(value))
        if key and request:
            cache.store(key, value, request["seconds"])
        if self.context.cost:
            reply["cost"] = self.context.cost
        return reply

    def _arguments(self) -> tuple[dict[str, Any], list[SecretText]]:
        if "computed" not in self.event:
            return self.event.get("args", {}), self.event.get("secrets", [])
        from stepfold_handlers.components.computed import compute

        # A copy, because the component may change its arguments and an opened box is kept for the next call.
        fields = json.loads(encode(compute(self.event["computed"])))
        return fields["args"], fields.get("secrets") or self.event.get("secrets", [])

    def _result(self, arguments: dict[str, Any], holds_secrets: bool) -> Any:
        signature = self.component.signature
        keywords = signature.bind(arguments)
        if signature.context_parameter:
            keywords[signature.context_parameter] = self.context
        with redacted_output() if holds_secrets or signature.context_parameter else nullcontext():
            result = self.stub(arguments, self.context) if self.stub else self.component.function(**keywords)
            if isinstance(result, Coroutine):
                import asyncio

                result = asyncio.run(result)
        value, declared = signature.write_result(result), self.event.get("returns", {})
        if not signature.result.is_plain:
            # None is the only way for a model or a dataclass to leave a field out.
            value = without_null_options(value, declared)
        try:
            return conform(value, declared)
        except Mismatch as mismatch:
            raise fault(CONTRACT, mismatch.about(f"the result of {self.component.name}")) from None

    def _sendable(self, value: Any) -> Any:
        if "inline" in self.event:
            return make_box(value, self.event["inline"])
        if (size := len(encode(value))) > LARGEST_RESULT:
            raise fault(
                TOO_LARGE,
                f"the result of step `{self.event['step']}` takes {size:,} bytes, and a step may return "
                f"{LARGEST_RESULT:,}: set `large: true` on the step, or `large=True` on its component",
            )
        return value

    def _secret(self, name: str) -> str:
        # Its role would refuse any other, and a local run should say so first. A built-in's depend on its arguments.
        if not is_ours(self.component.function.__module__) and name not in self.component.secrets:
            raise MissingSecret(f"{self.component.name} must list the secret: @component(secrets=[{name!r}])")
        return read_secret(name)

    def _link(self, signal: str) -> str:
        from stepfold_handlers.control.links import LinkNotAllowed, make_link

        if self.component.links is not None and signal not in self.component.links:
            raise LinkNotAllowed(f"{self.component.name} must list the signal: @component(links=[{signal!r}])")
        return make_link(self.event["run"], signal)

    def _report(self, error: BaseException) -> tuple[Failure, str | None]:
        failure = _failure(error)
        failure = failure._replace(message=redact(failure.message), step=failure.step or self.event["step"])
        if self.context.cost:
            failure = failure._replace(details={**(failure.details or {}), "cost": self.context.cost})
        trace = None if isinstance(error, Fault) else redact(_told(_traceback, error))
        logs.log("error", "Step failed", error=failure.name, reason=failure.message, traceback=trace)
        if self.event.get("always"):
            logs.count_failed_always()
        return failure, trace


def _failure(error: BaseException) -> Failure:
    if isinstance(error, Fault):
        return error.failure
    name = type(error).__name__[:_LONGEST_NAME] or "Exception"
    bases = [base.__name__[:_LONGEST_NAME] for base in type(error).__mro__[1:] if base not in BaseException.__mro__]
    details: dict[str, Any] = {BASES: bases[:_MOST_BASES]}
    if isinstance(error, Postponed) and error.retry_after:
        details["retry_after"] = error.retry_after
    kind: ErrorKind = "terminal" if isinstance(error, Terminal) else "retryable"
    return Failure(name, _told(str, error) or name, kind=kind, details=details)


def _traceback(error: BaseException) -> str:
    """From the first frame that is not Stepfold's. A built-in's error has none."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(("stepfold.", "stepfold_handlers.")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _told(tell: Callable[[BaseException], str], error: BaseException) -> str:
    """Describing an exception runs its own code, which may fail too."""
    try:
        return tell(error).encode(errors="backslashreplace").decode()
    except BaseException:
        return ""
