"""The default prompts. Each begins with its fixed text, so that a local model can reuse its states."""

from analysis.roles.frames import Roleset
from analysis.roles.predicates import predicate_from_cells

TEMPLATES = {
    "one_arg": """\
Label an argument with its PropBank role. The predicate is marked *like this*, and the argument [like this].

Sentence: {sentence}
Roles of {roleset}:
{roles}{properties}
Which role does "{argument}" have? Answer with only its label: {labels}.""",
    "property": """\
Say whether a statement is likely to be true of an event. The event is marked *like this*, and a participant \
[like this].

Sentence: {sentence}
Statement: {statement}
Reply with one word: {values}.""",
    "all_args": """\
Label each argument with its PropBank role. The predicate is marked *like this*, and arguments [like this].

Sentence: {sentence}
Roles of {roleset}:
{roles}
Arguments:
{arguments}{properties}
Reply with this JSON object, with each ... filled in, and nothing else:
{form}""",
    "predicate": """\
Sentence: {sentence}
Which words of the sentence are predicates: verbs, and nouns or adjectives that name an event or a state? \
Reply with those words, separated by commas, and nothing else.""",
    "sense": """\
Sentence: {sentence}
Senses:
{senses}
Which sense does "{predicate}" have here? Reply with one id, and nothing else.""",
    "spans": """\
Sentence: {sentence}
Which phrases are the core arguments of "{predicate}"? Copy each from the sentence onto a line of its own, \
and write nothing else.""",
    "properties": """\
Sentence: {sentence}
Statements about "{argument}":
{statements}
Reply with this JSON object, with each ... filled in as {values}, and nothing else:
{form}""",
    "role": """\
Sentence: {sentence}
Roles of {roleset}:
{roles}{properties}
Which role does "{argument}" have? Answer with only its label: {labels}.""",
}

_GATE = {
    "tokens": "The gate was opened by a child .",
    "predicate": "opened",
    "argument": "The gate",
    "role": "ARG1",
    "ratings": "instigation=1; volition=n/a; awareness=n/a; sentient=1; existed_before=5; change_of_state=5",
}
_DOG = {
    "tokens": "A dog chased the van .",
    "predicate": "chased",
    "argument": "A dog",
    "role": "ARG0",
    "ratings": "instigation=5; volition=5; awareness=5; sentient=5; existed_before=5; change_of_state=2",
}
EXAMPLES = (
    (
        predicate_from_cells(_GATE),
        Roleset("open.01", "make open", {"ARG0": "opener", "ARG1": "thing opened"}),
    ),
    (
        predicate_from_cells(_DOG),
        Roleset("chase.01", "run after", {"ARG0": "chaser", "ARG1": "thing chased"}),
    ),
)
"""Made-up examples. Together they show both roles, and both values of EXAMPLE_PROPERTY."""
EXAMPLE_PROPERTY = "sentient"
