from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.operations.media_store import media_of
from experiments.operations.results.second_tables import check_tables, opener_for, study_table
from experiments.operations.studies import drafts
from experiments.operations.studies.publishing import files_of
from experiments.operations.studies.publishing_as_user import require_author
from experiments.operations.study_design import design_of
from experiments.operations.study_lock_and_log import log_change
from experiments.spec.schema.study import PlannedAnalysis

if TYPE_CHECKING:
    from experiments.chain.earlier import Earlier
    from experiments.chain.writing import NextStudy


def as_earlier(study: Study, sources: Collection[str] = ()) -> Earlier:
    from analysis.rows.rows_to_analyse import Selection
    from experiments.chain.earlier import Earlier

    table, selection = study_table(study), Selection(sources=sources)
    return Earlier(table, study.spec, design_of(study), files_of(study), selection, media_of(study.version))


def slug_stem(study: Study, kind: str) -> str:
    return f"{study.slug[:60]}-{kind}"


def draft_similarity(user: Any, study: Study) -> tuple[Draft, NextStudy]:
    from experiments.chain.similarity import similarity_study

    require_author(user)
    made = similarity_study(as_earlier(study), drafts.free_slug(slug_stem(study, "similarity")))
    return _begin(user, study, made, "similarity")


def draft_spatial(user: Any, study: Study, similarity: str, known: str) -> tuple[Draft, NextStudy]:
    """`similarity` and `known` name a study or an upload, as an analysis's second table does."""
    from experiments.chain.spatial import spatial_study

    require_author(user)
    ratings = _ratings(user, similarity), _ratings(user, known)
    made = spatial_study(as_earlier(study), *ratings, drafts.free_slug(slug_stem(study, "spatial")))
    return _begin(user, study, made, "spatial")


def draft_hardest(user: Any, study: Study, chosen: Mapping[str, Any]) -> tuple[Draft, NextStudy]:
    from experiments.chain.hardest import HardestSettings, hardest_study

    require_author(user)
    slug = drafts.free_slug(slug_stem(study, "hardest"))
    made = hardest_study(as_earlier(study), slug, HardestSettings.model_validate(chosen))
    return _begin(user, study, made, "hardest-items")


def _ratings(user: Any, named: str) -> Earlier | None:
    from experiments.chain.earlier import Earlier

    if not named:
        return None
    planned = PlannedAnalysis.model_validate({"analysis": "informativity", "similarity": named})
    check_tables(user, planned)
    return Earlier(opener_for(planned)("similarity", named))


def _begin(user: Any, study: Study, made: NextStudy, kind: str) -> tuple[Draft, NextStudy]:
    draft = drafts.begin(user, made.design.files, made.design.media)
    log_change(study, f"Made a {kind} study from the answers.", user.get_username())
    return draft, made
