"""The manual's examples, run from a study file to a participant's steps."""

import re
from collections import Counter
from itertools import groupby

from experiments.spec.build.design import read_design
from experiments.spec.steps.plan import make_plan
from tests.experiments.lists.tables import crossed, table
from tests.paths import ROOT

EXAMPLES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/how-to/lists.md").read_text(encoding="utf-8"), re.S)


def study(folder, mark, **tables):
    [example] = [each for each in EXAMPLES if mark in each]
    (folder / "study.yaml").write_text(f"slug: example\ntitle: Example\n{example}", encoding="utf-8")
    (folder / "rest.md").write_text("Rest a moment.")
    for name, rows in tables.items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    return read_design(folder)


def steps(design, offset):
    stimuli = dict(enumerate(design.stimuli))
    plan = make_plan(
        design.script, design.lists[offset], stimuli, list_number=offset + 1, turn=0, participation=1
    )
    return [stimuli.get(step.stimulus) for step in plan]


def sentences(count):
    return table(["sentence"], [[f"Sentence {n}."] for n in range(count)])


def test_prospers_human_study(tmp_path):
    subsets = [("annotated", 2)] * 600 + [("confounding", 2)] * 300 + [("random", 1)] * 600
    words = {"passage": "They ___ home.", "target": "come", "competitor": "go"}
    items = table(["subset", "times"], subsets).assign(**words)
    design = study(
        tmp_path, "copies: times", items=items, checks=sentences(30).assign(**words, accept="come")
    )
    quota, raters = design.spec.participants_per_list, Counter()
    assert (len(design.lists), quota) == (60, 5)
    for offset in range(60):
        shown = steps(design, offset)
        kinds = Counter(each.cells.get("subset", each.kind) for each in shown)
        assert kinds == {"annotated": 20, "confounding": 10, "random": 10, "check": 30}
        raters.update({(each.cells["subset"], each.item): quota for each in shown if each.kind == "target"})
    found = Counter((subset, count) for (subset, _), count in raters.items())
    assert found == {("annotated", 10): 600, ("confounding", 10): 300, ("random", 5): 600}


def test_generated_triads(tmp_path):
    design = study(tmp_path, "generate: triads", verbs=table(["word"], [[f"verb{n}"] for n in range(30)]))
    uses = Counter(each.cells[f"word{n}"] for each in steps(design, 0) for n in (1, 2, 3))
    assert (len(design.lists), len(uses), set(uses.values())) == (20, 30, {20, 21})


def test_an_order_with_breaks(tmp_path):
    items = crossed(item=24, structure=2, gap=2).assign(sentence="A sentence.")
    shown = steps(study(tmp_path, "break_every", items=items, fillers=sentences(36)), 0)
    assert [len(list(run)) for _, run in groupby(shown, bool)] == [20, 1, 20, 1, 20]
    pattern = "".join(each.kind[0] for each in shown if each)
    assert pattern.startswith("fff")
    assert "tt" not in pattern


def test_counterbalanced_blocks(tmp_path):
    design = study(tmp_path, "counterbalance:", nouns=sentences(1), verbs=sentences(1))
    orders = [[each.block for each in steps(design, offset)] for offset in range(len(design.lists))]
    assert orders == [["nouns", "verbs"], ["verbs", "nouns"]]
