"""The example studies still give the steps, fingerprints and exports that were frozen.

Fingerprints decide whether stored judgments pool, so they must never change by accident. After a change that
is meant, freeze again with FLORP_TEST_FREEZE=1.
"""

import json
import os
from pathlib import Path

import pytest

from experiments.operations.data.simulating import simulate
from experiments.operations.studies.publishing import load
from experiments.operations.version_content import loaded_list
from experiments.spec.build.design import read_design
from experiments.spec.build.fingerprints import digest
from experiments.spec.files.examples import EXAMPLES

FROZEN = Path(__file__).with_name("examples.json")
TASKS = sorted(path.parent.name for path in EXAMPLES.glob("*/study.yaml"))


@pytest.mark.parametrize("task", TASKS)
def test_an_example_is_as_it_was_frozen(db, exported, task):
    study = load(read_design(EXAMPLES / task), open=True).study
    lists = list(study.version.lists.order_by("number"))
    steps = []
    for each in lists:
        content = loaded_list(study.version, each.pk)
        steps += [content.step(planned).show() for planned in content.plan(turn=1, participation=2)]
    simulate(study, 2 * len(lists))
    rows = [
        {name: cell for name, cell in row.items() if not name.endswith("_at")}
        for row in exported(study, sources=["simulated"])
    ]
    found = {
        "steps": [len(steps), digest(steps)],
        "list_fingerprints": digest([each.fingerprint for each in lists]),
        "stimulus_fingerprints": digest(
            [each.fingerprint for each in study.version.stimuli.order_by("number")]
        ),
        "export": [len(rows), digest([list(row.items()) for row in rows])],
    }
    frozen = json.loads(FROZEN.read_text())
    if os.environ.get("FLORP_TEST_FREEZE"):
        FROZEN.write_text(json.dumps(frozen | {task: found}, indent=1) + "\n")
    else:
        assert found == frozen[task]
