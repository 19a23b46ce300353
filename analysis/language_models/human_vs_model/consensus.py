"""Agreement with people's answers, for tasks with no right answer. People and models are scored alike."""

from collections import Counter, defaultdict

import pandas as pd


def agreement_with_people(responses: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """Compare each person with the commonest answer of the others. A model takes each person's place in
    turn, so a model that answers as people do has the same expected score, however few people there are.

    `rows` has each row's `stimulus`, and its `person` unless it is a model's.
    """
    given = rows.assign(response=responses).dropna(subset="response")
    is_person, votes = given["person"].notna(), defaultdict[str, Counter[str]](Counter)
    for (stimulus, response), count in given[is_person].value_counts(["stimulus", "response"]).items():
        votes[stimulus][response] = count
    credit = defaultdict[tuple[str, str, bool], float](float)
    for stimulus, own in votes.items():
        for left_out, count in own.items():
            others = own - Counter([left_out]) or own
            most = max(others.values())
            commonest = [response for response, times in others.items() if times == most]
            credit[stimulus, left_out, True] = (left_out in commonest) / len(commonest)
            for response in commonest:
                credit[stimulus, response, False] += count / own.total() / len(commonest)
    keys = zip(given["stimulus"], given["response"], is_person, strict=True)
    values = pd.Series([credit[key] for key in keys], given.index, dtype=float).round(12)
    others_asked = is_person.groupby(given["stimulus"]).transform("sum") - is_person
    return values.where(others_asked > 0).reindex(rows.index)
