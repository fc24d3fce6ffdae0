"""Finds the component or workflow that an action calls, and checks the arguments against its contract."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING

from stepfold_compiler.catalog import Catalog, Unreadable, WorkflowContract
from stepfold_compiler.default_output import endings_within, gives_lists
from stepfold_compiler.diagnostics import Label, Span
from stepfold_compiler.yaml_dialect.document import Action
from stepfold_compiler.yaml_dialect.report import Report, listed
from stepfold_compiler.yaml_dialect.syntax import MapValue, Segment, Value, is_literal, literal_of
from stepfold_compiler.yaml_dialect.vocabulary import CONTROLS
from stepfold_handlers.protocol.contracts import ComponentContract, Schema
from stepfold_handlers.protocol.schemas import Mismatch, conform, types_of
from stepfold_handlers.protocol.wire import RUNTIME_COMPONENTS

if TYPE_CHECKING:
    from stepfold_compiler.yaml_dialect.lowering.service_calls import ServiceCalls

Contract = ComponentContract | WorkflowContract

_SERVICE_CALL = re.compile(r"aws:[^:]+:[^:]+")
_AROUND_KEY = re.compile(r"^(\./)?(workflows/)?|\.(ya?ml|awl)$")


class Callees:
    def __init__(self, catalog: Catalog, report: Report) -> None:
        self._catalog = catalog
        self.library = catalog.library
        self._report = report
        self._workflows = catalog.library.workflow_paths()
        self.find = cache(self._load)
        # Those that exist and cannot be used, for a reason that is reported in their own file.
        self.broken: set[str] = set()

    def _load(self, name: str) -> Contract | None:
        if name in ("", *RUNTIME_COMPONENTS):
            return None
        try:
            if name not in self._workflows:
                return self.library.component(name)
            if workflow := self._catalog.workflow(name):
                return workflow
        except Unreadable as error:
            self._report.add(error.diagnostic)
        self.broken.add(name)
        return None

    def services_of(self, action: Action) -> ServiceCalls | None:
        """If it calls a service. A component or a workflow of the project's that has the same name comes first."""
        if not _SERVICE_CALL.fullmatch(action.component) or action.component in self.broken:
            return None
        contract = self.find(action.component)
        if contract and not _is_built_in(contract):
            return None
        from stepfold_compiler.yaml_dialect.lowering.service_calls import ServiceCalls

        return ServiceCalls(self.library.aws(), self._report)

    def result_fields(self, action: Action) -> tuple[str, ...] | None:
        """The fields of one result, if they are declared."""
        if services := self.services_of(action):
            return services.result_fields(action)
        contract = None if action.options.wait_for else self.find(action.component)
        return ("run_id",) if action.spawn and isinstance(contract, WorkflowContract) else _fields_of(contract)

    def default_fields(self, action: Action) -> list[str]:
        """Of a child without `outputs`: the fields that its last action is known to give."""
        contract = self.find(action.component)
        if not isinstance(contract, WorkflowContract):
            return []
        endings = endings_within(contract, self._catalog, past_each=True)
        return [field for ending in endings for field in ending.fields or _fields_of(self.find(ending.callee)) or ()]

    def gives_lists(self, action: Action) -> bool:
        """Whether it awaits a child whose output is the result of an `each:` step."""
        contract = None if action.spawn or action.component in CONTROLS else self.find(action.component)
        return isinstance(contract, WorkflowContract) and gives_lists(contract, self._catalog)

    def field_types(self, action: Action, field: str) -> list[str]:
        """The JSON types that a component declares for a field of its result."""
        contract = self.find(action.component)
        if not isinstance(contract, ComponentContract) or action.options.wait_for or self.services_of(action):
            return []
        schema = _resolved(contract.result_schema())
        return types_of(schema if contract.result_kind == "other" else schema.get("properties", {}).get(field, {}))

    def check_read(self, action: Action, keys: Sequence[Segment]) -> None:
        """Holds a path into the action's result to what is declared of it, at any depth."""
        if services := self.services_of(action):
            services.check_read(action, keys)

    def check(self, action: Action) -> None:
        contract, is_service = self.find(action.component), self.services_of(action) is not None
        if contract is None and not is_service:
            if action.component and action.component not in self.broken:
                message = f"there is no component or workflow `{action.component}`"
                self._report.error("unknown-component", action.component_span, message, self._hint(action.component))
            return
        if action.actions and not action.iteration:
            message = f"`{action.component}` takes no `actions`"
            self._report.error("misplaced-key", action.component_span, message, "put them in a `group`")
        kind = "service" if is_service else "component" if isinstance(contract, ComponentContract) else "workflow"
        if action.spawn and kind != "workflow":
            message = f"only a workflow can be spawned, and `{action.component}` is a {kind}"
            self._report.error("misplaced-key", action.component_span, message, "remove `spawn`")
        if is_service:
            return
        self._check_options(action, kind)
        if action.arguments and isinstance(contract, ComponentContract):
            self._check_component(action.arguments, action.component_span, contract)
        elif action.arguments and isinstance(contract, WorkflowContract) and contract.inputs_declared:
            self._check_workflow(action.arguments, action.component_span, contract)

    def _check_options(self, action: Action, kind: str) -> None:
        options = action.options
        service_only = ["role", "allow", "paginate"]
        if options.wait_for != "callback" or kind != "component":
            service_only.append("wait_for")
        for key in (key for key in service_only if getattr(options, key)):
            written = f"wait_for: {options.wait_for}" if key == "wait_for" else key
            message = f"`{written}` is for a call of a service, and `{action.component}` is a {kind}"
            hint = "give the component `policies`" if key == "allow" and kind == "component" else f"remove `{key}`"
            self._report.error("misplaced-key", action.key_spans[key], message, hint)

    def _hint(self, name: str) -> str:
        library = self.library
        module, colon, function = name.partition(":")
        if module == "aws" and not library.defines(module, function):
            return "a call of a service is `aws:<client>:<method>`, with boto3's names, such as `aws:sqs:send_message`"
        if (key := _AROUND_KEY.sub("", name)) in self._workflows:
            return f"did you mean `{key}`?"
        if colon and library.defines(module, function):
            return f"put `@component` above `def {function}`; if it is there with a `name`, use that name"
        if colon and re.search("[/.]", module.removeprefix("components/").removesuffix(".py")):
            return "name a component by its file alone, which stands directly in components/ or in a package there"
        known = (found() for found in (CONTROLS.keys, self._workflows.keys, library.component_names))
        return self._report.nearest(name, (name for names in known for name in names)) or (
            "write `module:function` for a function in components/, or a path under workflows/ with no extension"
        )

    def _check_component(self, arguments: MapValue, span: Span, contract: ComponentContract) -> None:
        parameters = contract.parameters
        unknown = [name for name in arguments.entries if name not in parameters and not contract.takes_any_argument]
        hints = {name: self._report.suggest(name, parameters, "it takes") for name in unknown}
        for name, hint in hints.items():
            message = f"`{contract.name}` takes no `{name}`"
            self._report.error("unknown-argument", arguments.key_spans[name], message, hint)
        missing = [name for name, found in parameters.items() if found.required and name not in arguments.entries]
        missing += contract.one_of[:1] if arguments.entries.keys().isdisjoint(contract.one_of) else ()
        self._require(contract.name, missing, span, hints.values())
        # For a user's component this would import pydantic, which takes longer than all the rest.
        if _is_built_in(contract):
            known = {name: value for name, value in arguments.entries.items() if name in parameters}
            literals = {name: literal_of(value) for name, value in known.items() if is_literal(value)}
            for name, problem in contract.check_literals(literals).items():
                place = known[name].span if name in known else span
                hint = f"`{contract.name}` takes {listed(parameters)}"
                message = problem if contract.name in problem else f"`{name}` of `{contract.name}`: {problem}"
                self._report.error("bad-argument", place, message, hint)

    def _check_workflow(self, arguments: MapValue, span: Span, contract: WorkflowContract) -> None:
        inputs = contract.inputs
        missing = [name for name, found in inputs.items() if found.required and name not in arguments.entries]
        hints = []
        for name, value in arguments.entries.items():
            if declared := inputs.get(name):
                label = Label(declared.span, "it is declared here")
                check_literal(self._report, value, declared.schema, f"`{name}` of `{contract.key}`", label)
                continue
            hints.append(self._report.suggest(name, inputs, "its inputs are"))
            is_misspelt = any(_points_to(hints[-1], wanted) for wanted in missing)
            tell = self._report.error if is_misspelt else self._report.warning
            tell("unknown-argument", arguments.key_spans[name], f"`{contract.key}` has no input `{name}`", hints[-1])
        labels = [Label(inputs[name].span, f"`{name}` is declared here") for name in missing]
        self._require(contract.key, missing, span, hints, *labels)

    def _require(self, callee: str, missing: list[str], span: Span, hints: Collection[str], *labels: Label) -> None:
        """Reports the missing arguments, but for those that a hint has offered in place of a misspelt one."""
        if absent := [name for name in missing if not any(_points_to(hint, name) for hint in hints)]:
            hint = f"add {'it' if len(absent) == 1 else 'them'} to `vars`"
            if "context" in absent and not labels:
                hint += ", or to have Stepfold fill it in, annotate it: `context: Context`"
            self._report.error("missing-argument", span, f"`{callee}` needs {listed(absent)}", hint, *labels)


def takes_a_number(contract: Contract | None, name: str) -> bool:
    """Whether that argument is declared to be a number, and nothing else."""
    schema: Schema = {}
    if isinstance(contract, ComponentContract) and name in contract.parameters:
        schema = contract.parameters[name].schema()
    elif isinstance(contract, WorkflowContract) and name in contract.inputs:
        schema = contract.inputs[name].schema
    kinds = set(types_of(schema)) - {"null"}
    return bool(kinds) and kinds <= {"integer", "number"}


def _is_built_in(contract: Contract) -> bool:
    return isinstance(contract, ComponentContract) and contract.is_built_in


def _points_to(hint: str, name: str) -> bool:
    return hint.endswith(f"`{name}`?")


def check_literal(report: Report, value: Value, schema: Schema, what: str, declaration: Label) -> None:
    """Holds a literal to the outermost type of a schema. The rest is checked when the workflow runs."""
    wanted = _resolved(schema).get("type")
    if not isinstance(wanted, str) or not is_literal(value) or (literal := literal_of(value)) is None:
        return
    try:
        conform(literal, {"type": wanted})
    except Mismatch as mismatch:
        hint = "put it in quotes" if wanted == "string" else "change the value, or the declared type"
        report.error("bad-argument", value.span, mismatch.about(what), hint, declaration)


def _resolved(schema: Schema) -> Schema:
    reference = schema.get("$ref")
    return schema.get("$defs", {}).get(reference.rpartition("/")[2], {}) if reference else schema


def _fields_of(contract: Contract | None) -> tuple[str, ...] | None:
    if isinstance(contract, ComponentContract):
        return ("output",) if contract.result_kind == "other" else contract.result_fields
    if contract is None:
        return None
    return contract.outputs if contract.language == "yaml" else _payload_fields(contract)


def _payload_fields(contract: WorkflowContract) -> tuple[str, ...] | None:
    """An AWL record is read field by field, and any other payload as `output`."""
    fields: list[str] = []
    for outcome in contract.outcomes.values():
        schema = _resolved(outcome.schema)
        for kind in types_of(schema) if "type" in schema else ["object"]:
            if kind == "object" and "properties" not in schema:
                return None
            fields.extend(schema["properties"] if kind == "object" else ["output"])
    return tuple(dict.fromkeys(fields))
