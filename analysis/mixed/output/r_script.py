"""An R script that fits the same model to the same rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from analysis.base import Context
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.defaults.resolving import ResolvedModel
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.inference.likelihood_ratio import Comparison
from analysis.mixed.inference.stated import Hypothesis
from analysis.mixed.inference.wald import Wald
from analysis.mixed.output.r_hypotheses import emmeans_options, hypothesis_lines
from analysis.mixed.output.r_table import export_hint, factor_column, formula_in_r, table_lines, vector


def r_script(
    wald: Wald,
    resolved: ResolvedModel,
    context: Context,
    by: list[str],
    settings: MixedSettings,
    hypotheses: Sequence[Hypothesis],
    comparison: Comparison | None,
) -> str:
    fit = wald.fit
    others = [comparison.smaller, comparison.larger] if comparison else []
    models = [each.model for each in (fit, *others)]
    package = {"gaussian": "lmerTest", "ordinal": "ordinal"}.get(fit.model.family, "lme4")
    lines = [
        "# Fits the model that Florp fitted. Run it with: Rscript model.R [TABLE]",
        *export_hint(resolved, context),
        f"library({package})",
        "",
        *table_lines(models, resolved, context),
        "",
        f"# Florp's log-likelihood is {fit.loglik:.4f}. R may stop a little short of it.",
        f"model <- {_call(fit)}",
        "print(summary(model))",
        f"print(logLik(model{', REML = TRUE' if fit.reml else ''}), digits = 10)",
        *_tests(wald, by, None if settings.replaces_pairs else settings.adjust),
    ]
    if hypotheses:
        lines += hypothesis_lines(fit.model, hypotheses, settings.adjust, settings.equivalence_scale)
    if others:
        lines += ["", f"smaller <- {_call(others[0])}", f"larger <- {_call(others[1])}"]
        reml = ", REML = TRUE" if others[0].reml else ""
        lines += [
            f"ratio <- as.numeric(2 * (logLik(larger{reml}) - logLik(smaller{reml})))",
            f"df <- {others[1].parameter_count - others[0].parameter_count}",
            "print(c(chisq = ratio, df = df, p = pchisq(ratio, df, lower.tail = FALSE)))",
        ]
    return "\n".join(lines) + "\n"


def _call(fit: Fit) -> str:
    model, link = fit.model, fit.model.response.link
    formula = formula_in_r(model)
    if model.family == "gaussian":
        function, options = ("lmer", f", REML = {str(fit.reml).upper()}") if model.effects else ("lm", "")
    elif model.family == "ordinal":
        function, options = "clmm" if model.effects else "clm", f', link = "{link}"'
    else:
        function, options = "glmer" if model.effects else "glm", f', family = {model.family}("{link}")'
    return f"{function}(\n  {formula},\n  data = d{options}\n)"


def _tests(wald: Wald, by: list[str], adjust: str | None) -> Iterator[str]:
    model = wald.fit.model
    gaussian = model.family == "gaussian"
    if gaussian and model.effects and model.formula.fixed.terms:
        yield "# Florp's F tests can differ from these. It holds a number in an interaction at its mean,"
        yield "# never tests an intercept, and allows for correlated slopes in a test of several levels."
        yield 'print(anova(model, type = "III"))'
    if not gaussian and wald.is_t:
        yield "# R prints z tests, as Florp does with --test z. Florp's t tests allow for the sample's size."
    if by:
        factors = [factor_column(model, name) for name in by[::-1]]
        yield 'if (requireNamespace("emmeans", quietly = TRUE)) try({'
        yield f"  means <- emmeans::emmeans(model, {vector(factors)}{emmeans_options(model)})"
        yield "  print(means)"
        if adjust:
            yield f'  print(pairs(means, adjust = "{adjust}"))'
        yield "})"
