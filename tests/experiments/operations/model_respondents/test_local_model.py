"""Real models that are prompted on this machine."""

import json

import pytest

from analysis.language_models.loading import find_model
from analysis.language_models.prompting.chat import Message, Prompt
from tests.skips import needs_models

pytestmark = [
    pytest.mark.slow,
    pytest.mark.any_database,
    needs_models,
    pytest.mark.xdist_group("language_models"),
]
TUNED, CAUSAL = "google/flan-t5-small", "distilbert/distilgpt2"
# It leads a model that follows no instructions to write a number.
TEMPLATE = (
    "{% for each in messages %}<{{ each.role }}>{{ each.content }}\n{% endfor %}Votes: 1, 3, 2, 2, 1, 3,"
)


@pytest.fixture
def loaded_once(monkeypatch):
    from analysis.language_models.prompting import local

    def load(name):
        loaded = local.load_pretrained(find_model(name))
        monkeypatch.setattr(local, "load_pretrained", lambda *arguments: loaded)
        return loaded

    return load


def test_an_instruction_tuned_model_takes_three_tasks(ask, rows, example, loaded_once):
    loaded_once(TUNED)
    for task in ("likert", "hsp", "triad"):
        status, _, said = ask("--sample", 2, "--max-tokens", 5, model=TUNED, slug=(slug := example(task)))
        found = rows(slug=slug)
        assert status == 0 and len(found) == 2, said
        assert all(row["model_reply"] for row in found)
        assert {row["model_revision"] for row in found} == {find_model(TUNED).revision}


def test_scores_from_kept_states_are_those_of_a_plain_pass(ask, rows, example, loaded_once):
    import torch

    from analysis.language_models.prompting.local import LocalChat

    loaded, slug = loaded_once(CAUSAL), example("triad")
    tokenizer = loaded.tokenizer
    tokenizer.chat_template, widths = TEMPLATE, []
    loaded.model.generation_config.eos_token_id = tokenizer.encode(",")
    loaded.model.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: widths.append(ids[0].shape[1])
    )
    status, _, said = ask("--sample", 2, "--max-tokens", 5, model=CAUSAL, slug=slug)
    assert status == 0, said
    first, second = (width for width in widths if width > 1)
    assert second < first / 2

    row, call = rows(slug=slug)[1], rows("--table", "calls", slug=slug)[1]
    ids = tokenizer.apply_chat_template(json.loads(call["messages"]), return_tensors="pt")
    with torch.inference_mode():
        scores = loaded.model(**ids.to(loaded.model.device)).logits[0, -1].log_softmax(-1)
    plain = [scores[tokenizer.encode(f"{n} {n}")].logsumexp(0).item() for n in "123"]
    assert sorted(float(row[f"score_{n}"]) for n in "123") == pytest.approx(sorted(plain), abs=1e-3)
    assert row["response"] == row[f"word{row['option']}"]
    assert float(row["score"]) == pytest.approx(max(plain), abs=1e-3)

    endless = Prompt((Message("user", "and " * 9000),), 5)
    assert LocalChat(find_model(CAUSAL)).reply(endless).ending == "too_long"


def test_a_thought_that_the_template_opens_gives_no_answer_and_no_score(ask, rows, example, loaded_once):
    loaded, slug = loaded_once(CAUSAL), example("triad")
    loaded.tokenizer.chat_template = TEMPLATE + "<think>"
    assert ask("--sample", 1, "--max-tokens", 8, model=CAUSAL, slug=slug)[0] == 0
    (row,) = rows(slug=slug)
    assert row["model_reply"].startswith("<think>") and (row["response"], row["score"]) == ("", "")


def test_scores_begin_where_the_last_thought_ends(loaded_once):
    from analysis.language_models.prompting.local import LocalChat

    tokenizer, chat = loaded_once(CAUSAL).tokenizer, LocalChat(find_model(CAUSAL))
    written = tokenizer.encode("Perhaps 3.</think> Or 2.</think> 1")
    assert tokenizer.decode(written[chat._thought_length(written) :]) == " 1"
    assert chat._thought_length(tokenizer.encode("1, surely")) == 0
