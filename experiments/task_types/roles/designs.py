"""The four prompt designs of Spaulding et al. (2025), section 4."""

import json
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from analysis.errors import FlorpError
from analysis.language_models.prompting.chat import Message, Prompt, Reply
from analysis.roles.frames import Frames, Roleset
from analysis.roles.predicates import NONE, PREDICATE, SPANS, Argument, Predicate, Span
from analysis.roles.properties import FALSE, INAPPLICABLE, STATEMENTS, TRUE, truth_of
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.prompted import Heard, Interview
from experiments.task_types.roles import replies
from experiments.task_types.roles.labelling import role_row, sense_row, span_details
from experiments.task_types.roles.prompts import EXAMPLE_PROPERTY, EXAMPLES
from experiments.task_types.roles.ratings import stated

T = TypeVar("T")
Conversation = Generator[Prompt, Reply, T]
Values = Mapping[str, str]
"""The value of each property: true, false, n/a, or "" if it is not known."""
BLANK = "..."
TOKENS_FOR_A_KEY = 16


@dataclass
class PropertyInterview:
    """Asks about properties: the paper's design SPRL-annotate, which the other designs build on."""

    interview: Interview
    template: Callable[..., str]
    predicate: Predicate
    statements: Mapping[str, str]
    rows: list[Judgment] = field(default_factory=list)

    def sentence(self, spans: Iterable[Span] = ()) -> str:
        words = list(self.predicate.tokens)
        words[self.predicate.position - 1] = f"*{self.predicate.word}*"
        for first, last in spans:
            words[first - 1] = f"[{words[first - 1]}"
            words[last - 1] += "]"
        return " ".join(words)

    def about(self, argument: Argument) -> dict[str, str]:
        words = {"argument": self.predicate.words(argument.span), "predicate": self.predicate.word}
        return words | {"sentence": self.sentence([argument.span])}

    @property
    def values(self) -> str:
        return _either(self.interview.settings.values)

    def reset_history(self, exchange: Callable[[Self, Argument, Roleset], tuple[str, str]]) -> None:
        """Forget the earlier questions, and put in the examples if the settings ask for them."""
        self.interview.history.clear()
        for predicate, roleset in EXAMPLES if self.interview.settings.examples else ():
            question, answer = exchange(replace(self, predicate=predicate), predicate.arguments[0], roleset)
            self.interview.history += [Message("user", question), Message("assistant", answer)]

    def property_question(self, argument: Argument, statement: str) -> str:
        words = self.about(argument)
        return self.template("property", **words, statement=stated(statement, **words), values=self.values)

    def property_example(self, argument: Argument, roleset: Roleset) -> tuple[str, str]:
        question = self.property_question(argument, STATEMENTS[EXAMPLE_PROPERTY])
        return question, truth_of(argument.ratings, EXAMPLE_PROPERTY)

    def ask_each_property(self, argument: Argument) -> Conversation[Values]:
        said, values = dict[str, str](), self.interview.settings.values
        for name, statement in self.statements.items():
            self.reset_history(PropertyInterview.property_example)
            heard = yield from self.interview.ask(
                self.property_question(argument, statement),
                lambda reply: replies.read_value(reply, values),
                labels=(TRUE, FALSE),
            )
            said |= self.record_properties(argument, heard, {name: heard.value}, [name])
        return said

    def record_properties(
        self, argument: Argument, heard: Heard[Any], said: Mapping[str, Any], names: Iterable[str]
    ) -> dict[str, str]:
        read = {
            name: replies.read_value(said.get(name), self.interview.settings.values) or "" for name in names
        }
        for name, value in read.items():
            right = truth_of(argument.ratings, name)
            correct = int(bool(value) and (value == TRUE) == (right == TRUE)) if right else None
            row = Judgment(name, value, correct=correct, details=span_details(argument.span, self.predicate))
            self.rows.append(heard.onto(row, unreadable=not value))
        return read


@dataclass(kw_only=True)
class RoleInterview(PropertyInterview):
    frames: Frames

    def __post_init__(self) -> None:
        self.settings = self.interview.settings
        asked = (each for each in self.predicate.arguments if each.is_core or not each.role)
        self.arguments = [each for each in asked if each.ratings or not self.settings.rated_only]
        self.predicts = self.settings.property_source == "predicted"

    def run(self) -> Conversation[list[Judgment]]:
        design = self.settings.design
        if not self.arguments and (
            design != "pipeline" or self.predicate.arguments or self.settings.rated_only
        ):
            return []
        if self.settings.property_source == "gold":
            # With no gold properties, the prompt would equal the baseline's and dilute the comparison.
            rated = [each for each in self.arguments if any(self.gold(each).values())]
            if not rated:
                return []
            self.arguments = rated if design == "one_arg" else self.arguments
        if not self.predicate.roleset and (design in ("one_arg", "all_args") or self.settings.oracle):
            raise FlorpError(
                "The design {design} tells the model the sense, but '{word}' has none. Fill the items' "
                "column 'roleset', or use design=pipeline without oracle.",
                code="no_sense",
                design=design,
                word=self.predicate.word,
            )
        yield from getattr(self, design)()
        return self.rows

    def count_calls(self) -> tuple[int, int]:
        """Return the fewest and most calls of the pipeline, where the model's answers decide the number."""
        each = 2 if self.predicts else 1
        if self.settings.oracle:
            return 3 + each * len(self.arguments), 3 + each * len(self.arguments)
        return 1, 3 + each * replies.MOST_ARGUMENTS

    def sprl(self) -> Conversation[None]:
        for argument in self.arguments:
            yield from self.ask_each_property(argument)

    def one_arg(self) -> Conversation[None]:
        roleset = self.frames.roleset(self.predicate.roleset)
        for argument in self.arguments:
            values = (yield from self.ask_each_property(argument)) if self.predicts else self.gold(argument)
            self.reset_history(RoleInterview.role_example)
            yield from self.ask_role("one_arg", argument, roleset, values)

    def all_args(self) -> Conversation[None]:
        roleset = self.frames.roleset(self.predicate.roleset)
        names = list(self.statements) if self.predicts else []
        numbered = {str(number): each for number, each in enumerate(self.arguments, 1)}
        lines = []
        for number, each in numbered.items():
            given = "" if self.predicts else _value_lines(self.gold(each))
            lines.append(f'{number}. "{self.predicate.words(each.span)}"{given}')
        statements = self.listed(argument="the argument", predicate=self.predicate.word)
        request = f"\nAlso say of each whether these are {self.values}:\n{statements}"
        text = self.template(
            "all_args",
            sentence=self.sentence(each.span for each in self.arguments),
            **_described(roleset),
            arguments="\n".join(lines),
            properties=request if self.predicts else "",
            form=json.dumps(dict.fromkeys(numbered, dict.fromkeys([*names, "role"], BLANK))),
        )
        most_tokens = TOKENS_FOR_A_KEY * (4 + len(numbered) * (1 + len(names)))
        heard = yield from self.interview.ask(text, replies.read_object, most_tokens=most_tokens)
        for number, argument in numbered.items():
            entry = (heard.value or {}).get(number)
            said = replies.with_snake_case_keys(entry) or {"role": entry}
            self.record_properties(argument, heard, said, names)
            role = replies.read_role(said["role"], roleset) if isinstance(said.get("role"), str) else None
            self.rows.append(
                heard.onto(role_row(argument.span, role or "", self.predicate), unreadable=not role)
            )

    def pipeline(self) -> Conversation[None]:
        predicate, is_oracle = self.predicate, self.settings.oracle
        text = self.template("predicate", sentence=" ".join(predicate.tokens))
        found = yield from self.step(
            text, lambda reply: replies.read_predicates(reply, predicate.tokens), predicate.word, 96
        )
        is_found = predicate.position in (found.value or ())
        self.rows.append(found.onto(Judgment(PREDICATE, _joined(found.value), correct=int(is_found))))
        if not (is_found or is_oracle):
            self.record_missed(found, ())
            return

        senses = self.frames.senses(predicate.lemma)
        words = {"sentence": self.sentence(), "predicate": predicate.word}
        text = self.template("sense", **words, senses="\n".join(f"{each.id}: {each.name}" for each in senses))
        sense = yield from self.step(
            text, lambda reply: replies.read_sense(reply, senses), predicate.roleset, 48
        )
        self.rows.append(sense.onto(sense_row(sense.value or "", predicate)))
        roleset = self.frames.roleset(predicate.roleset if is_oracle else sense.value or NONE)

        right = [each.span for each in predicate.arguments if each.is_core or not each.role]
        marked = yield from self.step(
            self.template("spans", **words),
            lambda reply: replies.read_spans(reply, predicate),
            "\n".join(map(predicate.words, right)),
            48 + 3 * len(predicate.tokens),
        )
        correct = int(marked.value == right) if right else None
        self.rows.append(marked.onto(Judgment(SPANS, _joined(marked.value), correct=correct)))
        spans = [each.span for each in self.arguments] if is_oracle else marked.value or []
        self.record_missed(marked, spans)

        known = {each.span: each for each in predicate.arguments}
        for argument in (known.get(span, Argument(span)) for span in spans):
            if argument.is_core and argument not in self.arguments:
                continue
            values = (yield from self.ask_all_properties(argument)) if self.predicts else self.gold(argument)
            yield from self.ask_role("role", argument, roleset, values)

    def step(
        self, text: str, read: Callable[[str], T | None], right: str, most_tokens: int
    ) -> Conversation[Heard[T]]:
        heard = yield from self.interview.ask(text, read, most_tokens=most_tokens)
        if self.settings.oracle:
            self.interview.history[-1] = Message("assistant", right or NONE)
        return heard

    def record_missed(self, heard: Heard[Any], found: Sequence[Span]) -> None:
        missed = (each.span for each in self.arguments if each.span not in found)
        self.rows += [heard.onto(role_row(span, "", self.predicate)) for span in missed]

    def ask_all_properties(self, argument: Argument) -> Conversation[Values]:
        words, form = self.about(argument), json.dumps(dict.fromkeys(self.statements, BLANK))
        text = self.template(
            "properties", **words, statements=self.listed(**words), values=self.values, form=form
        )
        most_tokens = TOKENS_FOR_A_KEY * (4 + len(self.statements))
        heard = yield from self.interview.ask(text, replies.read_object, most_tokens=most_tokens)
        return self.record_properties(argument, heard, heard.value or {}, self.statements)

    def role_question(self, template: str, argument: Argument, roleset: Roleset, values: Values) -> str:
        return self.template(
            template, **self.about(argument), **_described(roleset), properties=_value_lines(values)
        )

    def role_example(self, argument: Argument, roleset: Roleset) -> tuple[str, str]:
        return self.role_question("one_arg", argument, roleset, self.gold(argument)), argument.role

    def ask_role(
        self, template: str, argument: Argument, roleset: Roleset, values: Values
    ) -> Conversation[None]:
        text = self.role_question(template, argument, roleset, values)
        heard = yield from self.interview.ask(text, lambda reply: replies.read_role(reply, roleset))
        self.rows.append(heard.onto(role_row(argument.span, heard.value or "", self.predicate)))

    def gold(self, argument: Argument) -> Values:
        values = {name: truth_of(argument.ratings, name) for name in self.statements}
        return {
            name: FALSE if value == INAPPLICABLE and not self.settings.allow_na else value
            for name, value in values.items()
        }

    def listed(self, **words: str) -> str:
        return "\n".join(f"{name}: {stated(text, **words)}" for name, text in self.statements.items())


def _described(roleset: Roleset) -> dict[str, str]:
    roles = "\n".join(f"{role}: {description}" for role, description in roleset.roles.items())
    name = f"{roleset.id} ({roleset.name})" if roleset.name else roleset.id
    return {"roleset": name, "roles": roles, "labels": _either(list(roleset.roles))}


def _either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _value_lines(values: Values) -> str:
    """Write a line for each value with the properties that have it. Each line begins with a line break."""
    heads = {TRUE: "True of the argument", FALSE: "False of it", INAPPLICABLE: "Not applicable to it"}
    names = {value: [name.replace("_", " ") for name in values if values[name] == value] for value in heads}
    return "".join(f"\n{head}: {', '.join(names[value])}." for value, head in heads.items() if names[value])


def _joined(values: Iterable[object] | None) -> str:
    return "; ".join(map(str, values or ()))
