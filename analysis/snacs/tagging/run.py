"""The result of snacs_tagger: a tagger is trained or loaded, or its predictions are read, and then scored."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis.base import Context, Progress
from analysis.costs import Expect
from analysis.errors import FlorpError, about_table
from analysis.messages import Message, as_message
from analysis.prose import counted
from analysis.results import Result
from analysis.snacs.corpus_files.parsing import label_warnings
from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.spelling import choose_inventory
from analysis.snacs.tables import sentences_in
from analysis.snacs.tagging import scoring
from analysis.snacs.tagging.charts import confusion_chart, depth_chart
from analysis.snacs.tagging.classifier import progress_between
from analysis.snacs.tagging.declaration import WITH_ENTITIES, SnacsTaggerSettings
from analysis.snacs.tagging.parsing import DEFAULT_PARSER, HOW_TO_INSTALL_PARSER, has_parser
from analysis.snacs.tagging.predictions import predictions_in
from analysis.snacs.tagging.tagger import Parsing, Tagger, can_learn_from, tagger_in, train_tagger
from analysis.snacs.tagging.wordnet import HOW_TO_INSTALL

NAMES = {
    "most_frequent": "most-frequent baseline",
    "features": "feature-rich tagger",
    "bilstm": "BiLSTM tagger",
    "transformer": "transformer tagger",
}


def run(table: pd.DataFrame, settings: SnacsTaggerSettings, context: Context) -> Result:
    source = sentences_in(table)
    trains = not (settings.tagger or settings.predictions)
    with about_table("test", []):
        test = sentences_in(context.tables["test"]) if settings.test else [] if trains else source
    training = source if trains else []
    tagger = tagger_in(context.tables["tagger"]) if settings.tagger else None
    if tagger and not (settings.inventory or settings.hierarchy or settings.labels):
        inventory = tagger.inventory
    else:
        used = [(each.role, each.function) for sentence in (*training, *test) for each in sentence.targets]
        inventory = choose_inventory(settings, context, (label for pair in used for label in pair))
    result = Result(dict.fromkeys(scoring.SIDES), settings={"inventory": inventory.name or None})
    result.warnings += label_warnings([*training, *test], inventory)
    for sentence in (*training, *test):
        sentence.targets = _respelled(sentence.targets, inventory)

    if settings.predictions:
        with about_table("predictions", []):
            given = predictions_in(context.tables["predictions"], test)
        labelled = [replace(each, targets=targets) for each, targets in zip(test, given, strict=True)]
        result.warnings += [
            as_message(each).within("Among the predictions: {message}")
            for each in label_warnings(labelled, inventory)
        ]
        predicted = [_respelled(targets, inventory) for targets in given]
        result.paragraph = "We scored a tagger's predictions of SNACS supersenses (Schneider et al., 2018)."
        _score(result, test, predicted, inventory, finds=False)
        return result

    finds = _finds_targets(settings, test)
    share = len(training) / (len(training) + len(test))
    if tagger is None:
        tagger = _train(
            result,
            training,
            inventory,
            settings,
            progress_between(context.progress, 0, share),
            context.expect,
        )
        result.warnings += _overlap_warnings(training, test)
    else:
        tagger = _with_syntax(tagger, settings)
        result.paragraph = f"We used a saved {NAMES[tagger.method]} for SNACS supersenses."
    _describe(result, tagger)
    if not test:
        result.warnings.append(
            Message(
                "The tagger was not scored. Name a corpus that it has not seen with {--test}.",
                code="not_scored",
            )
        )
        return result
    has_trees = result.settings["syntax"] == "auto" or any(each.words[0].head for each in test)
    if "head" in tagger.layers and not has_trees:
        result.warnings.append(
            Message(
                "The tagger learned from trees, and this corpus has none. It would do better with "
                "{--syntax} auto.",
                code="no_trees",
            )
        )
    result.settings["targets"] = "auto" if finds else "gold"
    predicted = _tag(tagger, test, finds, progress_between(context.progress, share, 1))
    _score(result, test, predicted, inventory, finds)
    return result


def _respelled(targets: Sequence[Target], inventory: Inventory) -> list[Target]:
    def spelled(label: str) -> str:
        return inventory.resolve(label) or label

    return [replace(each, role=spelled(each.role), function=spelled(each.function)) for each in targets]


def _finds_targets(settings: SnacsTaggerSettings, test: Sequence[Sentence]) -> bool:
    is_marked = any(sentence.targets for sentence in test)
    if settings.targets == "gold" and test and not is_marked:
        raise FlorpError(
            "The corpus to tag marks no targets. Have them found with {--targets} auto.", code="no_targets"
        )
    return settings.targets == "auto" or not is_marked


def _train(
    result: Result,
    sentences: Sequence[Sentence],
    inventory: Inventory,
    settings: SnacsTaggerSettings,
    progress: Progress,
    expect: Expect,
) -> Tagger:
    method, parsing = settings.method or "features", None
    asked_for = settings.syntax == "auto" or settings.parser
    if asked_for or (method in WITH_ENTITIES and has_parser(DEFAULT_PARSER)):
        parsing = Parsing(settings.parser or DEFAULT_PARSER, settings.syntax == "auto")
    elif method in WITH_ENTITIES:
        result.warnings.append(
            Message(
                "The tagger has no named-entity features. {how_to_install_parser}",
                code="no_entities",
                how_to_install_parser=HOW_TO_INSTALL_PARSER,
            )
        )
    tagger = train_tagger(
        method,
        sentences,
        inventory,
        seed=settings.seed,
        progress=progress,
        expect=expect,
        model=settings.model,
        parsing=parsing,
    )
    if tagger.classifier.facts.get("wordnet") is False:
        result.warnings.append(
            Message(
                "The tagger has no WordNet features, as WordNet is not here. {how_to_install}",
                code="no_wordnet",
                how_to_install=HOW_TO_INSTALL,
            )
        )
    labelled = [target for sentence in sentences for target in sentence.targets if target.has_supersense]
    learned = sum(can_learn_from(target, inventory) for target in labelled)
    if left_out := len(labelled) - learned:
        result.warnings.append(
            Message(
                "Training left out {targets} whose function is missing or cannot be one.",
                code="targets_not_learned",
                targets=counted(left_out, "target"),
            )
        )
    result.summary["trained_on"] = learned
    result.downloads["tagger.parquet"] = tagger.to_bytes
    result.paragraph = (
        f"We trained a {NAMES[method]} for SNACS supersenses (Schneider et al., 2018) on "
        f"{counted(learned, 'target')} in {counted(len(sentences), 'sentence')}."
    )
    return tagger


def _with_syntax(tagger: Tagger, settings: SnacsTaggerSettings) -> Tagger:
    """A saved tagger parses as it did in training, unless the settings say otherwise."""
    before = tagger.parsing or Parsing(DEFAULT_PARSER, syntax=False)
    parses = settings.syntax == "auto" if settings.syntax else before.syntax
    if parses or tagger.parsing or settings.parser:
        return replace(tagger, parsing=Parsing(settings.parser or before.parser, parses))
    return tagger


def _describe(result: Result, tagger: Tagger) -> None:
    parsing, model = tagger.parsing, tagger.classifier.facts.get("model")
    result.settings |= {
        "method": tagger.method,
        "syntax": "auto" if parsing and parsing.syntax else "gold",
        "parser": parsing and parsing.parser,
        "model": model,
    }
    if model:
        result.paragraph += f" Its input came from the pretrained model {model}, whose weights were fixed."
    if parsing:
        taken = "Lemmas, tags and trees" if parsing.syntax else "Named entities"
        result.paragraph += f" {taken} came from spaCy's {parsing.parser}."


def _overlap_warnings(training: Sequence[Sentence], test: Sequence[Sentence]) -> list[str]:
    """Short sentences recur by chance, so the id has to be the same as well."""

    def keys(sentences: Sequence[Sentence]) -> set[tuple[str, ...]]:
        return {(each.id, *(word.form for word in each.words)) for each in sentences if each.targets}

    if shared := len(keys(training) & keys(test)):
        return [
            Message(
                "The test corpus shares {sentences} with the training corpus, so the scores are too high.",
                code="test_overlaps_training",
                sentences=counted(shared, "sentence"),
            )
        ]
    return []


def _tag(
    tagger: Tagger, sentences: Sequence[Sentence], finds: bool, progress: Progress
) -> list[list[Target]]:
    if finds:
        targets = tagger.find_targets(sentences, progress=progress_between(progress, 0, 0.2))
    else:
        targets = [[each for each in s.targets if each.has_supersense or not each.role] for s in sentences]
    asked = [replace(sentence, targets=own) for sentence, own in zip(sentences, targets, strict=True)]
    rankings = tagger.rank(asked, top=1, progress=progress_between(progress, 0.2, 1))
    return [
        [Target(target.tokens, *best) for target, (best,) in zip(own, ranked, strict=True)]
        for own, ranked in zip(targets, rankings, strict=True)
    ]


def _score(
    result: Result,
    sentences: Sequence[Sentence],
    predicted: Sequence[Sequence[Target]],
    inventory: Inventory,
    finds: bool,
) -> None:
    every_row = scoring.side_by_side(sentences, predicted)
    rows = scoring.scorable_targets(every_row)
    found = scoring.target_scores(rows)
    result.summary |= {"targets": found["gold"], "predicted": found["predicted"]}
    if not found["gold"]:
        result.summary["predicted"] = sum(map(len, predicted))
        result.warnings.append(
            Message(
                "The scores are undefined, since the tagged corpus has no labels of its own.",
                code="undefined_scores",
            )
        )
        result.paragraph += f" It labelled {counted(result.summary['predicted'], 'target')}."
        result.tables["predictions"] = every_row
        return

    scores, confusions = scoring.label_scores(rows, inventory), scoring.confusions(rows)
    exact = scores[scores["depth"] == inventory.max_depth].set_index("label")["f"]
    result.summary |= exact.to_dict()
    result.tables |= {"scores": scores, "confusions": confusions, "predictions": every_row}
    size = counted(found["gold"], "target")
    if finds or found["f"] < 1:
        measure = "F"
        result.summary |= {f"target_{name}": found[name] for name in ("precision", "recall", "f")}
        result.paragraph += f" It found the test corpus's {size} with an F of {found['f']:.1%}. F was"
        if not found["predicted"]:
            result.warnings.append(
                Message("Precision is undefined, since no target was predicted.", code="undefined_precision")
            )
    else:
        measure = "Accuracy"
        result.paragraph += f" On the test corpus's {size}, accuracy was"
    result.paragraph += (
        f" {exact['role']:.1%} for the scene role, {exact['function']:.1%} for the function and "
        f"{exact['full']:.1%} for both."
    )
    result.figures["depths"] = depth_chart(scores, measure)
    if not confusions.empty:
        result.figures["mistakes"] = confusion_chart(confusions)
