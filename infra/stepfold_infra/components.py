"""A function for each component in use."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from math import ceil
from typing import Any

from stepfold_compiler.diagnostics import did_you_mean
from stepfold_compiler.machine import FunctionUse, function_placeholder
from stepfold_handlers import environment
from stepfold_handlers.builtins.needs import needs
from stepfold_handlers.permissions import Grant, component_grants
from stepfold_handlers.protocol.cache_identity import settings_in
from stepfold_handlers.protocol.contracts import ComponentContract
from stepfold_handlers.protocol.wire import CACHE, HISTORY, JOURNAL, RUNTIME_COMPONENTS
from stepfold_handlers.resources import secret_variables
from stepfold_infra.access import allow
from stepfold_infra.api import API_URL
from stepfold_infra.cloudformation import joined
from stepfold_infra.functions import DEFAULT_MEMORY, Function, function_options
from stepfold_infra.packages.entry_module import ENTRY_MODULE, handler_name
from stepfold_infra.service_access import target_statements
from stepfold_infra.settings.model import Secret, Vpc
from stepfold_infra.settings.triggers import SETTING
from stepfold_infra.stack import Package, Stack

COMPONENT_TIMEOUT = 300
_LONGEST_TIMEOUT = 900
# A stored value of 50 MB is held as bytes, as text and as objects.
_MEMORY_FOR_STORED_VALUES = 2048
# Lambda makes a function's network interfaces with the function's role, and asks for these on every resource.
_NETWORK_ACTIONS = (
    "ec2:AssignPrivateIpAddresses",
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:UnassignPrivateIpAddresses",
)


def component_functions(stack: Stack) -> list[Function]:
    """The components of one module share a package."""
    packages: dict[str, Package] = {}
    functions = []
    for contract in stack.components.values():
        package = packages.setdefault(contract.module, Package(contract.module))
        package.components.append(contract)
        functions.append(_function(contract, package, stack))
    told = {name for function in functions for name in function.variables}
    for name in (name for name in stack.settings.secrets if secret_variables(name)[0] not in told):
        read = (each for function in stack.components for _, use in stack.uses(function) for each in use.secrets)
        span, hint = stack.settings.places["secrets", name], did_you_mean(name, sorted(read))
        stack.diagnostics.warning("unused-secret", span, f"no step or component reads the secret `{name}`", hint)
    return functions


def _function(contract: ComponentContract, package: Package, stack: Stack) -> Function:
    callers, uses = zip(*stack.uses(contract.name), strict=True)
    use = _together(uses)
    has_signals = any(machine.contract.signals for machine in callers)
    grants = [*component_grants(contract, use, has_signals=has_signals), *sorted(use.grants, key=repr)]
    resources = {grant.resource for grant in grants}
    function = Function(
        id=function_placeholder(contract.name),
        description=re.sub(r"[^\w:.-]", "_", contract.name, flags=re.ASCII)[:256],
        package=package,
        handler=f"{ENTRY_MODULE}.{handler_name(contract)}",
        timeout=contract.timeout or _allowed_seconds(uses),
        memory=contract.memory or (_MEMORY_FOR_STORED_VALUES if "values" in resources else DEFAULT_MEMORY),
        versioned=True,
        policies=[_with_settings(policy, contract, stack) for policy in contract.policies],
    )
    needed = needs(contract.name, use.literal_arguments, use.computed_arguments)
    package.requirements.update(needed.requirements)
    machines = stack.machines if contract.name in (HISTORY, JOURNAL) else stack.receivers or stack.machines
    _grant(function, grants, machines, stack)
    _grant(function, needed.grants, (), stack)
    _set_options(function, contract, stack)
    if "links" in resources:
        function.variables[environment.API_URL] = API_URL
    told = _settings_told(contract, use, stack)
    function.variables |= {environment.SETTING_PREFIX + name: stack.setting(name) for name in told}
    return function


def _settings_told(contract: ComponentContract, use: FunctionUse, stack: Stack) -> list[str]:
    """Of the runtime's own functions only the cache's reads any: those that its keys follow."""
    if contract.name == CACHE:
        wanted = {name for call in use.literal_arguments for name in settings_in(call.get("identity", ""))}
        return [name for name in stack.settings.env if name in wanted]
    return list(stack.settings.env) if contract.uses_context and contract.name not in RUNTIME_COMPONENTS else []


def _grant(function: Function, grants: Sequence[Grant], machines: Collection[str], stack: Stack) -> None:
    managed = stack.settings.secrets
    for grant in grants:
        if grant.resource == "secrets":
            for name in (name for name in grant.names if name in managed):
                _grant_managed_secret(function, name, managed[name])
            if in_ssm := tuple(name for name in grant.names if name not in managed):
                function.grant([grant._replace(names=in_ssm)], machines)
        elif grant.resource != "targets":
            function.grant([grant], machines)
    function.statements += target_statements(grants, stack)


def _grant_managed_secret(function: Function, name: str, secret: Secret) -> None:
    arn_variable, field_variable = secret_variables(name)
    function.variables[arn_variable] = secret.secrets_manager
    if secret.field:
        function.variables[field_variable] = secret.field
    # An ARN may be given without its last six characters, which Secrets Manager adds before IAM sees it.
    whole = secret.secrets_manager
    with_ending = f"{whole}-??????" if isinstance(whole, str) else joined([whole, "-??????"])
    function.statements.append(allow(["secretsmanager:GetSecretValue"], [whole, with_ending]))


def _set_options(function: Function, contract: ComponentContract, stack: Stack) -> None:
    layers = _with_settings(contract.layers, contract, stack)
    function.options = function_options(contract.architecture, layers, contract.storage)
    if contract.concurrency is not None:
        function.options["ReservedConcurrentExecutions"] = contract.concurrency
    vpc = None if contract.is_built_in else stack.settings.functions.vpc
    if contract.vpc is not None:
        vpc = Vpc(**_with_settings(dict(contract.vpc), contract, stack)) if contract.vpc else None
    if vpc:
        function.options["VpcConfig"] = {"SubnetIds": list(vpc.subnets), "SecurityGroupIds": list(vpc.security_groups)}
        function.statements.append(allow(_NETWORK_ACTIONS, ["*"]))


def _allowed_seconds(uses: tuple[FunctionUse, ...]) -> int:
    """Never less than the default, since some other step may call the function with no timeout."""
    return min(max(COMPONENT_TIMEOUT, *(ceil(use.longest_timeout or 0) for use in uses)), _LONGEST_TIMEOUT)


def _together(uses: tuple[FunctionUse, ...]) -> FunctionUse:
    return FunctionUse(
        secrets={name for use in uses for name in use.secrets},
        caches=any(use.caches for use in uses),
        reads_stored=any(use.reads_stored for use in uses),
        writes_stored=any(use.writes_stored for use in uses),
        operations={name for use in uses for name in use.operations},
        literal_arguments=[call for use in uses for call in use.literal_arguments],
        computed_arguments={name for use in uses for name in use.computed_arguments},
        grants={grant for use in uses for grant in use.grants},
    )


def _with_settings(value: Any, contract: ComponentContract, stack: Stack) -> Any:
    """A policy or an option, with each `{{ env.NAME }}` in it replaced by that setting."""
    if isinstance(value, dict):
        return {key: _with_settings(inner, contract, stack) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_with_settings(item, contract, stack) for item in value]
    if not isinstance(value, str) or len(pieces := SETTING.split(value)) == 1:
        return value
    return joined([_setting(piece, contract, stack) if index % 2 else piece for index, piece in enumerate(pieces)])


def _setting(name: str, contract: ComponentContract, stack: Stack) -> Any:
    if name in stack.settings.env:
        return stack.setting(name)
    message = f"an option of `{contract.name}` reads `env.{name}`, which is not set"
    hint = did_you_mean(name, stack.settings.env) or "add it to `env` in stepfold.yaml"
    stack.diagnostics.error("unknown-env", stack.span_at(contract.file, contract.line), message, hint)
    return ""
