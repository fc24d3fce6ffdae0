"""What this build would do to a stack that was deployed from the last one."""

from __future__ import annotations

from stepfold_infra.cloudformation import Resources
from stepfold_infra.finishing.versions import UPLOAD_MARKER
from stepfold_infra.machines import machine_id
from stepfold_infra.settings.model import START
from stepfold_infra.stack import Stack


def check_redeploy(resources: Resources, stack: Stack) -> None:
    for name, body in stack.previous.items():
        if name not in resources and body.get("DeletionPolicy") == "Retain":
            message = f"the next deploy takes `{name}` out of the stack, and leaves it in the account with its data"
            hint = "put it back before you deploy, or else delete it by hand: putting it back later makes an empty one"
            stack.diagnostics.warning("retained-resource", START, message, hint)
    for machine in stack.machines.values():
        before = stack.previous.get(machine_id(machine.name), {}).get("Properties")
        if before and ("EXPRESS" in (before.get("Type"), before.get("StateMachineType"))) != machine.express:
            message = f"CloudFormation cannot change a deployed `{machine.name}` to or from an Express machine"
            hint = "if it is deployed, rename the workflow, or deploy once without it"
            stack.diagnostics.warning("machine-type", machine.contract.span, message, hint)
    # The first release had no marker.
    if UPLOAD_MARKER in resources.keys() - stack.previous.keys():
        _check_upgrade(stack)


def _check_upgrade(stack: Stack) -> None:
    for machine in stack.machines.values():
        if machine.role == "main" and machine_id(f"{machine.name}--loop1") in stack.previous:
            message = f"a run of `{machine.contract.key}` from the first release may fail if it hands over a long loop"
            hint = "the manual says which runs to let end before you deploy, under Production, Upgrading"
            stack.diagnostics.warning("upgraded-loop", machine.contract.span, message, hint)
