"""A build that follows another loses nothing."""

import pytest
import yaml

from infra.projects import built, lay_out, of_type
from stepfold.cli import execute

JOBS = "from stepfold_handlers import component\n@component({})\ndef work(): ..."
WORK = "- {name: a, component: 'jobs:work'}\n"
PROJECT = {"workflows/main.yaml": WORK, "components/jobs.py": JOBS.format("")}


@pytest.fixture
def build(tmp_path, capsys):
    def run(changes):
        assert execute(["build", str(lay_out(tmp_path, PROJECT | changes))]) == 0
        return yaml.safe_load((tmp_path / "template.yaml").read_text())["Resources"], capsys.readouterr().err

    return run


def test_a_store_of_users_data_stays_when_its_last_use_goes(build):
    record = "- {name: b, component: 'app:record:get', large: true, vars: {schema: a, table: b, id: 1}}"
    before, _ = build({"workflows/main.yaml": WORK + record})
    for _ in range(2):
        after, said = build({})
        assert said == ""
        assert all(after[name] == before[name] for name in ("RecordsTable", "ValuesBucket"))


def test_a_retained_resource_of_the_users_own_leaves_with_a_warning(build):
    build({"stepfold.yaml": "resources: {Files: {Type: AWS::S3::Bucket, DeletionPolicy: Retain}}"})
    assert "takes `Files` out of the stack" in build({"stepfold.yaml": ""})[1]


def test_a_template_that_a_merge_has_damaged_is_replaced_with_a_warning(build, tmp_path):
    build({})
    with (tmp_path / "template.yaml").open("a") as file:
        file.write("<<<<<<< HEAD\n")
    assert "template.yaml:1:1: warning: this file is damaged" in build({})[1]
    assert build({})[1] == ""


@pytest.mark.parametrize(
    "change",
    [
        {"stepfold.yaml": "stack: {tags: {team: a}}"},
        {"stepfold.yaml": "overrides: {'jobs:work': {RecursiveLoop: Allow}}"},
        {"stepfold.yaml": "overrides: {'jobs:work': {ReservedConcurrentExecutions: 3}}"},
    ],
)
def test_whatever_makes_sam_ask_for_a_version_changes_what_lambda_versions(change, tmp_path):
    def environment(files):
        functions = of_type(built(lay_out(tmp_path, files)).template, "Serverless::Function").values()
        return next(each["Environment"] for each in functions if each["Description"] == "jobs:work")

    assert environment(PROJECT) == environment(PROJECT) != environment(PROJECT | change)


def test_turning_express_on_for_a_built_workflow_earns_a_warning(build):
    build({})
    assert "cannot change a deployed `main`" in build({"stepfold.yaml": "express: [main]"})[1]


def test_a_long_loop_earns_one_warning_when_the_last_build_was_by_the_first_release(build, tmp_path):
    text = "- name: l\n  component: loop\n  vars: {max: 9000, until: false}\n  actions:\n  " + WORK
    loop = {"workflows/long.yaml": text}
    resources, _ = build(loop)
    header = (tmp_path / "template.yaml").read_text().splitlines(keepends=True)[0]
    del resources["UploadMarker"]
    (tmp_path / "template.yaml").write_text(header + yaml.safe_dump({"Resources": resources}))
    said = build(loop)[1]
    assert (said.count("warning"), "a run of `long` from the first release" in said) == (1, True)
    assert build(loop)[1] == ""
