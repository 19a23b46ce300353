"""Faults and warnings keep their code and values wherever they go."""

import json
import pickle

import numpy as np
import pytest

from analysis.errors import FlorpError, about_table, faulty_rows
from analysis.messages import Message, as_message, joined, setting
from experiments.operations.display.setting_labels import in_form_words


def test_each_reader_names_settings_keys_and_analyses_in_its_own_way():
    message = Message(
        "{count:,} rows. Give {--level:nominal}, {--where:type={kind}} or {other}, "
        "set {key max_participants}, or see {analysis mixed}.",
        code="example",
        count=np.int64(1200),
        kind="frame",
        other=setting("min_trials", "NUMBER"),
    )
    assert message == (
        "1,200 rows. Give --level nominal, --where type=frame or --min-trials NUMBER, "
        "set `max_participants`, or see `florp analyze mixed`."
    )
    assert in_form_words(message) == (
        "1,200 rows. Give “Level: nominal”, “Only rows with: type=frame” or “Fewest trials”, set "
        "“Most participants in all”, or see “Mixed model”."
    )


def test_a_users_text_is_never_taken_for_a_template_or_a_flag():
    cell = "{--level} --level `lists` {0}"
    assert in_form_words(Message("It holds '{cell}'.", code="example", cell=cell)) == f"It holds '{cell}'."
    assert in_form_words(cell) == cell


def test_a_message_survives_json_and_pickling():
    inner = FlorpError("Give {--value:{column}}.", code="no_value", column="rating")
    message = joined([inner.message.within("{file}: {message}", file="a.csv"), "Plain {words}."])
    for copy in (
        Message.from_dict(json.loads(json.dumps(message.to_dict()))),
        pickle.loads(pickle.dumps(message)),
    ):
        assert (copy.code, copy.severity) == ("no_value", "fault")
        assert in_form_words(copy) == "a.csv: Give “Value: rating”. Plain {words}."
    assert pickle.loads(pickle.dumps(inner)).message.values == {"column": "rating"}


def test_a_place_is_added_without_losing_the_code():
    notes = []
    with pytest.raises(FlorpError) as raised, about_table("gold", notes):
        raise faulty_rows(
            [Message("row {row}: empty.", code="empty_row", row=row) for row in range(12)], "Mend it."
        )
    assert raised.value.message.code == "empty_row"
    assert str(raised.value).startswith("In the table for 'gold': row 0: empty.\n")
    assert str(raised.value).endswith("row 9: empty.\n… and 2 more rows. Mend it.")
    assert as_message(ValueError("From a library.")).code == "other"


def test_a_clause_keeps_its_code_and_loses_its_full_stop():
    message = Message("It is {what}.", code="odd", what="odd").within("In row 2: {message}")
    assert (message.as_clause(), message.as_clause().code) == ("In row 2: It is odd", "odd")
