"""A compiled project, and what follows from it for the stack as a whole."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from stepfold_compiler.diagnostics import Diagnostics, Span
from stepfold_compiler.machine import FunctionUse, Machine
from stepfold_handlers.protocol.contracts import ComponentContract
from stepfold_infra import stages
from stepfold_infra.cloudformation import Json, Resources
from stepfold_infra.settings import Settings
from stepfold_infra.settings.model import START

# From the project's root.
BUILD_FOLDER = ".stepfold/build"


@dataclass
class Stack:
    root: Path
    settings: Settings
    machines: Mapping[str, Machine]
    # Those in use, by name.
    components: Mapping[str, ComponentContract]
    python: str
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    # The resources of the template.yaml that this build replaces, which is all that is known of what is deployed.
    previous: Resources = field(default_factory=dict)

    @cached_property
    def receivers(self) -> list[str]:
        """The machines that may wait for a signal."""
        return [name for name, machine in self.machines.items() if machine.contract.signals]

    @property
    def has_signals(self) -> bool:
        return bool(self.receivers)

    @cached_property
    def has_finalizers(self) -> bool:
        return any(machine.finalizer for machine in self.machines.values())

    def uses(self, component: str) -> list[tuple[Machine, FunctionUse]]:
        return self._uses[component]

    @cached_property
    def _uses(self) -> dict[str, list[tuple[Machine, FunctionUse]]]:
        found = defaultdict(list)
        for machine in self.machines.values():
            for name, use in machine.functions.items():
                found[name].append((machine, use))
        return found

    def setting(self, name: str) -> Json:
        return stages.setting(name, self.settings)

    def stack_name(self, stage: str) -> str:
        return stages.stack_name(stage, self.settings, self.root)

    def span_of(self, component: ComponentContract) -> Span:
        return START if component.is_built_in else self.span_at(component.file, component.line)

    def span_at(self, file: Path | str, line: int) -> Span:
        return Span(Path(os.path.relpath(file, self.root)).as_posix(), line, 1)


@dataclass
class Package:
    """The code of one or more functions. `sam build` installs its requirements once for them all."""

    name: str
    # Stepfold's modules whose handlers Lambda calls directly.
    modules: list[str] = field(default_factory=list)
    components: list[ComponentContract] = field(default_factory=list)
    requirements: set[str] = field(default_factory=set)
    # JSON files, by name.
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return f"{BUILD_FOLDER}/functions/{self.name}"
