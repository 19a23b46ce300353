import pickle
import re
import shutil
import subprocess

import pytest
from pytest import approx

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis
from tests.analysis.mixed.designs import experiment, latin_square, rated

FULL = "y ~ a + x + (1 + x | participant)"


def fit(formula, context=None, **settings):
    return run_analysis("mixed", experiment(), {"formula": formula, **settings}, context=context)


def test_type_three_tests_do_not_depend_on_the_coding():
    formula = "y ~ three * a + (1 | participant)"
    codings = [{}, {"contrasts": "sum"}, {"reference": {"three": "mid"}}]
    first, *others = (fit(formula, lrt=True, **coding).tables for coding in codings)
    for other in others:
        for name in ("anova", "lrt"):
            assert list(other[name]["statistic"]) == approx(list(first[name]["statistic"]), rel=1e-4)


def test_a_term_and_a_comparison_give_the_same_ratio_by_maximum_likelihood():
    result = fit(FULL, lrt=True, compare="y ~ x + (1 + x | participant)")
    by_hand = [
        fit(formula, reml=False).summary["loglik"] for formula in result.tables["comparison"]["formula"]
    ]
    assert result.tables["comparison"]["statistic"][1] == approx(2 * (by_hand[1] - by_hand[0]))
    assert result.tables["lrt"]["statistic"][0] == approx(2 * (by_hand[1] - by_hand[0]))
    assert "refitted by maximum likelihood" in result.warnings[0]
    assert "likelihood-ratio tests" in result.paragraph


def test_random_effects_are_compared_by_reml_with_a_word_on_the_boundary():
    result = fit(FULL, compare="y ~ a + x + (1 | participant)")
    assert result.tables["comparison"]["reml"].all() and result.tables["comparison"]["df"][1] == 2
    assert "boundary" in result.warnings[0]


@pytest.mark.parametrize(
    ("other", "settings", "words"),
    [
        ("y ~ a + z + (1 | participant)", {}, "neither is a special case"),
        ("y ~ a + x + (1 | item)", {}, "neither is a special case"),
        ("y ~ a + x + gappy + (1 + x | participant)", {}, "different rows"),
        ("rt ~ a + (1 | participant)", {}, "responses differ"),
        ("y ~ x + a + (x | participant)", {}, "the same model"),
        ("y ~ x + (1 + x | participant)", {"reml": True}, "REML fits with different fixed effects"),
    ],
)
def test_an_invalid_comparison_is_refused(other, settings, words):
    with pytest.raises(FlorpError, match=words):
        fit(FULL, compare=other, **settings)


@pytest.mark.parametrize(
    ("response", "family"), [("y", "gaussian"), ("count", "poisson"), ("rating", "ordinal")]
)
def test_the_bootstrap_spreads_as_the_standard_errors_say(response, family):
    result = fit(f"{response} ~ x + (1 | participant)", family=family, bootstrap=60)
    wald = result.tables["fixed"].set_index("term").loc["x"]
    resampled = result.tables["bootstrap"].set_index("term")
    assert resampled.loc["x", "se"] == approx(wald["se"], rel=0.25)
    assert resampled.loc["x", "ci_low"] < wald["estimate"] < resampled.loc["x", "ci_high"]
    assert (resampled["resamples"] == 60).all()


def test_the_bootstrap_depends_on_its_seed_and_not_on_its_workers():
    def elsewhere(function, jobs):
        return [function(pickle.loads(pickle.dumps(job))) for job in reversed(list(jobs))][::-1]

    settings = {"formula": "y ~ x + (1 | item)", "compare": "y ~ x", "bootstrap": 9}
    here, there = fit(**settings), fit(context=Context(map=elsewhere), **settings)
    assert here.tables["bootstrap"].equals(there.tables["bootstrap"])
    assert not here.tables["bootstrap"].equals(fit(seed=2, **settings).tables["bootstrap"])
    assert here.tables["comparison"]["p_bootstrap"][1] == 0.1


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("rating", "ordinal")])
def test_figures_are_drawn_with_the_models_names(response, family):
    figures = fit(f"{response} ~ three * a + (1 | item)", family=family).figures
    words = {"effects": "threemid:ashort", "means": "high", "residuals": "residual", "modes": "by item"}
    assert list(figures) == list(words)
    for name, word in words.items():
        assert word in figures[name].render().decode()


def test_names_stay_text_in_the_tables_for_a_paper():
    table = experiment().assign(a=experiment()["a"].replace("short", "x_50% | $y"))
    files = run_analysis("mixed", table, {"formula": "y ~ a + (1 | item)"}).attachments
    assert r"ax\_50\% $|$ \$y &" in files["table.tex"]
    assert r"| ax\_50% \| $y |" in files["table.md"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_gives_the_same_fit(tmp_path):
    export = latin_square(16, 8)
    export.loc[:9, "excluded"], export.loc[10:19, "kind"], export.loc[20:29, "status"] = (
        "1",
        "filler",
        "started",
    )
    odd = experiment().assign(**{"odd name": experiment()["a"].map({"long": 'é"\\', "short": "`)"})})
    jobs = [
        (export, {"factors": ["length", "voice"]}, {}),
        (rated(export), {"formula": "response ~ length + (1 | item)", "family": "ordinal"}, {}),
        (odd, {"formula": "yes ~ `odd name` + gappy + (1 | item)", "family": "binomial"}, {"age": ["adult"]}),
    ]
    # Means come from emmeans, which takes seconds to load.
    lines, logliks = ["requireNamespace <- function(...) FALSE"], []
    for number, (table, settings, where) in enumerate(jobs):
        table.to_csv(path := tmp_path / f"{number}.csv", index=False)
        result = run_analysis("mixed", path, settings, selection=Selection(where))
        lines.append(result.attachments["model.R"])
        logliks.append(result.summary["loglik"])
    (tmp_path / "all.R").write_text("\n".join(lines), encoding="utf-8")
    run = subprocess.run(["Rscript", "all.R"], cwd=tmp_path, capture_output=True, text=True)
    if "there is no package called" in run.stderr:
        pytest.skip("R lacks lmerTest or ordinal")
    assert run.returncode == 0, run.stderr
    assert [float(value) for value in re.findall(r"'log Lik.' (\S+)", run.stdout)] == approx(
        logliks, abs=0.002
    )


def test_the_difference_of_differences_is_the_interaction_and_comes_only_with_it():
    crossed, added = (fit(f"y ~ a {sign} age + x + (1 | item)").tables for sign in "*+")
    assert crossed["contrasts"]["estimate"][6] == approx(crossed["fixed"]["estimate"].iloc[-1])
    assert len(added["contrasts"]) == 6
