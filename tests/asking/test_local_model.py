"""A real instruction-tuned model."""

import json

import pytest

from analysis.language_models.loading import find_model
from analysis.language_models.prompting.chat import Message, Prompt

pytestmark = pytest.mark.slow
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_it_takes_three_tasks_and_its_scores_are_those_of_a_plain_pass(ask, rows, example, monkeypatch):
    import torch

    from analysis.language_models.prompting import local

    files = find_model(MODEL)
    loaded, found = local.load_pretrained(files), {}
    monkeypatch.setattr(local, "load_pretrained", lambda *arguments: loaded)
    for task in ("likert", "hsp", "triad"):
        status, _, said = ask("--sample", 2, "--max-tokens", 5, model=MODEL, slug=(slug := example(task)))
        found[task] = rows(slug=slug)
        assert status == 0 and len(found[task]) == 2, said
        assert all(row["model_reply"] and row["model_revision"] == files.revision for row in found[task])

    # The second call went on from the states of the first.
    row, call = found["triad"][1], rows("--table", "calls", slug=slug)[1]
    ids = loaded.tokenizer.apply_chat_template(
        json.loads(call["messages"]), add_generation_prompt=True, return_tensors="pt"
    )
    with torch.inference_mode():
        scores = loaded.model(**ids.to(loaded.model.device)).logits[0, -1].log_softmax(-1)
    plain = [scores[loaded.tokenizer.convert_tokens_to_ids(label)].item() for label in "123"]
    assert sorted(float(row[f"score_{n}"]) for n in "123") == pytest.approx(sorted(plain), abs=1e-3)
    assert row["response"] == row[f"word{row['option']}"] and float(row["score"]) == pytest.approx(
        max(plain), abs=1e-3
    )

    endless = Prompt((Message("user", "and " * 9000),), 5)
    assert local.LocalChat(files).reply(endless).ending == "too_long"
