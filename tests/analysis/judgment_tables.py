"""A small simulated study with every kind of row that the judgments table can hold."""

import numpy as np
import pandas as pd

from analysis.design import QuestionDesign, Scale, StudyDesign

CONDITIONS = [("island", "long"), ("island", "short"), ("plain", "long"), ("plain", "short")]
MEANS = dict(zip(CONDITIONS, (2.0, 5.0, 5.2, 6.0), strict=True))
STUDY = StudyDesign(
    slug="mixed",
    title="Ratings and choices",
    questions=(
        QuestionDesign("main", "", Scale("ordinal", categories=tuple("1234567")), ("structure", "gap")),
        QuestionDesign("main", "why", Scale("nominal")),
        QuestionDesign("pick", "", Scale("nominal", "option", scored=True)),
        QuestionDesign("about", "age", Scale("interval")),
        QuestionDesign("about", "hand", Scale("nominal", categories=("left", "right", "both"))),
        QuestionDesign("about", "comment", Scale("nominal")),
    ),
    lists=pd.DataFrame(),
    participants_per_list=3,
    list_count=4,
)


def judgments(people=12):
    generator = np.random.default_rng(5)
    rows = []
    for person in range(people):
        bias, start = generator.normal(0, 0.6), len(rows)

        def rating(mean, bias=bias):
            return int(np.clip(round(mean + bias + generator.normal()), 1, 7))

        for question, answer in (("age", 20 + person), ("hand", "right"), ("comment", f"secret {person}")):
            rows.append(row("about", "questionnaire", "about", answer, question=question))
        rows.append(row("main", "practice", "practice-1", 7))
        for item in range(12):
            structure, gap = condition = CONDITIONS[(item + person) % 4]
            design = {"item": item, "condition": f"{structure}/{gap}", "structure": structure, "gap": gap}
            stimulus = f"{item}-{structure}-{gap}"
            rows.append(row("main", "target", stimulus, rating(MEANS[condition]), **design))
            rows.append(row("main", "target", stimulus, f"secret {person}-{item}", question="why", **design))
            rows.append(row("main", "filler", f"filler-{item}", rating(1 + item / 2)))
        for item in range(10):
            option = 1 + int(generator.random() < 0.25)
            words = {"good": f"is{item}", "bad": f"are{item}"}
            marks = {"option": option, "response_position": 1 + (item + option) % 2, "correct": 2 - option}
            rows.append(
                row("pick", "target", f"pick-{item}", [*words.values()][option - 1], **words, **marks)
            )
        for each in rows[start:]:
            each |= {"participant": f"p{person:02}", "list": person % 4 + 1}
    table = pd.DataFrame(rows, dtype=object).astype("str")
    return table.assign(source="human", status="completed", excluded="0")


def row(block, kind, stimulus, response, **more):
    return {"block": block, "kind": kind, "stimulus": stimulus, "item": stimulus, "response": response} | more
