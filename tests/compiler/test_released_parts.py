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


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_private_machine_uses_only_names_that_the_first_release_knows(tmp_path, case):
    files = {"components/k.py": COMPONENTS, "workflows/m.yaml": case["workflow"]}
    machines = Project(lay_out(tmp_path, files)).compile_valid(["m"]).machines
    for name, released in case["names"].items():
        used = re.findall(r"[`']([\w ]+#\d+)[`']", json.dumps(machines[name].definition))
        # These two counters may arrive missing.
        needed = {it for it in used if not it.startswith(("_pass#", "_place#"))}
        assert needed
        assert needed <= set(released), name
