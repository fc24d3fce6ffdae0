"""What a component promises its callers. The compiler reads this, so making one must not import pydantic."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

# JSON Schema. Run-time checks use `type` (a name or a list), `properties`, `required`, `items`, `enum`, and
# `$ref` into the root's `$defs`. `{}` admits anything.
Schema = dict[str, Any]


class Parameter(NamedTuple):
    required: bool
    # Lazy, since it needs pydantic.
    schema: Callable[[], Schema]


class ComponentContract(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Parameter]
    takes_any_argument: bool
    # Why these arguments, all known when compiling, cannot be right: a message by parameter name.
    check_literals: Callable[[Mapping[str, Any]], Mapping[str, str]]
    # Whether the result is always a JSON object, never one, or either.
    result_kind: Literal["object", "other", "unknown"]
    # The keys of the result, if its annotation lists them.
    result_fields: tuple[str, ...] | None
    result_schema: Callable[[], Schema]
    uses_context: bool
    large: bool
    timeout: int | None
    memory: int | None
    policies: tuple[Any, ...]
    secrets: tuple[str, ...]
    # Where the function is: `from <module> import <attribute>`.
    module: str
    attribute: str
    file: str
    line: int
    # Changes when the component's source does.
    digest: str
    # Its failure's details may hold `retry_after`: the least whole seconds before the next attempt.
    asks_to_wait: bool = False
    # Parameters of which a call must give exactly one.
    one_of: tuple[str, ...] = ()
    # For its function, in place of the project's settings.
    architecture: str | None = None
    vpc: Mapping[str, Any] | None = None
    layers: tuple[Any, ...] | None = None
    storage: int | None = None
    concurrency: int | None = None
    # The signals that it may make links for, if not all.
    links: tuple[str, ...] | None = None

    @property
    def is_built_in(self) -> bool:
        return is_ours(self.module)


def is_ours(module: str) -> bool:
    return module.startswith("stepfold_handlers.")
