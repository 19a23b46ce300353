"""The table of distinct answers that people edit in a spreadsheet."""

from __future__ import annotations

from collections.abc import Mapping

from analysis.coding.codes import NAMES, Confirmed
from analysis.coding.suggesting import Suggestion
from analysis.coding.tally import Tally
from analysis.lazy_imports import pd

SUGGESTED, UNCODED = "suggested", "uncoded"
SUGGESTED_NAMES = ("suggested_corrected", "suggested_lemma", "suggested_nonword", "suggested_nonverb")
HEADER = (
    *("response", "count", *NAMES, "state", "reason", "example"),
    *(*SUGGESTED_NAMES, "coded_by", "coded_at", "revision"),
)


def sheet_of(
    tally: Tally, suggestions: Mapping[str, Suggestion | None], confirmed: Mapping[str, Confirmed]
) -> pd.DataFrame:
    """The four columns hold the confirmed coding, or else the suggestion, and `state` says which."""
    rows, empty = [], (None,) * len(NAMES)
    for answer, count in tally.counts.items():
        suggestion, coding = suggestions[answer], confirmed.get(answer)
        suggested = suggestion.code.cells() if suggestion else empty
        state = coding.state if coding else SUGGESTED if suggestion else UNCODED
        provenance = (coding.by or None, coding.at or None, coding.revision) if coding else (None, None, 0)
        example = tally.commonest_blanks(answer, 1)[0].sentence or None
        cells = coding.code.cells() if coding else suggested
        rows.append(
            (answer, count, *cells, state, suggestion and suggestion.reason, example, *suggested, *provenance)
        )
    return pd.DataFrame(rows, columns=list(HEADER), dtype=object).astype({"count": int})
