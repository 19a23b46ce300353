"""The lines of an R script that test the stated hypotheses with emmeans."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from analysis.mixed.fit.families import Ordinal
from analysis.mixed.fit.model import Model
from analysis.mixed.formula.syntax import names_in
from analysis.mixed.inference.marginal_means import conditions, is_transformed, scores, typical_offset
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.inference.stated_tests import adjustment, chance_on_model_scale, simple_sets
from analysis.mixed.output.r_table import factor_column, text, vector

CELL = """\
# The weights that average a condition over the other factors.
cell <- function(means, levels) {
  inside <- rep(TRUE, nrow(means@grid))
  for (name in names(levels)) inside <- inside & as.character(means@grid[[name]]) == levels[[name]]
  inside / sum(inside)
}"""


def emmeans_options(model: Model) -> str:
    return ', lmer.df = "satterthwaite", lmerTest.limit = Inf' if model.family == "gaussian" else ""


def hypothesis_lines(
    model: Model, hypotheses: Sequence[Hypothesis], adjust: str, bounds_on: str | None
) -> Iterator[str]:
    """Each family's tests are printed, and kept in the list `tests`."""
    factors = [factor_column(model, name) for name in conditions(model)]
    specs = vector(factors) if factors else "~ 1"
    yield from (
        "",
        CELL,
        f"grid <- emmeans::emmeans(model, {specs}{emmeans_options(model)})",
        "tests <- list()",
    )
    for family in dict.fromkeys(each.family for each in hypotheses):
        members = [each for each in hypotheses if each.family == family]
        first, options, on_response = members[0], "", False
        if first.kind == "chance":
            null = chance_on_model_scale(model, first.value)
            on_response = null is None
            options = f", null = {first.value if null is None else null + typical_offset(model):.15g}"
        elif first.kind == "equivalence":
            on_response = bounds_on == "response" and is_transformed(model)
        means, scaled = "response" if on_response else "grid", ""
        if on_response and isinstance(model.response, Ordinal):
            rating = names_in(model.formula.response)[0]
            yield f'response <- emmeans::emmeans(model, {vector([rating, *factors])}, mode = "prob")'
            values = scores(model.response)
            scaled = f"{len(values)} * c({', '.join(f'{each:g}' for each in values)}) * "
        elif on_response:
            yield "response <- emmeans::regrid(grid)"
        found = _contrasts(model, members, means, scaled)
        if first.kind == "equivalence":
            # emmeans takes one bound at a time.
            yield f"bounded <- {found}"
            yield f"bounds <- c({', '.join(f'{each.value:.15g}' for each in members)})"
            one = 'emmeans::test(bounded[i], delta = bounds[i], adjust = "none")'
            yield f"rows <- lapply(seq_along(bounds), function(i) data.frame({one}))"
            yield "tests$equivalence <- do.call(rbind, rows)"
            raw = "tests$equivalence$p.value"
            is_sidak = adjustment(adjust) == "sidak"
            yield f"{raw} <- " + (
                f"1 - (1 - {raw})^length(bounds)" if is_sidak else f'p.adjust({raw}, "{adjust}")'
            )
        else:
            options += f', adjust = "{adjustment(adjust)}"'
            yield f"tests[[{text(family)}]] <- emmeans::test({found}{options})"
    for (factor, within), members in simple_sets(hypotheses).items():
        found = _contrasts(model, members, "grid", "")
        yield f"tests[[{text(f'{factor} for {within}')}]] <- emmeans::test({found}, joint = TRUE)"
    yield "print(tests)"


def _contrasts(model: Model, members: Sequence[Hypothesis], means: str, scaled: str) -> str:
    rows = []
    for each in members:
        pieces = []
        for weight, cell in each.cells:
            levels = ", ".join(f"{text(factor_column(model, k))} = {text(v)}" for k, v in cell.items())
            pieces.append(f"{weight:+.15g} * cell({means}, c({levels}))")
        rows.append(f"  {text(each.name)} = {scaled}({' '.join(pieces)})")
    return f"emmeans::contrast({means}, list(\n" + ",\n".join(rows) + "\n))"
