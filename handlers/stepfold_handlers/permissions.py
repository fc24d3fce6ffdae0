"""Grants, and those that each kind of function needs. The template turns each grant into an IAM statement."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from stepfold_handlers.protocol.contracts import ComponentContract
from stepfold_handlers.protocol.wire import HISTORY, JOURNAL, MAILBOX
from stepfold_handlers.resources import link_prefix

# cache, mailbox  that table
# links           the mailbox's items whose partition key starts with one of its names, or else `LINK_PREFIX`
# stream          the mailbox's stream
# values          the bucket's objects under `resources.VALUES_PREFIX`
# secrets         the parameters that the grant names
# records         the table of the `app:record` built-ins
# functions       every version of the functions of the components that the grant names
# machines        the state machines that it names, or else all that its holder works with
# executions      their executions
# map_runs        the Map Runs of all the stack's machines
# arns            its `arns`
# targets         its `targets`, which a workflow's steps name
Resource = Literal[
    "cache", "mailbox", "links", "stream", "values", "secrets", "records", "dead_letters",
    "functions", "machines", "executions", "map_runs", "arns", "targets",
]  # fmt: skip


class Arn(NamedTuple):
    """A resource in the stack's partition. `resource` may be a user's text; None is the stack's region or account."""

    service: str
    resource: str
    region: str | None = None
    account: str | None = None


@dataclass(frozen=True)
class Setting:
    """The value of `env.<name>`."""

    name: str


@dataclass(frozen=True)
class Pseudo:
    """The stack's `Partition`, `Region`, `AccountId` or `StackName`."""

    parameter: str


@dataclass(frozen=True)
class Segment:
    """One of the pieces into which a separator cuts a text."""

    text: Pattern
    separator: str
    place: int


# Text that is put together when the stack is deployed. Its strings are IAM's patterns, in which `*` is anything.
Pattern = tuple[str | Setting | Pseudo | Segment, ...]


class Target(NamedTuple):
    """A resource that a step names. Many arguments take a name or an ARN, and which a setting holds is only known to
    the template: if `name` is an ARN, the resource is `name` and `suffix`, and otherwise it is `arn`."""

    arn: Pattern
    name: Pattern = ()
    suffix: Pattern = ()


class Grant(NamedTuple):
    resource: Resource
    actions: tuple[str, ...]
    names: tuple[str, ...] = ()
    arns: tuple[Arn, ...] = ()
    targets: tuple[Target, ...] = ()


class Use(Protocol):
    """The compiler's `FunctionUse`."""

    @property
    def secrets(self) -> Collection[str]: ...
    @property
    def caches(self) -> bool: ...
    @property
    def reads_stored(self) -> bool: ...
    @property
    def writes_stored(self) -> bool: ...
    @property
    def operations(self) -> Collection[str]: ...


def table(resource: Resource, *operations: str) -> Grant:
    return Grant(resource, tuple(f"dynamodb:{operation}" for operation in operations))


_READ_VALUES = Grant("values", ("s3:GetObject",))
_WRITE_VALUES = Grant("values", ("s3:PutObject",))
_MAKE_LINKS = table("links", "UpdateItem")
_APPEND = table("mailbox", "GetItem", "PutItem", "Query", "UpdateItem", "DeleteItem")
_WAKE = (table("mailbox", "GetItem", "Query", "DeleteItem"), Grant("machines", ("states:SendTaskSuccess",)))
_START = (Grant("machines", ("states:StartExecution",)), table("mailbox", "GetItem", "PutItem"))
_MAILBOX_OPERATIONS = {
    "park": (table("mailbox", "PutItem"), *_WAKE),
    "take": (_APPEND,),
    "send": (_APPEND, *_WAKE),
    "links": (_MAKE_LINKS,),
}

_LIST_LANES = Grant("map_runs", ("states:ListExecutions",))
_READ_RUN = ("states:DescribeExecution", "states:DescribeStateMachineForExecution", "states:GetExecutionHistory")
# An old run may have used machines that the stack has since lost. The journal also repeats a `take` that was cut off.
_JOURNAL = (Grant("executions", _READ_RUN, ("*",)), _LIST_LANES, _APPEND)
# The lanes of a wide loop are found through the executions of its Distributed Map, which have a `/` in their names.
HALT_LANES = (
    _LIST_LANES,
    Grant("executions", ("states:GetExecutionHistory",), ("*/*", "*--*lane*")),
    Grant("executions", ("states:DescribeExecution", "states:StopExecution"), ("*--*lane*",)),
)


def _merged(*grants: Grant) -> list[Grant]:
    actions: dict[tuple[Resource, tuple[str, ...]], set[str]] = {}
    for grant in grants:
        actions.setdefault((grant.resource, grant.names), set()).update(grant.actions)
    return [Grant(resource, tuple(sorted(found)), names) for (resource, names), found in sorted(actions.items())]


# A grant on a table or a bucket that the project does without is left out of the template.
API = _merged(
    *_START, _APPEND, *_WAKE, _READ_VALUES, Grant("executions", ("states:DescribeExecution", "states:StopExecution"))
)
TRIGGERS = _merged(*_START, Grant("dead_letters", ("sqs:SendMessage",)))
RECOVERY = _merged(
    Grant("machines", ("states:ListExecutions", "states:StartExecution")),
    Grant("executions", ("states:DescribeExecution", "states:GetExecutionHistory", "states:StopExecution")),
    table("mailbox", "PutItem", "Query"),
)
WAKE_UP = _merged(*_WAKE, table("stream", "DescribeStream", "GetRecords", "GetShardIterator", "ListStreams"))


def component_grants(contract: ComponentContract, use: Use, *, has_signals: bool) -> list[Grant]:
    """`has_signals` says that a workflow which makes this use can be sent a signal, so that a link makes sense."""
    grants = []
    if secrets := sorted({*contract.secrets, *use.secrets}):
        grants.append(Grant("secrets", ("ssm:GetParameter",), tuple(secrets)))
    reads_cache, writes_cache = use.caches or "lookup" in use.operations, use.caches or "store" in use.operations
    if reads_cache:
        grants.append(table("cache", "GetItem"))
    if writes_cache:
        grants.append(table("cache", "PutItem"))
    # A large cache entry is kept in the bucket.
    if use.reads_stored or (reads_cache and use.writes_stored) or {"split", "gather"} & {*use.operations}:
        grants.append(_READ_VALUES)
    if use.writes_stored or (writes_cache and use.reads_stored) or "split" in use.operations:
        grants.append(_WRITE_VALUES)
    if "halt_lanes" in use.operations:
        grants += HALT_LANES
    if contract.name == HISTORY and {"salvage", "undos", "halt_lanes"} & {*use.operations}:
        grants.append(Grant("executions", ("states:GetExecutionHistory",)))
    if contract.name == JOURNAL:
        grants += _JOURNAL
    if contract.name == MAILBOX:
        grants += [grant for operation in use.operations for grant in _MAILBOX_OPERATIONS[operation]]
    elif has_signals and contract.uses_context and not contract.is_built_in:
        if contract.links is None:
            grants.append(_MAKE_LINKS)
        elif contract.links:
            grants.append(_MAKE_LINKS._replace(names=tuple(map(link_prefix, sorted(contract.links)))))
    return _merged(*grants)
