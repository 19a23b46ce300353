"""Scores against the model run plainly: one sequence at a time, with all of its output layer."""

import json
import shutil
import threading
from dataclasses import replace

import pytest

from analysis.errors import FlorpError
from analysis.language_models.requests import OpenBlank, Sentence, Unscorable
from analysis.language_models.scorers import load_scorer
from analysis.language_models.settings import ScoringSettings
from analysis.passages import Blank
from analysis.pretrained_models import model_folder
from tests.skips import needs_models

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("language_models"), needs_models]

BEFORE, AFTER = "My aunt thinks that the neighbours will ", " by later."
CHOICES = ("come", "go", "skedaddle", "perambulate", "sidle uninvited")
BLANKS = [Blank(BEFORE, AFTER, CHOICES), Blank("We ", " home before the rain.", ("walk", "lollop"))]


class Plain:
    def __init__(self, folder, masked=False):
        import transformers

        loader = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        self.model = loader.from_pretrained(folder).eval().requires_grad_(False)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def ids(self, text):
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def logs(self, ids):
        import torch

        return self.model(input_ids=torch.tensor([ids])).logits[0].log_softmax(-1)

    def after(self, context, scored):
        logs = self.logs(context + scored[:-1])
        return sum(logs[at, token].item() for at, token in enumerate(scored, len(context) - 1))

    def whole(self, text):
        return self.after([self.tokenizer.bos_token_id], self.ids(text))

    def between(self, before, words, after):
        """The sum over each word's tokens, with the later ones of that word masked too."""
        start, end = self.tokenizer("")["input_ids"]
        pieces, total = [self.ids(word) for word in words], 0
        for number, word in enumerate(pieces):
            left = [start, *self.ids(before + "".join(words[:number]))]
            right = [*self.ids("".join(words[number + 1 :]) + after), end]
            for at, token in enumerate(word):
                masks = [self.tokenizer.mask_token_id] * (len(word) - at)
                total += self.logs(left + word[:at] + masks + right)[len(left) + at, token].item()
        return total


def scorer(folder, **settings):
    return load_scorer(str(folder), ScoringSettings(**settings), paths=True)


def logs(*choices):
    return [score.log_probability for choice in choices for score in choice.scores]


def close(values):
    return pytest.approx(values, abs=5e-4)


def inputs_given_to(scorer):
    shapes = []
    scorer.network.model.register_forward_hook(
        lambda _, __, given, output: shapes.append((*given["input_ids"].shape, output.logits.shape[1])),
        with_kwargs=True,
    )
    return shapes


@pytest.fixture(scope="module")
def causal(tiny_model):
    return tiny_model("gpt2", limit=32)


@pytest.fixture(scope="module")
def masked(tiny_model):
    # The limit of 32 must be worked out from the positions, since the tokenizer claims more.
    return tiny_model("roberta", masked=True, max_position_embeddings=34)


def test_a_real_causal_model_scores_choices_sentences_and_open_blanks():
    name = "distilbert/distilgpt2"
    plain, first = Plain(model_folder(name)), Blank("", " here.", ("Come", "Go"))
    requests = [BLANKS[0], first, Sentence(" We walk home . "), OpenBlank(BEFORE, AFTER, "come")]
    model = load_scorer(name)
    choice, opening, sentence, guesses = model.score(requests)
    context = plain.ids(BEFORE.rstrip())
    assert logs(choice) == close([plain.after(context, plain.ids(f" {word}")) for word in CHOICES])
    assert logs(opening) == close([plain.whole("Come"), plain.whole("Go")])
    whole = plain.whole("We walk home .")
    assert [sentence.log_probability, sentence.per_token, sentence.per_word] == close(
        [whole, whole / 4, whole / 3]
    )
    likeliest = [plain.tokenizer.decode(token) for token in plain.logs(context)[-1].topk(300).indices]
    words = [text[1:] for text in likeliest if text[0] == " " and text[1:].isalpha()]
    assert [word for word, _ in guesses.words] == words[:10]
    assert (guesses.true_rank, guesses.true_score) == (words.index("come") + 1, choice.scores[0])
    assert model.revision == model_folder(name).name


def test_a_real_masked_model_reads_both_sides():
    name = "distilbert/distilbert-base-uncased"
    plain = Plain(model_folder(name), masked=True)
    requests = [
        Blank(BEFORE, AFTER, ("come", "Come", "skedaddle", "☃")),
        OpenBlank("The capital of France is ", ".", "Paris"),
        Sentence("Dogs lollop."),
    ]
    choice, guesses, sentence = load_scorer(name).score(requests)
    assert logs(choice)[1:3] == close(
        [plain.between(BEFORE, [word], AFTER) for word in ("come", "skedaddle")]
    )
    assert choice.tie and choice.best == (0, 1)
    assert [score.unknown for score in choice.scores] == [False, False, False, True]
    assert guesses.words[guesses.true_rank - 1] == ("Paris", guesses.true_score.log_probability)
    assert "paris" not in dict(guesses.words) and all(word.isalpha() for word, _ in guesses.words)
    assert sentence.log_probability == close(plain.between("", ["Dogs", " lollop", "."], ""))


@pytest.mark.parametrize(
    ("family", "config", "shares"),
    [
        ("gpt2", {}, True),
        ("llama", {}, True),
        ("gemma2", {"sliding_window": 6, "num_key_value_heads": 2, "head_dim": 16}, False),
        ("bloom", {}, False),
        ("mpt", {}, False),
    ],
)
def test_sharing_a_context_never_changes_a_score(tiny_model, family, config, shares):
    folder = tiny_model(family, **config)
    plain, model = Plain(folder), scorer(folder, context="sentence")
    expected = [plain.whole(each.before + word + each.after) for each in BLANKS for word in each.choices]
    assert logs(*model.score(BLANKS)) == close(expected)
    shapes = inputs_given_to(model)
    model.score(BLANKS[:1])
    assert sum(rows for rows, _, _ in shapes) == (1 if shares else len(CHOICES))


@pytest.mark.parametrize(("family", "config"), [("roberta", {}), ("convbert", {"embedding_size": 32})])
def test_batching_never_changes_a_masked_score(tiny_model, family, config):
    folder = tiny_model(family, masked=True, **config)
    plain = Plain(folder, masked=True)
    expected = [
        plain.between(each.before.rstrip(), [f" {word}" for word in choice.split()], each.after)
        for each in BLANKS
        for choice in each.choices
    ]
    assert logs(*scorer(folder).score(BLANKS)) == close(expected)


def test_a_sliding_window_holds_beside_a_shared_context(tiny_model):
    folder = tiny_model("mistral", sliding_window=8, num_key_value_heads=2)
    texts = ["They will walk home by", "They will walk to bed by", "They drive home and we go to bed by noon"]
    found = scorer(folder).score([Sentence(text) for text in texts])
    assert [score.log_probability for score in found] == close([Plain(folder).whole(text) for text in texts])


def test_an_open_blank_needs_no_true_word(masked):
    [guesses] = scorer(masked, top_words=3).score([OpenBlank("we will ", " home")])
    assert (len(guesses.words), guesses.true_rank) == (3, None)


def test_choices_of_one_token_take_one_pass_and_one_output(causal, masked):
    for folder in (causal, masked):
        model, blank = scorer(folder), Blank(BEFORE, AFTER, ("come", "go", "walk", "drive"))
        model.score([blank])
        shapes = inputs_given_to(model)
        model.score([blank])
        assert [(rows, outputs) for rows, _, outputs in shapes] == [(1, 1)]


def test_spaces_before_the_blank_belong_to_the_word(causal):
    plain, befores = Plain(causal), ["we will ", " we will \u00a0 ", 'we will "', "we will\n"]
    found = logs(*scorer(causal).score([Blank(before, "", (" go ",)) for before in befores]))
    pairs = [("we will", " go"), ("we will", " go"), ('we will "', "go"), ("we will\n", "go")]
    assert found == close([plain.after(plain.ids(context), plain.ids(word)) for context, word in pairs])
    started = logs(*scorer(causal, start_token=True).score([Blank("we will ", "", ("go",))]))
    assert started == close([plain.after(plain.ids("<s>we will"), plain.ids(" go"))])


def test_the_start_token_comes_first_where_the_tokenizer_puts_it_there(tiny_model):
    folder, blanks = tiny_model("llama", adds_start=True), [Blank("we will ", "", ("go",))]
    plain = Plain(folder)
    for setting, context in ((None, "<s>we will"), (False, "we will")):
        found = scorer(folder, start_token=setting)
        assert logs(*found.score(blanks)) == close([plain.after(plain.ids(context), plain.ids(" go"))])
        assert found.facts["start_token"] is (setting is None)


def test_an_ending_is_scored_with_the_word_that_it_joins(causal):
    plain = Plain(causal)
    [choice] = scorer(causal).score([Blank("the rain come", "", ("s", "th"))])
    assert logs(choice) == close(
        [plain.after(plain.ids("the rain"), plain.ids(w)) for w in (" comes", " cometh")]
    )


def test_text_that_spells_a_special_token_stays_text(masked):
    [sentence] = scorer(masked).score([Sentence("<mask>")])
    assert sentence.tokens > 2


def test_a_long_passage_is_cut_around_the_blank_and_flagged(causal, masked):
    choices = ("go", "walk down")
    for folder, settings, left, right in [
        (masked, {}, 14, 14),
        (causal, {}, 31, 0),
        (causal, {"context": "sentence"}, 15, 15),
    ]:
        kept = Blank("." + " drive" * (left - 1) + " ", " home" * right, choices)
        long = Blank("They" + " walk" * 60 + kept.before, " home" * 60, choices)
        cut, fitting = scorer(folder, **settings).score([long, kept])
        assert (cut.cut, fitting.cut) == (True, False)
        assert logs(cut) == close(logs(fitting))


def test_every_token_of_a_long_text_is_scored(causal, masked):
    plain, text = Plain(causal), "They" + " drive home and we go" * 8
    ids = plain.ids(text)
    by_causal, by_masked = (scorer(folder).score([Sentence(text)])[0] for folder in (causal, masked))
    assert by_causal.log_probability == close(plain.after([0], ids[:32]) + plain.after(ids[16:32], ids[32:]))
    assert [(each.tokens, each.cut) for each in (by_causal, by_masked)] == [(len(ids), True)] * 2


def test_a_sentences_context_is_read_after_the_start_token_and_never_scored(causal, masked):
    asked = [Sentence("We go home.", "They drive."), Sentence("They" + " drive home" * 20, "We go.")]
    plain = Plain(causal)
    for settings in ({}, {"context": "sentence"}):
        short, long = scorer(causal, **settings).score(asked)
        assert short.log_probability == close(
            plain.whole("They drive. We go home.") - plain.whole("They drive.")
        )
        assert (short.words, short.cut, long.words, long.cut) == (3, False, 41, True)
    short, long = scorer(masked).score(asked)
    expected = Plain(masked, masked=True).between("They drive.", [" We", " go", " home", "."], "")
    assert short.log_probability == close(expected) and (long.words, long.cut) == (41, True)


def test_what_cannot_be_scored_says_why_and_spoils_nothing(masked):
    bad = [replace(BLANKS[1], choices=("go", "q" * 40)), Sentence(" "), Sentence("q" * 2001)]
    *refused, answered = scorer(masked).score([*bad, BLANKS[1]])
    assert all(isinstance(each, Unscorable) for each in refused)
    for each, words in zip(refused, ["longer than", "empty", "limit is 2,000"], strict=True):
        assert words in each.reason
    assert len(answered.scores) == 2


def with_own_code(folder):
    (folder / "own.py").write_text("raise SystemExit('ran')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))


def with_attention_from_the_hub(folder):
    config = json.loads((folder / "config.json").read_text()) | {"attn_implementation": "someone/kernel"}
    (folder / "config.json").write_text(json.dumps(config))


def without_head(folder):
    import transformers

    transformers.AutoModel.from_pretrained(folder).save_pretrained(folder)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (with_own_code, "code of its own"),
        (with_attention_from_the_hub, "code from the Hub"),
        (without_head, "lacks weights for predicting words"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "safetensors"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
    ],
)
def test_a_folder_that_is_no_safe_language_model_is_refused(masked, tmp_path, spoil, message):
    spoil(shutil.copytree(masked, tmp_path / "model"))
    with pytest.raises(FlorpError, match=message):
        scorer(tmp_path / "model")


@pytest.mark.parametrize(
    ("family", "masked", "config", "layers"),
    [
        ("gpt2", False, {}, 3),
        ("llama", False, {}, 4),
        ("opt", False, {"ffn_dim": 32, "word_embed_proj_dim": 32}, 0),
        ("roberta", True, {}, 4),
        # Its layers share their weights, so only the head's comes after the last attention.
        ("albert", True, {}, 1),
    ],
)
def test_only_layers_after_the_last_attention_skip_unread_places(tiny_model, family, masked, config, layers):
    model = scorer(folder := tiny_model(family, masked=masked, **config))
    plain, before = Plain(folder, masked), BEFORE.rstrip()
    expected = [
        plain.between(before, [word], AFTER) if masked else plain.after(plain.ids(before), plain.ids(word))
        for word in (" come", " skedaddle")
    ]
    assert logs(*model.score([Blank(BEFORE, AFTER, ("come", "skedaddle"))])) == close(expected)
    assert len(model.network._last_layers) == layers


@pytest.fixture
def two_lanes(monkeypatch):
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    monkeypatch.setattr("analysis.language_models.scoring.transformer.BATCH_TOKENS", {"cpu": 24, "cuda": 24})
    yield [Sentence(" ".join([word, *BEFORE.split()[:end]])) for word in CHOICES for end in (3, 5, 7)]
    assert torch.get_num_threads() == 2
    torch.set_num_threads(before)


@pytest.mark.parametrize("family", ["gpt2", "roberta"])
def test_two_batches_at_once_share_the_weights_and_change_no_score(
    tiny_model, two_lanes, monkeypatch, family
):
    import torch

    if torch.cuda.is_available():
        pytest.skip("Lanes are for the CPU.")
    model, passes = scorer(tiny_model(family, masked=family == "roberta")), []
    monkeypatch.setattr("analysis.language_models.scoring.lanes.FEWEST_BATCHES", 1000)
    alone = [found.log_probability for found in model.score(two_lanes)]
    monkeypatch.setattr("analysis.language_models.scoring.lanes.FEWEST_BATCHES", 2)
    model.network.model.register_forward_hook(lambda used, *_: passes.append((used, torch.get_num_threads())))
    assert [found.log_probability for found in model.score(two_lanes)] == close(alone)
    (one, threads), (other, _) = set(passes)
    assert threads == 1 and one is not other
    assert list(map(id, one.parameters())) == list(map(id, other.parameters()))


def test_a_cancelled_job_leaves_no_lane_running(causal, two_lanes):
    def cancel(fraction, message):
        if fraction:
            raise KeyboardInterrupt

    model, threads = scorer(causal), set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        model.score(two_lanes, cancel)
    assert set(threading.enumerate()) <= threads
