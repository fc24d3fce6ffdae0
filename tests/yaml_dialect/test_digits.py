"""A bare number that loses digits is pointed out in the YAML files that are no workflows, too."""

from stepfold.local.stub_file import read_stubs
from stepfold_compiler.diagnostics import Diagnostics, Source
from stepfold_compiler.yaml_dialect.triggers import trigger_template
from stepfold_infra.settings import read_settings

SETTINGS = """\
env: {VERSION: 1.10}
resources:
  Grant: {Type: AWS::Lambda::Permission, Properties: {SourceAccount: 012345678901}}
triggers:
  - workflow: main
    event: {account: [012345678901]}
    input: {agent: 007}
"""


def test_in_the_settings():
    diagnostics = Diagnostics()
    settings = read_settings(Source("stepfold.yaml", SETTINGS), diagnostics)
    trigger_template(settings.triggers[0].input, diagnostics)
    assert [(found.code, found.span.line) for found in diagnostics] == [("lost-digits", line) for line in (3, 6, 7)]
    assert not diagnostics.failed


def test_in_stubs(tmp_path, capsys):
    (tmp_path / "stubs.yaml").write_text("a: {returns: {zip: 01234}}")
    assert read_stubs(tmp_path / "stubs.yaml") == {"a": {"zip": 1234}}
    assert "YAML reads `01234` as the number 1234" in capsys.readouterr().err
