"""Asking an instruction-tuned model for a sentence's supersenses, one target at a time."""

import re
from collections.abc import Sequence
from functools import partial

from analysis.language_models.prompting.parsing_replies import find_answer
from analysis.snacs.inventory import PREFIX, Inventory
from analysis.snacs.sentences import Sentence, parse_targets
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.prompted import Conversation, Interview, paragraphs, unanswered
from experiments.task_types.supersenses import responses
from experiments.task_types.supersenses.responses import FUNCTION, ROLE, TARGETS, Marked

Span = tuple[int, ...]
LABEL_REQUEST = (
    "Reply with its scene role and its function in the form Role > Function, and nothing else. "
    "If the two are the same, give the label once."
)
FIND_REQUEST = (
    "Which words are prepositions or possessives? Reply with their numbers and nothing else, as in: 2; 7 8. "
    "A space joins the words of one expression. If there are none, reply: none"
)


def annotate(
    interview: Interview, sentence: Sentence, spans: Sequence[Span] | None, labels: Inventory
) -> Conversation:
    """If `spans` is None, first ask the model to find the targets."""
    interview.system = paragraphs(interview.system, _described(labels))
    gold, rows = {target.tokens: target for target in sentence.targets if target.role}, list[Judgment]()
    if spans is None:
        numbered = " ".join(f"{word.form}[{number}]" for number, word in enumerate(sentence.words, 1))
        found = yield from interview.ask(
            paragraphs(FIND_REQUEST, numbered),
            lambda said: _read_spans(said, sentence, labels),
            most_tokens=200,
            alone=True,
        )
        if found.value is None:
            return [found.onto(unanswered(TARGETS, has_key=bool(gold)))]
        spans = found.value
        flagged = responses.Annotation(targets=[Marked(tokens=list(span), flag=True) for span in spans])
        rows.append(found.onto(responses.judgments_of(flagged, sentence)[0]))
    marked = []
    for span in spans:
        words = (f"**{word.form}**" if at in span else word.form for at, word in enumerate(sentence.words, 1))
        text = paragraphs(" ".join(words), f"Label the marked “{sentence.form(span)}”. {LABEL_REQUEST}")
        heard = yield from interview.ask(text, partial(_read_labels, span, sentence, labels), alone=True)
        marked.append(heard.value or Marked(tokens=list(span), flag=True))
        own = list(responses.label_rows(heard.value or Marked(tokens=list(span)), sentence, gold.get(span)))
        if not heard.value and span in gold and gold[span].function:
            own.append(own[0]._replace(question=FUNCTION))
        rows += map(heard.onto, own)
    interview.response = responses.Annotation(targets=marked).model_dump()
    return rows


def _described(labels: Inventory) -> str:
    lines = [
        f"{each.name.removeprefix(PREFIX)}{'' if each.can_be_function else ' (role only)'}: {each.definition}"
        for each in labels.labels
    ]
    lines += [f"{name}: {meaning}" for name, meaning in labels.specials.items()]
    return "\n".join(["The labels:", *(line.removesuffix(": ") for line in lines)])


def _checked(targets: Sequence[dict[str, object]], sentence: Sentence, labels: Inventory) -> list[Marked]:
    return responses.read_annotation({TARGETS: list(targets)}, sentence, labels).targets


def _read_spans(said: str, sentence: Sentence, labels: Inventory) -> list[Span]:
    text = said.splitlines()[0].strip(" .").replace(",", ";")
    targets = [] if text.casefold() == "none" else parse_targets(text)
    flagged = [{"tokens": list(target.tokens), "flag": True} for target in targets]
    return [each.span for each in _checked(flagged, sentence, labels)]


def _read_labels(span: Span, sentence: Sentence, labels: Inventory, said: str) -> Marked | None:
    def match(piece: str) -> tuple[str, ...] | None:
        named = [labels.resolve(label.strip(" *")) for label in re.split(r"[-~=]*>|[↝→]", piece)]
        return tuple(filter(None, named)) if all(named) and len(named) <= 2 else None

    stated = re.search(r"(?is)role\W*:\W*([\w.-]+).*?function\W*:\W*([\w-]+(?:\.\w+)?)", said)
    found = match(f"{stated[1].rstrip('.')}>{stated[2]}") if stated else find_answer(said, match)
    if not found:
        return None
    return _checked([{"tokens": list(span), ROLE: found[0], FUNCTION: found[-1]}], sentence, labels)[0]
