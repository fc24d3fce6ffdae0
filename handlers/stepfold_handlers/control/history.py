"""Reads the values of a machine's variables from its history, for when the machine itself has lost them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from stepfold_handlers import environment
from stepfold_handlers.control.executions import describe_execution
from stepfold_handlers.control.run_names import run_id_of
from stepfold_handlers.protocol.wire import FINALIZED

Event = dict[str, Any]

# Among the variables, this and the `id` of an undo says that its function has begun.
UNDER_WAY = "under way: "
# This and the name of an Express run says that it was still awaited.
AWAITED_EXPRESS = "awaited: "
# This and the ARN of a Map Run says the same of a wide loop.
AWAITED_LANES = "lanes: "

_PAGE = 1000
_MAP_RUN = ":mapRun:"
_TASK_FAILURES = ("TaskFailed", "TaskTimedOut")
_EXECUTION_OF_PART = re.compile(r"--L?R?(loop|batch)\d+:[^:]*\Z")
_RUN_OF_EXPRESS_PART = re.compile(r"--L?express\d+:([^:]*):[^:]*\Z")


def paged(call: Callable[..., Any], field: str, **request: Any) -> Iterator[dict[str, Any]]:
    while True:
        page = call(maxResults=_PAGE, **request)
        yield from page[field]
        if not page.get("nextToken"):
            return
        request["nextToken"] = page["nextToken"]


def events_of(arn: str, *, newest_first: bool = False) -> Iterator[Event]:
    read = environment.client("stepfunctions").get_execution_history
    return paged(read, "events", executionArn=arn, reverseOrder=newest_first)


def started_by(map_run: str, client: Any = None) -> list[str]:
    """The executions of a Distributed Map, the latest first."""
    listing = (client or environment.client("stepfunctions")).list_executions
    return [found["executionArn"] for found in paged(listing, "executions", mapRunArn=map_run)]


def assigned_in(events: Iterable[Event], before_reading_part: Callable[[str], None] | None = None) -> dict[str, str]:
    """The JSON of each variable, in the order of their last assignments. A part that was still awaited counts too."""
    variables: dict[str, str] = {}
    # Assignments, and the ARNs of parts. A part that a sibling's failure cut off must not override what came later.
    in_order: list[dict[str, str] | str] = []
    awaited: dict[str, str] = {}
    # Branches interleave their events, so each event's state is found through the event that led to it.
    states: dict[int, str] = {}
    scheduled: dict[str, str] = {}
    in_flight: set[str] = set()

    def assign(values: dict[str, str]) -> None:
        for name, text in values.items():
            variables.pop(name, None)
            variables[name] = text

    for event in events:
        entered = event.get("stateEnteredEventDetails")
        state = states[event["id"]] = entered["name"] if entered else states.get(event.get("previousEventId", 0), "")
        if exited := event.get("stateExitedEventDetails"):
            in_order.append(exited.get("assignedVariables", {}))
            awaited.pop(exited["name"], None)
            in_flight.discard(exited["name"])
        elif part := _started(event) or event.get("mapRunStartedEventDetails", {}).get("mapRunArn"):
            awaited[state] = part
            in_order.append(part)
        elif task := event.get("taskScheduledEventDetails"):
            scheduled[state] = task["parameters"]
        elif event["type"] == "TaskStarted":
            in_flight.add(state)
        elif event["type"] in _TASK_FAILURES:
            in_flight.discard(state)
    for found in in_order:
        if isinstance(found, dict):
            assign(found)
        elif found in awaited.values():
            assign(_of_awaited(found, before_reading_part))
    for state in in_flight:
        # A stop does not stop a function. So a finalizer whose last call has begun has run, and must not run again.
        sent = json.loads(scheduled[state]).get("Payload")
        if isinstance(sent, dict) and sent.get("always"):
            variables |= {FINALIZED: str(sent[FINALIZED])} if sent.get(FINALIZED) else {}
            variables[f"{UNDER_WAY}{sent.get('step')} {sent.get('key')}"] = "true"
    return variables


def _of_awaited(part: str, before_reading_part: Callable[[str], None] | None) -> dict[str, str]:
    if _MAP_RUN in part:
        return {AWAITED_LANES + part: "true"}
    if express := _RUN_OF_EXPRESS_PART.search(part):
        return {AWAITED_EXPRESS + express[1]: "true"}
    if not _EXECUTION_OF_PART.search(part):
        return {}
    if before_reading_part:
        before_reading_part(part)
    return assigned_in(events_of(part), before_reading_part)


def halt(part: str) -> None:
    """Step Functions only tries to stop what a stopped run awaits, and undos must not race with that work."""
    execution = describe_execution(run_id_of(part))
    if execution and execution["status"] == "RUNNING":
        environment.client("stepfunctions").stop_execution(executionArn=part)


def halt_lanes(map_run: str) -> list[str]:
    """Gives the names of the Express runs that a wide loop's lanes still awaited. A lane awaits one at a time."""
    names = []
    for lane in filter(None, map(_awaited_last, started_by(map_run))):
        halt(lane)
        if express := _RUN_OF_EXPRESS_PART.search(_awaited_last(lane) or ""):
            names.append(express[1])
    return names


def _awaited_last(arn: str) -> str | None:
    kinds = ("TaskSubmitted", "TaskSucceeded", *_TASK_FAILURES)
    return _started(next((event for event in events_of(arn, newest_first=True) if event["type"] in kinds), {}))


def part_started(event: Event) -> str | None:
    arn = _started(event)
    return arn if arn and _EXECUTION_OF_PART.search(arn) else None


def _started(event: Event) -> str | None:
    submitted = event.get("taskSubmittedEventDetails", {})
    if submitted.get("resourceType") != "states":
        return None
    arn: str = json.loads(submitted["output"])["ExecutionArn"]
    return arn
