"""What a workflow may refer to: the project's components, its other workflows, its settings and its files."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from stepfold_compiler.diagnostics import Diagnostic, Diagnostics, Label, Source, Span
from stepfold_handlers.protocol.contracts import ComponentContract, Schema

if TYPE_CHECKING:
    from stepfold_handlers.aws.models import Json, Service

LONGEST_FUNCTION = 900


class Declared(NamedTuple):
    """An input, outcome or signal of a workflow."""

    schema: Schema
    span: Span
    required: bool = True


class Ending(NamedTuple):
    """An action whose result may be the output of a YAML workflow. An empty one is any other way to end."""

    # The component or workflow whose result it publishes.
    callee: str = ""
    # Those that it gives by itself, as a control does.
    fields: tuple[str, ...] = ()
    # Whether it has an `each:` field.
    collects: bool = False


class WorkflowContract(NamedTuple):
    """All that a caller or a sender needs to know of a workflow."""

    # The path under workflows/, without the extension.
    key: str
    name: str
    language: Literal["yaml", "awl"]
    span: Span
    description: str
    # A YAML input with a default in `vars` is not required.
    inputs: Mapping[str, Declared]
    # False for YAML without `inputs`, which may read any input.
    inputs_declared: bool
    # YAML: the keys of `outputs`, if it has them.
    outputs: tuple[str, ...] | None
    # AWL: the payload of each success outcome. The machine's output is `{"outcome": ..., "payload": ...}`.
    outcomes: Mapping[str, Declared]
    signals: Mapping[str, Declared]
    # YAML without `outputs` has these.
    endings: tuple[Ending, ...] = ()
    # It runs on an Express machine.
    express: bool = False


class Unreadable(Exception):
    """A file or a component's module exists, and cannot be used."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


class AwsReference(Protocol):
    """What AWS publishes of its services."""

    def service(self, name: str) -> Service | None:
        """botocore's model, by the name of boto3's client."""

    def service_names(self) -> Collection[str]: ...

    def actions(self, prefix: str) -> Json:
        """IAM's actions of a service, by their names in lower case. Each has a `name` and its `resourceTypes`."""

    def resource_types(self, prefix: str) -> Json:
        """By their names in lower case. Each has the pattern of its `arn`."""


class Library(Protocol):
    """The project, as its loader shows it to the compiler, which does no I/O of its own."""

    def workflow_paths(self) -> Mapping[str, str]:
        """The path of each workflow file, by key."""

    def read(self, path: str) -> Source | None:
        """A file's text, with no BOM and with LF line ends; None if there is none. Raises `Unreadable`."""

    def component(self, name: str) -> ComponentContract | None:
        """One of the project's components or a built-in, such as `billing:charge`. Raises `Unreadable`."""

    def files_digest(self, component: ComponentContract) -> str:
        """Of the data files that it may read; empty if there are none. For cached calls only: it may be slow."""

    def settings_read(self, component: ComponentContract) -> frozenset[str]:
        """The names of those that its code may read. For cached calls only: it may be slow."""

    def component_names(self) -> Collection[str]:
        """For hints only: it may be slow."""

    def defines(self, module: str, function: str) -> bool:
        """For hints only: whether that file of components has such a function, decorated or not."""

    def env_names(self) -> Collection[str]: ...

    def aws(self) -> AwsReference:
        """Asked for only by a workflow that calls a service."""

    def express_workflows(self) -> Collection[str]:
        """The names that the settings list under `express`."""


class Catalog(Protocol):
    """The library, with the contracts of its workflows. Front ends see this."""

    @property
    def library(self) -> Library: ...

    def workflow(self, key: str) -> WorkflowContract | None:
        """None if there is no such file, or if it is too broken to have a contract; the pipeline then reports why."""

    def workflow_named(self, name: str) -> WorkflowContract | None:
        """By declared name, as AWL calls a child."""


def check_timeout(seconds: float, span: Span, component: ComponentContract | None, diagnostics: Diagnostics) -> None:
    """Warns of a call's `timeout` that its function cannot live to see."""
    if component and component.timeout and seconds > component.timeout:
        message = f"`{component.name}` is stopped after {component.timeout} s, before this timeout is up"
        if component.is_built_in:
            diagnostics.warning("long-timeout", span, message, "shorten the timeout")
        else:
            hint = f"shorten this timeout, or raise the component's, to {LONGEST_FUNCTION} s at most"
            label = Label(Span(component.file, component.line, 1), "the component sets its own")
            diagnostics.warning("long-timeout", span, message, hint, label)
    elif seconds > LONGEST_FUNCTION:
        message = "Lambda stops a function after 15 minutes, before this timeout is up"
        diagnostics.warning("long-timeout", span, message, "split the work, or start it and `wait` for a signal")
