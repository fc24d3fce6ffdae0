"""What a trigger makes of an event: the workflow, and its run's input and key."""

from __future__ import annotations

from collections.abc import Mapping as Map
from typing import NamedTuple

from stepfold_compiler.diagnostics import Diagnostics, did_you_mean
from stepfold_compiler.machine import Machine, machine_name
from stepfold_compiler.yaml_dialect.parsing.nodes import Mapping, Node
from stepfold_handlers.protocol.wire import TriggerEntry
from stepfold_infra.settings.triggers import Trigger


class _Defaults(NamedTuple):
    # JSONata, or None for what `TriggerEntry` says.
    input: str | None = None
    key: str | None = None
    # The keys of that input, if they are known.
    fields: tuple[str, ...] | None = None


_RECORD = ("eventSource", "eventSourceARN", "awsRegion")
_MESSAGE = ("messageId", "receiptHandle", "body", "attributes", "messageAttributes", "md5OfBody", *_RECORD)
_CHANGE = ("eventID", "eventName", "eventVersion", "dynamodb", "kinesis", "userIdentity", *_RECORD)
_OBJECT = '{"bucket": $event.detail.bucket.name, "key": $event.detail.object.key, "size": $event.detail.object.size}'
_DEFAULTS = {
    "event": _Defaults(),
    "schedule": _Defaults(fields=()),
    "queue": _Defaults("$event", "$event.messageId", _MESSAGE),
    "stream": _Defaults("$event", "$event.eventID", _CHANGE),
    "bucket": _Defaults(_OBJECT, fields=("bucket", "key", "size")),
}


def machine_of(trigger: Trigger, machines: Map[str, Machine]) -> Machine | None:
    """A trigger names a workflow by its path, or else by the name that it declares."""
    if found := machines.get(machine_name(trigger.workflow)):
        return found
    named = [each for each in machines.values() if each.role == "main" and each.contract.name == trigger.workflow]
    return named[0] if len(named) == 1 else None


def trigger_entry(trigger: Trigger, machine: Machine, diagnostics: Diagnostics) -> TriggerEntry:
    defaults = _DEFAULTS[trigger.kind]
    _check_input(trigger, machine, diagnostics)
    if trigger.key and machine.express:
        message = (
            f"`{trigger.workflow}` is an Express workflow, and Step Functions cannot hold one to a run for each key"
        )
        hint = "take `express` off the workflow, and put its steps in a `group` with `express: true`"
        diagnostics.error("express-key", trigger.key.span, message, hint)
    return TriggerEntry(
        machine=machine.name,
        input=_jsonata(trigger.input, diagnostics) if trigger.input else defaults.input,
        key=_jsonata(trigger.key, diagnostics) if trigger.key else defaults.key,
    )


def _check_input(trigger: Trigger, machine: Machine, diagnostics: Diagnostics) -> None:
    written = trigger.input.entries if isinstance(trigger.input, Mapping) else None
    # An event's own detail, or a single template, is known only when it arrives.
    given = written if trigger.input else _DEFAULTS[trigger.kind].fields
    declared = machine.contract.inputs
    for name in (name for name, each in declared.items() if each.required and given is not None and name not in given):
        message = f"`{trigger.workflow}` needs the input `{name}`, and this trigger does not give it"
        diagnostics.error("missing-input", trigger.span, message, "add it to the trigger's `input`")
    for name, entry in (written or {}).items():
        if machine.contract.inputs_declared and name not in declared:
            message = f"`{trigger.workflow}` has no input `{name}`"
            diagnostics.warning("unknown-input", entry.key.span, message, did_you_mean(name, declared))


def _jsonata(node: Node, diagnostics: Diagnostics) -> str:
    from stepfold_compiler.yaml_dialect.triggers import trigger_template

    return trigger_template(node, diagnostics)
