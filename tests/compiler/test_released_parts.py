"""A run keeps its definition through an upgrade, but starts today's private machines. So those must take its values."""

import json
import re
from pathlib import Path

import pytest
import yaml

from infra.projects import lay_out
from stepfold.project import Project

COMPONENTS = "from stepfold_handlers import component\n\n@component\ndef do(n: int) -> dict: ...\n"
CASES = yaml.safe_load(Path(__file__).with_name("released_parts.yaml").read_text())
SENT = [(name, part, given) for name, case in CASES.items() for part, given in case.get("sends", {}).items()]
# These two counters may arrive missing.
COUNTERS = ("_pass#", "_place#")


def machines_of(case, root):
    files = {"components/k.py": COMPONENTS, "workflows/m.yaml": case["workflow"]}
    return Project(lay_out(root, files)).compile_valid(["m"]).machines


@pytest.mark.parametrize(("name", "part", "given"), SENT)
def test_a_long_loop_reads_the_names_that_the_first_release_sends(tmp_path, name, part, given):
    states = nested(machines_of(CASES[name], tmp_path)["m"].definition)
    start = next(state for state in states if state.get("StateMachineArn", "").endswith(part))
    assert sorted(it for it in start["Input"]["values"] if not it.startswith("_pass#")) == given


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_private_machine_uses_only_names_that_the_first_release_knows(tmp_path, case):
    machines = machines_of(case, tmp_path)
    for name, released in case["names"].items():
        used = re.findall(r"[`']([\w ]+#\d+)[`']", json.dumps(machines[name].definition))
        needed = {it for it in used if not it.startswith(COUNTERS)}
        assert needed
        assert needed <= set(released), name


def nested(value):
    """Every map in it."""
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nested(part)
