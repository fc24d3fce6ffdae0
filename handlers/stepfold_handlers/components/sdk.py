"""`@component`, which makes a Python function a step that workflows can call."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, TypedDict, TypeVar, Unpack, overload

from stepfold_handlers.builtins import BUILTINS
from stepfold_handlers.protocol.contracts import ComponentContract, Parameter, is_ours

if TYPE_CHECKING:
    from stepfold_handlers.components.signature import Check, Signature

P = ParamSpec("P")
R = TypeVar("R")

# Lambda's own bounds, in seconds and megabytes.
_TIMEOUTS = range(1, 901)
_MEMORY_SIZES = range(128, 10_241)
_STORAGE_SIZES = range(512, 10_241)
_CONCURRENCIES = range(1_000_001)
_MOST_LAYERS = 5
_MOST_IN_NETWORK = {"subnets": 16, "security_groups": 5}
_IMPORT = re.compile(rb"^[ \t]*(?:from \S+ import \([^)]*|(?:from|import) .*)", re.MULTILINE)


class Options(TypedDict, total=False):
    name: str | None
    timeout: int | None
    memory: int | None
    policies: Iterable[Any]
    secrets: Iterable[str]
    large: bool
    check: Check | None
    architecture: Literal["arm64", "x86_64"] | None
    vpc: Mapping[str, Any] | None
    layers: Iterable[Any] | None
    storage: int | None
    concurrency: int | None
    links: Iterable[str] | None


class Component(Generic[P, R]):
    """Calling one calls its function, with nothing in between."""

    def __init__(self, function: Callable[P, R], **options: Unpack[Options]) -> None:
        if not callable(function):
            raise TypeError(f'@component takes its options by name, such as @component(name="{function}")')
        update_wrapper(self, function)
        self.function = function
        self._code = _innermost(function).__code__
        name = options.get("name") or function.__name__
        file = Path(self._code.co_filename)
        self.name = name if ":" in name else f"{file.parent.name if file.stem == '__init__' else file.stem}:{name}"
        self.timeout = _within("timeout", options.get("timeout"), _TIMEOUTS, "seconds")
        self.memory = _within("memory", options.get("memory"), _MEMORY_SIZES, "megabytes")
        self.policies = _several(options.get("policies")) or ()
        self.secrets = _several(options.get("secrets")) or ()
        self.large = options.get("large", False)
        self.architecture = _architecture(options.get("architecture"))
        self.vpc = _network(options.get("vpc"))
        self.layers = _layers(options.get("layers"))
        self.storage = _within("storage", options.get("storage"), _STORAGE_SIZES, "megabytes")
        self.concurrency = _within("concurrency", options.get("concurrency"), _CONCURRENCIES, "calls")
        self.links = _several(options.get("links"))
        self._check = options.get("check")

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self.function(*arguments, **keywords)

    @cached_property
    def signature(self) -> Signature:
        # Not at decoration: an annotation may name a class that is defined further down.
        from stepfold_handlers.components.signature import Signature

        return Signature(self.name, self.function, self._check)

    @cached_property
    def contract(self) -> ComponentContract:
        """Raises `TypeError` if the function's parameters or annotations cannot be used."""
        from inspect import cleandoc

        signature = self.signature
        result_kind, result_fields = signature.result.result_shape()
        return ComponentContract(
            name=self.name,
            description=cleandoc(self.function.__doc__ or ""),
            parameters={key: Parameter(slot.required, slot.annotation.schema) for key, slot in signature.slots.items()},
            takes_any_argument=signature.others is not None,
            check_literals=signature.check_literals,
            result_kind=result_kind,
            result_fields=result_fields,
            result_schema=signature.result.result_schema,
            uses_context=signature.context_parameter is not None,
            large=self.large,
            timeout=self.timeout,
            memory=self.memory,
            policies=self.policies,
            secrets=self.secrets,
            module=self.function.__module__,
            attribute=self.function.__name__,
            file=self._code.co_filename,
            line=self._code.co_firstlineno,
            digest=self._digest(),
            asks_to_wait=self.name in BUILTINS and BUILTINS[self.name].asks_to_wait,
            one_of=BUILTINS[self.name].one_of if self.name in BUILTINS else (),
            architecture=self.architecture,
            vpc=self.vpc,
            layers=self.layers,
            storage=self.storage,
            concurrency=self.concurrency,
            links=self.links,
        )

    def _digest(self) -> str:
        if is_ours(self.function.__module__):
            return BUILTINS[self.name].digest if self.name in BUILTINS else ""
        return _source_digest(Path(self._code.co_filename), self.function.__module__)


@overload
def component(function: Callable[P, R], /) -> Component[P, R]: ...
@overload
def component(**options: Unpack[Options]) -> Callable[[Callable[P, R]], Component[P, R]]: ...
def component(function: Callable[P, R] | None = None, /, **options: Any) -> Any:
    """Make a function a component, named `<file>:<function>`.

    name          replaces the function's name, or the whole name if it has a colon
    timeout       seconds for which its Lambda function may run
    memory        megabytes for its Lambda function
    policies      SAM policies for its role
    secrets       the names that it reads with `Context.secret`
    large         its result may be over 256 KiB
    check         says what is wrong with some of its arguments, by name; also used on literals when compiling
    concurrency   how many calls its function may serve at once
    links         the only signals that it may give to `Context.link`

    `architecture`, `vpc`, `layers` and `storage` replace those under `functions` in stepfold.yaml.
    """
    if unknown := [option for option in options if option not in Options.__annotations__]:
        raise TypeError(f"@component has no option `{unknown[0]}`; it takes {', '.join(Options.__annotations__)}")
    if function is None:
        return lambda decorated: Component(decorated, **options)
    return Component(function, **options)


def _innermost(function: Any) -> Any:
    return _innermost(function.__wrapped__) if hasattr(function, "__wrapped__") else function


def _within(option: str, value: int | None, allowed: range, unit: str) -> int | None:
    if value is not None and (type(value) is not int or value not in allowed):
        raise ValueError(f"`{option}` must be a whole number of {unit} from {allowed[0]} to {allowed[-1]}: {value!r}")
    return value


def _several(values: Iterable[Any] | None) -> tuple[Any, ...] | None:
    return None if values is None else (values,) if isinstance(values, str | Mapping) else tuple(values)


def _architecture(name: str | None) -> str | None:
    if name not in (None, "arm64", "x86_64"):
        raise ValueError(f"`architecture` must be arm64 or x86_64: {name!r}")
    return name


def _layers(layers: Iterable[Any] | None) -> tuple[Any, ...] | None:
    listed = _several(layers)
    if listed and (len(listed) > _MOST_LAYERS or not all(isinstance(layer, str | Mapping) for layer in listed)):
        raise ValueError(f"`layers` must be a list of at most {_MOST_LAYERS} ARNs: {layers!r}")
    return listed


def _network(vpc: Mapping[str, Any] | None) -> dict[str, list[Any]] | None:
    if vpc is None:
        return None
    if not isinstance(vpc, Mapping) or vpc.keys() != _MOST_IN_NETWORK.keys():
        raise ValueError(f"`vpc` must be a map of `subnets` and `security_groups`: {vpc!r}")
    listed = {name: list(_several(ids) or ()) for name, ids in vpc.items()}
    for name, most in _MOST_IN_NETWORK.items():
        if not 1 <= len(listed[name]) <= most or not all(isinstance(id, str | Mapping) for id in listed[name]):
            raise ValueError(f"`{name}` in `vpc` must be a list of 1 to {most} ids: {vpc[name]!r}")
    return listed


def _source_digest(file: Path, module: str) -> str:
    """Covers the file, and the project's modules that it imports."""
    depth = module.count(".") + (file.stem == "__init__")
    folders = file.parents[: depth + 1]
    sources: dict[Path, bytes] = {}
    pending = [file]
    while pending:
        path = pending.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = b"\n".join(path.read_bytes().splitlines())
        words = re.findall(rb"\w+", b" ".join(_IMPORT.findall(sources[path])))
        for beside in (folder / word.decode() for word in dict.fromkeys(words) for folder in folders):
            pending += [beside.with_suffix(".py"), *sorted(beside.glob("**/*.py"))]
    return hashlib.sha256(b"\0".join(sources.values())).hexdigest()[:16]
