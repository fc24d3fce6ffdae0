"""What others learn from a YAML file: its contract, its cache identities, and a trigger's expression."""

import json

import pytest

from stepfold.project import Project
from stepfold_compiler.calls.target import Call
from stepfold_compiler.diagnostics import Diagnostics, Source
from stepfold_compiler.ir.flow import Cached
from stepfold_compiler.ir.printer import print_workflow
from stepfold_compiler.ir.traversal import instructions
from stepfold_compiler.yaml_dialect.frontend import parse
from stepfold_compiler.yaml_dialect.parsing.nodes import read_nodes
from stepfold_compiler.yaml_dialect.triggers import trigger_template
from stepfold_handlers.jsonata import evaluate


def test_the_contract_lists_inputs_outputs_and_signals():
    text = """
inputs: {rows: list, note: "string?", size: integer}
vars: {size: 5, unit: kg}
actions:
  - {name: g, component: group, actions: [{name: w, component: wait, vars: {signal: approve}}]}
outputs: {b: 1, a: 2}
"""
    contract = parse(Source("workflows/shop/order.yaml", text), "shop/order", Diagnostics()).contract
    assert (contract.key, contract.name, contract.outputs) == ("shop/order", "order", ("b", "a"))
    assert list(contract.signals) == ["approve"]
    assert {name: (found.schema, found.required) for name, found in contract.inputs.items()} == {
        "rows": ({"type": "array"}, True),
        "note": ({"type": "string"}, False),
        "size": ({"type": "integer"}, False),
        "unit": ({}, False),
    }


@pytest.fixture
def identity(lower):
    def identity(text):
        operations = instructions(lower(text)[0].plan)
        return next(found.cache.identity for found in operations if isinstance(found, Call | Cached) and found.cache)

    return identity


def test_a_cache_identity_follows_the_step_s_text_and_not_its_layout(identity):
    step = '- {name: a, component: "kit:echo", cache: {for: 1h}, vars: {value: 1}}\n'
    moved = "- {name: b, component: kit:echo}\n- vars:\n    value: 1  # one\n  cache:\n    for: '1h'\n"
    assert identity(step) == identity(moved + "  component: kit:echo\n  name: a\n")
    assert identity(step) != identity(step.replace("value: 1", "value: '1'"))
    group = "- {name: g, component: group, cache: {for: 1h}, actions: [{name: a, component: kit:raw}]}"
    assert identity(group) != identity(group.replace("raw", "echo"))


def test_lowering_again_gives_the_same_ir(lower):
    text = "actions: [{name: r, component: kit:raw, each: {items: [1]}}]\noutputs: {all: '{{ [r.b, r.a, r.c] }}'}"
    assert print_workflow(lower(text)[0]) == print_workflow(lower(text)[0])


def trigger_of(written, diagnostics):
    return trigger_template(read_nodes(Source("stepfold.yaml", json.dumps(written)), diagnostics), diagnostics)


def test_a_trigger_s_templates_read_its_event():
    written = {"id": "{{ event.detail.id }}", "key": "order-{{ event.detail-type | lower }}", "gone": "{{ event.x }}"}
    expression = trigger_of(written, diagnostics := Diagnostics())
    event = {"detail": {"id": [7]}, "detail-type": "Placed"}
    assert evaluate(expression, {"event": event}) == {"id": [7], "key": "order-placed", "gone": None}
    assert list(diagnostics) == []


def test_a_trigger_reads_nothing_else():
    trigger_of(["{{ secret.KEY }}", "{{ event | nope }}"], diagnostics := Diagnostics())
    assert [(found.code, found.span.column) for found in diagnostics] == [("unknown-name", 6), ("unknown-filter", 34)]


def test_workflows_in_a_linked_folder_belong_to_the_project(tmp_path):
    for folder in ("workflows", "library"):
        (tmp_path / folder).mkdir()
    (tmp_path / "library/pay.yaml").write_text("[]")
    (tmp_path / "workflows/team").symlink_to("../library")
    (tmp_path / "library/back").symlink_to("../workflows")
    (tmp_path / "library/up").symlink_to("..")
    assert list(Project(tmp_path).workflow_paths()) == ["team/pay"]
