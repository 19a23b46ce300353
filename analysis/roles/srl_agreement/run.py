"""Agreement between annotators on senses and semantic roles."""

from collections.abc import Sequence

import pandas as pd

from analysis.agreement.coefficients import estimate, tally
from analysis.agreement.pairwise import pooled
from analysis.base import Context
from analysis.errors import FlorpError
from analysis.prose import counted
from analysis.results import Result
from analysis.roles.agreement import UNDEFINED, compared_rows, ratings_of, shown
from analysis.roles.charts import grids
from analysis.roles.labels import OF_ARGUMENT, OF_PREDICATE, read_labels
from analysis.roles.predicates import CORE, NONE, ROLE, SENSE
from analysis.roles.settings import RoleAgreementSettings


def _on_labels(about: str, rows: pd.DataFrame) -> dict[str, object]:
    ratings = ratings_of(rows, rows["value"])
    return {
        "about": about,
        "n": rows["unit"].nunique(),
        "agreement": pooled(ratings, "percent"),
        "kappa": pooled(ratings, "cohen"),
        "alpha": estimate(tally(ratings), "alpha", "nominal"),
    }


def _pairs(rows: pd.DataFrame, on: Sequence[str]) -> pd.DataFrame:
    """Pair the values of every two annotators, in both orders."""
    own = rows[["who", *on, "value"]]
    pairs = own.merge(own, on=list(on), suffixes=("", "_2"))
    return pairs[pairs["who"] != pairs["who_2"]]


def run(table: pd.DataFrame, settings: RoleAgreementSettings, context: Context) -> Result:
    labels = read_labels(table)
    if labels.of(SENSE).empty and labels.of(ROLE).empty:
        raise FlorpError("There are no senses or semantic roles here.", code="no_roles")
    senses, roles = (compared_rows(labels.of(each), settings, labels.warnings) for each in (SENSE, ROLE))
    alike = senses.groupby(OF_PREDICATE)["value"].nunique().eq(1)
    selections = {
        "sense": senses,
        "role": roles,
        "core role": roles[
            roles["value"].str.fullmatch(CORE).groupby(roles["unit"]).transform("any").astype(bool)
        ],
        "role under the same sense": roles[roles.set_index(OF_PREDICATE).index.isin(alike.index[alike])],
    }
    measures = pd.DataFrame([_on_labels(about, rows) for about, rows in selections.items()])

    marked = labels.of(ROLE)[~labels.of(ROLE)["value"].isin([NONE, ""])]
    readers = labels.rows.drop_duplicates(["who", *OF_PREDICATE])
    chances = marked.merge(_pairs(readers, OF_PREDICATE)[["who", "who_2", *OF_PREDICATE]])
    theirs = marked[["who", *OF_ARGUMENT, "value"]].rename(columns={"who": "who_2", "value": "value_2"})
    chances = chances.merge(theirs, how="left")
    sense, role = measures.iloc[0], measures.iloc[1]
    summary = {
        "annotators": pd.concat([senses["who"], roles["who"]]).nunique(),
        "predicates": sense["n"],
        "arguments": role["n"],
        "sense": sense["agreement"],
        "role": role["agreement"],
        "role_kappa": role["kappa"],
        "role_alpha": role["alpha"],
        "span_f": chances["value_2"].notna().mean(),
        "labelled_span_f": (chances["value"] == chances["value_2"]).mean(),
    }
    pairs = _pairs(roles, OF_ARGUMENT)
    counts = pd.crosstab(pairs["value"], pairs["value_2"])
    confusion = pairs[pairs["value"] <= pairs["value_2"]].groupby(["value", "value_2"]).size()
    confusion = confusion.rename_axis(["role", "other_role"]).reset_index(name="pairs")
    confusion.loc[confusion["role"] == confusion["other_role"], "pairs"] //= 2
    caption = "Where one annotator gave the row's role, the percentage in which another gave the column's."
    shares = {"": counts.where(counts > 0).div(counts.sum(axis=1), axis=0)}
    paragraph = "Agreement was undefined, because no argument had roles from two annotators."
    if role["n"]:
        on_senses = f"on the sense of {sense['agreement']:.1%} of {counted(sense['n'], 'predicate')}, and "
        paragraph = (
            f"Pairs of annotators agreed {on_senses if sense['n'] else ''}on the role of "
            f"{role['agreement']:.1%} of the {counted(role['n'], 'argument')} that both labelled (κ = "
            f"{shown(role['kappa'])}). Agreement on which spans are arguments was F = "
            f"{shown(summary['span_f'])}."
        )
    if measures.isna().any(axis=None) or pd.isna(summary["span_f"]):
        labels.warnings.append(UNDEFINED)
    figures = {"confusion": grids(caption, shares, across="Another annotator")} if len(counts) else {}
    return Result(
        summary, {"measures": measures, "confusion": confusion}, labels.warnings, figures, paragraph
    )
