"""Naming a model's terms and effects in running text, without formula notation."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from analysis.mixed.defaults.simplify import Attempt, random_effects_of
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import BINDING, Call, Name, Node, Text, is_comparison, names_in, walk
from analysis.mixed.formula.terms import RandomTerm, Term
from analysis.prose import listed, spoken

MODELS = {
    ("gaussian", "identity"): "linear",
    ("lognormal", "identity"): "lognormal",
    ("binomial", "logit"): "logistic",
    ("binomial", "probit"): "probit",
    ("poisson", "log"): "Poisson",
    ("ordinal", "logit"): "cumulative logit",
    ("ordinal", "probit"): "cumulative probit",
}
FUNCTIONS = {"abs": "absolute", "scale": "scaled", "sqrt": "square-root"}
SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "&": "and", "|": "or", "%in%": "among"}
SILENT = ("I", "factor", "as.factor", "ordered", "as.ordered", "contrast", "relevel", "as.numeric")


def model_name(family: str, link: str | None, is_mixed: bool = True) -> str:
    """Name the model. If `link` is None, use the family's first link, which is its default."""
    kind = next((name for key, name in MODELS.items() if key[0] == family and link in (None, key[1])), family)
    return f"{kind} mixed model" if is_mixed else f"{kind} model"


def variable_name(node: Node) -> str:
    match node:
        case Name(name):
            return spoken(name)
        case Text(text):
            return f"“{text}”"
        case Call("c", members):
            return ", ".join(map(variable_name, members))
        case Call("contrast", (factor, column)):
            return f"contrast {column} of {variable_name(factor)}"
        case Call("I", _) if len(names := names_in(node)) == 1 and _has_contrast(node):
            return spoken(names[0])
        case Call("-", (inner,)):
            return f"−{variable_name(inner)}"
        case Call(head, (inner, *_)) if head in SILENT:
            return variable_name(inner)
        case Call("(", (inner,)):
            return f"({variable_name(inner)})"
        case Call("poly", (inner, *_)):
            return f"a polynomial in {variable_name(inner)}"
        case Call("cbind", (successes, _)):
            return f"the proportion of {variable_name(successes)}"
        case Call(head, (left, right)) if head in BINDING:
            sign = head if head == "^" else f" {SIGNS.get(head, head)} "
            return f"{variable_name(left)}{sign}{variable_name(right)}"
        case Call(head, (inner, *_)):
            return f"{FUNCTIONS.get(head, head)} {variable_name(inner)}"
    return str(node)


def _has_contrast(node: Node) -> bool:
    return any(isinstance(inner_node, Call) and inner_node.head == "contrast" for inner_node in walk(node))


def term_name(term: Iterable[Node]) -> str:
    return " × ".join(map(variable_name, term))


def nested_term_name(term: Term, nesting: Sequence[Node]) -> str:
    outer = listed(list(map(variable_name, nesting)))
    if inner := [node for node in term if node not in nesting]:
        return f"{term_name(inner)} nested within {outer}" if nesting else term_name(inner)
    return f"the combinations of {outer}"


def terms_named(terms: Sequence[Term]) -> str:
    variables = list(dict.fromkeys(node for term in terms for node in term))
    if len(variables) > 1 and len({frozenset(term) for term in terms}) == 2 ** len(variables) - 1:
        rest = "their interaction" if len(variables) == 2 else "all their interactions"
        return listed([*map(variable_name, variables), rest])
    return listed(list(dict.fromkeys(map(term_name, terms))))


def group_name(columns: Sequence[str]) -> str:
    return " × ".join(map(spoken, columns))


def effects_by_group(terms: Iterable[RandomTerm], factors: Collection[str]) -> dict[str, list[Term]]:
    """Map each group's name to its random effects. The empty term is the intercept."""
    found: dict[str, list[Term]] = {}
    for term in terms:
        group, effects = random_effects_of(term, factors)
        found.setdefault(group_name(group), []).extend(tuple(map(_plain, each)) for each in effects)
    return found


def _plain(node: Node) -> Node:
    is_whole_factor = isinstance(node, Call) and node.head == "contrast" and len(node.args) == 1
    return node.args[0] if isinstance(node, Call) and is_whole_factor else node


def slopes_named(by_group: dict[str, list[Term]]) -> str:
    """Return text such as "of a and b by participant, and of a by item"."""
    groups: dict[str, list[str]] = {}
    for group, effects in by_group.items():
        if slopes := [each for each in effects if each]:
            groups.setdefault(terms_named(slopes), []).append(group)
    return ", and ".join(f"of {slopes} by {listed(names)}" for slopes, names in groups.items())


def random_effects_named(terms: Sequence[RandomTerm], factors: Collection[str]) -> str:
    by_group = effects_by_group(terms, factors)
    pieces = []
    if with_intercept := [group for group, effects in by_group.items() if () in effects]:
        pieces.append(f"random intercepts by {listed(with_intercept)}")
    if slopes := slopes_named(by_group):
        pieces.append(f"random slopes {slopes}")
    return ", and ".join(pieces)


def change_in_words(step: Attempt) -> str:
    if step.change == "slopes":
        removed = effects_by_group(step.removed, step.fit.model.variables.factors)
        return f"removed the slopes with no variance ({slopes_named(removed)})"
    if step.change == "all slopes":
        return "removed the slopes, which could not be estimated, though the tests still allow for them"
    return "removed the correlations" if step.change == "correlations" else "none"


def measure_name(model: Model) -> str:
    """Name the response so that it can follow "higher" or "lower", such as "ratings" or "accuracy"."""
    response = variable_name(model.formula.response)
    if model.family != "binomial" or response == "accuracy":
        return {"ordinal": "ratings"}.get(model.family, "responses") if response == "response" else response
    if is_comparison(model.formula.response):
        return f"odds of {response}"
    if not model.categories:
        return response.removeprefix("the ")
    success = model.categories[1]
    if success in ("1", "TRUE") and response not in ("option", "response"):
        return f"odds of {response}"
    if response == "option":
        return f"odds of choosing option {success}"
    return (
        f"odds of the response “{success}”"
        if response == "response"
        else f"odds of {response} being “{success}”"
    )
