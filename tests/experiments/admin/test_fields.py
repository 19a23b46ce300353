"""Forms come from declarations, so nothing that a study file can say is missing from them."""

from typing import Literal

from experiments.admin.forms import fields
from experiments.spec.files.examples import EXAMPLES
from experiments.spec.files.rewriting import read_definition
from experiments.spec.schema.blocks import BLOCK_KINDS, OneTaskBlock
from experiments.spec.schema.study import StudySpec
from experiments.task_types.likert import Likert
from tests.paths import SHARED

CONTROLS = {"text", "number", "boolean", "choice", "second_table", "list", "map", "group", "union", "either"}


def described(description):
    """Every description inside this one."""
    inner = [*description.get("fields", ()), *description.get("variants", ()), *description.get("shapes", ())]
    for each in [*inner, *filter(None, [description.get("item")])]:
        yield each
        yield from described(each)


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        for value in schema.values():
            yield from keys_in(value)


def names_in(description):
    return {each.get(key) for each in [description, *described(description)] for key in ("name", "tag")}


def test_every_key_of_a_study_file_has_a_control():
    study = fields.describe_study()
    whole = {"fields": [*study["fields"], *study["blocks"].values()]}
    wanted = {
        key for model in (StudySpec, *BLOCK_KINDS.values()) for key in keys_in(model.model_json_schema())
    }
    assert {"max_run", "min_accuracy", "credit_url", "never_repeat"} <= wanted
    # The control for a table sets these itself.
    assert wanted - names_in(whole) == {"blocks", "file", "wide", "columns", "into", "undecided"}
    assert {each["kind"] for each in described(whole) if "kind" in each} <= CONTROLS
    for file in [*EXAMPLES.glob("*/study.yaml"), *SHARED.glob("studies/islands/study.yaml")]:
        for block in read_definition(file.read_bytes())["blocks"]:
            assert set(block.get("options", ())) <= names_in(whole)


def test_a_later_task_type_gets_its_form_by_itself(monkeypatch):
    class Slider(Likert):
        track: Literal["plain", "ticked"] = "plain"
        """How the line looks."""

    monkeypatch.setattr(fields, "task_names", lambda: ["slider"])
    monkeypatch.setattr(fields, "get_task_type", lambda name: Slider)
    (variant,) = fields.describe(OneTaskBlock)["variants"]
    track = next(each for each in described(variant) if each.get("name") == "track")
    assert variant["label"] == "Slider"
    assert (track["choices"], track["help"]) == (["plain", "ticked"], "How the line looks.")
