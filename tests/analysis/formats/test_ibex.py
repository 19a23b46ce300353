import io
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.errors import FlorpError
from analysis.formats.ibex.answers import task_rows
from analysis.formats.ibex.results import is_ibex, parse_ibex
from analysis.rows.rows_to_analyse import Selection
from analysis.runner import run_analysis
from florp.cli.main import main
from tests.analysis.formats.ibex_files import (
    EVENT,
    FIELD,
    HASH,
    HEADER,
    QUESTION,
    RECEIVED,
    SENTENCE,
    WORD,
    cells,
    changed,
    columns,
    convert,
    inline,
    row,
    text,
    trial,
)
from tests.paths import SHARED, needs_shared

RATINGS = [
    *columns(SENTENCE, QUESTION),
    row("AcceptabilityJudgment", 4, "Zoë left%2C I think."),
    row("AcceptabilityJudgment", 4, "NULL", 6, "NULL", 2100),
    row("AcceptabilityJudgment", 9, "Who did the café's owner meet?"),
    row("AcceptabilityJudgment", 9, "NULL", 2, "NULL", 3400),
]
RATED = [("4", "Zoë left, I think.", "6", "2100"), ("9", "Who did the café's owner meet?", "2", "3400")]
FIRST_ROW = len(HEADER) + len(RATINGS) - 3
PENN = columns([*EVENT, "Comments"])


def rated(table):
    return cells(table, "item", "sentence", "response", "rt_ms")


@needs_shared
@pytest.mark.parametrize(
    ("name", "kind", "size"),
    [("acceptability", "frame", 9792), ("triad", "triad", 12789), ("similarity", "similarity", 3782)],
)
def test_whites_files_give_his_tidy_tables(name, kind, size, capsys):
    folder = SHARED / "data" / "white2015"
    with pytest.raises(SystemExit, match="0"):
        main(["convert", str(folder / "raw" / f"{name}.ibex")])
    output, warnings = capsys.readouterr()
    table = pd.read_csv(io.StringIO(output), dtype="str")
    tidy = pd.read_csv(folder / f"{name}_judgments.csv", dtype="str")
    table = table[(table["type"] == kind) & (table["controller"] != "Form")]
    assert len(table) == size
    assert all("sent several submissions" in warning for warning in warnings.splitlines())
    assert cells(table, "item", "response", "rt_ms") == cells(tidy, "item", "response", "rt_ms")
    assert list(pd.factorize(table["participation"])[0]) == list(pd.factorize(tidy["submission"])[0])


class TestControllers:
    def test_a_sentence_and_its_rating_are_one_row(self):
        table, warnings = convert(RATINGS)
        assert (rated(table), warnings) == (RATED, [])
        assert list(table.index) == [FIRST_ROW + 1, FIRST_ROW + 3]
        assert cells(table, "participant", "participation", "trial", "type", "design_number")[1] == (
            *(HASH, f"{RECEIVED}-{HASH}"),
            *("2", "target", "3"),
        )

    def test_a_question_that_timed_out_has_no_response(self):
        table, _ = convert(
            columns(QUESTION),
            row("Question", 1, "Did it rain?", "Yes", 1, 900),
            row("Question", 2, "Did it snow?", "NULL", 0, 5000),
        )
        assert cells(table, "prompt", "response", "correct", "rt_ms") == [
            ("Did it rain?", "Yes", "1", "900"),
            ("Did it snow?", "", "0", "5000"),
        ]

    def test_a_flashed_sentence_joins_its_question_and_no_other(self):
        table, _ = convert(
            columns(SENTENCE, QUESTION),
            row("FlashSentence", 1, "Owls hunt."),
            row("Question", 1, "Who hunts?", "Owls", 1, 800, element=1),
            columns(QUESTION),
            row("Question", 2, "Tired?", "No", "NULL", 700),
        )
        assert cells(table, "sentence", "response") == [("Owls hunt.", "Owls"), ("", "No")]

    def test_self_paced_reading_has_a_row_for_each_word(self):
        table, warnings = convert(
            columns(WORD),
            row("DashedSentence", 1, 1, "Owls", 310, "False", "Owls hunt."),
            row("DashedSentence", 1, 2, "hunt.", 420, "True", "Owls hunt."),
            columns(QUESTION),
            row("Question", 1, "Do they?", "Yes", 1, 800, element=1),
        )
        assert not warnings
        assert cells(table, "trial", "word_number", "word", "response", "rt_ms", "sentence") == [
            ("1", "1", "Owls", "", "310", "Owls hunt."),
            ("1", "2", "hunt.", "", "420", "Owls hunt."),
            ("1", "", "", "Yes", "800", "Owls hunt."),
        ]

    def test_a_forms_time_goes_to_its_fields(self):
        table, warnings = convert(
            columns(FIELD),
            row("Form", 0, "_REACTION_TIME_", 50),
            row("Form", 1, "age", "031"),
            row("Form", 1, "town", "Hull, Quebec"),
            row("Form", 1, "note", '"100%25" sure%0A#1'),
            row("Form", 1, "_REACTION_TIME_", 7000),
        )
        assert not warnings
        assert cells(table, "field", "response", "rt_ms") == [
            ("age", "031", "7000"),
            ("town", "Hull, Quebec", "7000"),
            ("note", '"100%25" sure\n#1', "7000"),
        ]

    def test_two_participations_at_one_address_are_told_apart(self):
        answer = ("Question", 1, "NULL", "a", "NULL", 5)
        table, _ = convert(columns(QUESTION), row(*answer), HEADER, row(*answer, received=RECEIVED + 60))
        assert (table["participant"].nunique(), table["participation"].nunique()) == (2, 2)
        assert list(table["trial"]) == ["1", "1"]

    def test_a_group_can_start_in_the_middle_of_an_item(self):
        table, _ = convert(
            columns(FIELD, SENTENCE),
            row("Form", 0, "age", 30),
            RATINGS[-4],
            columns(QUESTION, SENTENCE),
            RATINGS[-3:-1],
            columns(QUESTION),
            RATINGS[-1],
        )
        assert rated(table)[1:] == RATED

    def test_items_inserted_at_run_time_are_trials_of_their_own(self):
        shown, asked = (
            row("FlashSentence", "DYNAMIC", "Owls hunt."),
            row("Question", "DYNAMIC", "Q", "a", 1, 5),
        )
        table, _ = convert(columns(SENTENCE), shown, columns(QUESTION), asked, asked)
        assert cells(table, "trial", "sentence") == [("1", "Owls hunt."), ("2", "")]

    def test_a_comment_before_each_row(self):
        comments = [inline(SENTENCE), inline(QUESTION)] * 2
        assert rated(convert(*zip(comments, RATINGS[-4:], strict=True))[0]) == RATED

    def test_without_comments_only_the_standard_controllers_are_read(self):
        assert rated(parse_ibex(text(RATINGS[-4:]).encode(), "results")[0]) == RATED
        with pytest.raises(FlorpError, match="line 5: no comment names the columns of this Slider row"):
            parse_ibex(text(RATINGS[-4:], row("Slider", 3, 50)).encode(), "results")


class TestALabsOwnControllers:
    @pytest.mark.parametrize(
        "answer",
        [
            "Answer",
            "Chosen answer",
            "Rating",
            "sliderValue",
            "Slider position",
            "KeyCode",
            "Typed completion",
        ],
    )
    @pytest.mark.parametrize(
        "time", ["Time taken to answer", "RT (ms)", "Response time", "reaction_time", "Elapsed", "Time in ms"]
    )
    def test_the_answer_and_its_time_are_found_by_name(self, answer, time):
        names = ["Picture", time, "Correct answer", "Answer position", answer]
        table, warnings = convert(columns(names), row("Ours", 1, "owl.png", 650, "left", 2, "41"))
        assert not warnings
        assert cells(table, "response", "rt_ms", "Picture", "Correct answer") == [
            ("41", "650", "owl.png", "left")
        ]

    def test_seconds_do_not_pass_for_milliseconds(self):
        table, _ = convert(columns(["Answer(s)", "RT (s)"]), row("Ours", 1, "yes", 1.5))
        assert cells(table, "response", "rt_ms", "RT (s)") == [("yes", "", "1.5")]

    def test_a_stimulus_row_joins_the_answer_after_it(self):
        table, _ = convert(
            columns(["Audio file"], QUESTION),
            row("Listen", 1, "hoot.wav"),
            row("Listen", 1, "NULL", 5, "NULL", 900),
        )
        assert cells(table, "Audio file", "response") == [("hoot.wav", "5")]

    def test_the_only_column_beside_a_time_is_the_answer(self):
        table, warnings = convert(
            columns(["Sentence", "Antwort", "RT"]), row("Ours", 1, "Es regnet.", "ja", 9)
        )
        assert cells(table, "response", "rt_ms") == [("ja", "9")]
        assert "'Antwort' is `response`" in warnings[0]

    @pytest.mark.parametrize("last", ["RT", "end"])
    def test_columns_that_may_be_answers_are_kept_with_a_warning(self, last):
        table, warnings = convert(columns(["value_0", "value_1", last]), row("Array", 1, 64, 12, 900))
        assert cells(table, "response", "value_0", "value_1") == [("", "64", "12")]
        assert "none of the columns of Array" in warnings[0]

    def test_a_maze_that_was_failed_has_no_further_times(self):
        names = ["Word number", "Word", "Alternative", "Word on (0=left, 1=right)", "Correct"]
        table, warnings = convert(
            columns([*names, "Reading time to first answer"]),
            row("Maze", 1, 0, "Owls", "x-x-x", 0, "yes", 700),
            row("Maze", 1, 1, "hunt", "of", 1, "no", "None"),
        )
        assert not warnings
        assert cells(table, "word", "correct", "rt_ms", "Alternative") == [
            ("Owls", "1", "700", "x-x-x"),
            ("hunt", "0", "", "of"),
        ]

    def test_bare_commas_do_not_turn_a_sentence_into_an_answer(self):
        table, _ = convert(
            columns(SENTENCE, QUESTION),
            row("Ours", 1, "Owls, bats, moths, and cats hunt."),
            row("Ours", 1, "NULL", 7, "NULL", 900),
        )
        assert rated(table) == [("1", "Owls, bats, moths, and cats hunt.", "7", "900")]


class TestPCIbex:
    def test_events_become_answers_with_the_authors_columns(self):
        table, warnings = convert(
            PENN,
            trial(0, kind="welcome"),
            columns([*EVENT, "item", "condition", "Comments"]),
            trial(
                5,
                ("Text", "sentence", "Print", "NA", 400),
                ("Scale", "rating", "Choice", 6, 2500),
                logged=["12", "a%2Cb"],
            ),
        )
        assert cells(table, "item", "controller", "field", "response", "rt_ms", "since_event_ms") == [
            ("5", "Scale", "rating", "6", "2500", "2100")
        ]
        assert cells(table, "logged_item", "condition") == [("12", "a,b")]
        assert len(warnings) == 1 and "'logged_item'" in warnings[0]

    def test_the_farm_names_only_the_columns_that_changed(self):
        key = ("Key", "k", "PressedKey", "F", 500)
        table, warnings = convert(
            PENN,
            trial(0),
            changed(13, "id", "verb", "Comments"),
            trial(1, key, logged=["p1", "think"]),
            changed(14, "noun"),
            trial(2, key, logged=["p1", "owl"]),
            changed(14, "Comments"),
            trial(3, key, logged=["p1"]),
        )
        assert not warnings
        assert cells(table, "id", "verb", "noun") == [("p1", "think", ""), ("p1", "", "owl"), ("p1", "", "")]

    def test_an_event_can_be_written_before_its_trials_start(self):
        start, shown, key, end = trial(
            1, ("Text", "s", "Print", "NA", 0), ("Key", "k", "PressedKey", "J", 640)
        )
        table, _ = convert(PENN, shown, start, key, end)
        assert cells(table, "trial", "response", "rt_ms") == [("1", "J", "640")]

    def test_only_the_final_answer_of_an_element_counts(self):
        table, warnings = convert(
            PENN,
            trial(
                1,
                ("Scale", "rating", "Choice", 2, 100),
                ("Scale", "rating", "Choice", 5, 300),
                ("TextInput", "why", "Final", "odd, really", 900),
                ("TextInput", "why", "First", "o", 500),
            ),
        )
        assert cells(table, "field", "response") == [("rating", "5"), ("why", "odd, really")]
        assert len(warnings) == 1 and "an answer was changed" in warnings[0]

    def test_a_key_that_was_never_pressed(self):
        table, _ = convert(PENN, trial(1, ("Key", "k", "Key", "NA", "Never")))
        assert cells(table, "response", "rt_ms") == [("", "")]

    def test_a_button_is_an_answer_unless_there_is_another(self):
        no, yes = ("Button", "no", "Click", "NA", "Never"), ("Button", "yes", "Click", "Click", 800)
        table, _ = convert(
            PENN,
            trial(1, no, yes),
            trial(2, ("Key", "go", "PressedKey", " ", 300), no, yes),
            trial(3, ("Scale", "rating", "Choice", 4, 300), no, yes),
        )
        assert cells(table, "item", "response", "button") == [
            *(("1", "yes", ""), ("2", " ", "")),
            *(("2", "yes", ""), ("3", "4", "yes")),
        ]

    def test_a_variable_beside_an_answer_is_a_column(self):
        events = ("Selector", "pick", "Selection", "left", 700), ("Var", "hit", "Final", "true", 900)
        assert cells(convert(PENN, trial(1, *events))[0], "response", "hit") == [("left", "true")]

    def test_ibex_controllers_inside_a_trial(self):
        start, word, sentence, rating, end = trial(
            1,
            ("Controller-DashedSentence", "d", 1, "Hoot.", 900, 350, "false", "Hoot."),
            ("Controller-AcceptabilityJudgment", "a", "Owls hoot.", "NULL", 2000),
            ("Controller-AcceptabilityJudgment", "a", "Good?", 7, 2000, "NULL", 1100),
        )
        table, warnings = convert(
            *(PENN, start, changed(13, *WORD[2:], "Comments"), word, changed(13, "Comments"), sentence),
            *(changed(13, *QUESTION[2:], "Comments"), rating, changed(13, "Comments"), end),
        )
        assert not warnings
        assert cells(table, "controller", "sentence", "word", "response", "rt_ms") == [
            ("DashedSentence", "Hoot.", "Hoot.", "", "350"),
            ("AcceptabilityJudgment", "Owls hoot.", "", "7", "1100"),
        ]

    def test_an_answer_logged_only_as_a_column_is_kept(self):
        table, warnings = convert(columns([*EVENT, "typed", "Comments"]), trial(1, logged=["florp"]))
        assert cells(table, "response", "typed") == [("", "florp")]
        assert "logs columns but no answer" in warnings[0]

    def test_a_file_with_nothing_logged_says_what_to_do(self):
        with pytest.raises(FlorpError, match=r"holds no answers.*\.log\(\)"):
            convert(PENN, trial(1))

    def test_a_last_trial_without_its_end_is_a_cut(self):
        lines = [*PENN, *trial(1, ("Key", "k", "PressedKey", "J", 640))[:-1]]
        assert f"line {len(HEADER) + len(lines)}: this trial never ends" in convert(lines)[1][0]


class TestAnalysing:
    def test_a_form_field_does_not_hide_someone_who_always_answers_alike(self):
        ratings = [row("Question", item, "NULL", 4, "NULL", 900) for item in range(1, 6)]
        table, _ = convert(columns(FIELD), row("Form", 0, "age", 30), columns(QUESTION), ratings)
        result = run_analysis("validation", table, {"rules": [{"rule": "same_answer"}]})
        assert result.summary["excluded"] == 1
        assert result.warnings == ["Left out 1 form field. For those, give --where controller=Form."]

    def test_forms_are_the_task_where_they_are_most_of_the_file(self):
        gaps = [row("FormDE", item, f"gap{item}", "florp") for item in (1, 2)]
        table, _ = convert(columns(FIELD), gaps, columns(QUESTION), row("Question", 3, "Q", "a", 1, 5))
        with pytest.raises(FlorpError, match=r"several types: FormDE \(2\) and Question \(1\)"):
            run_analysis("describe", table, {})

    def test_two_scales_are_never_pooled_and_practice_is_left_out(self):
        scales = ("Scale", "rating", "Choice", 2, 900), ("Scale", "sure", "Choice", 7, 1900)
        table, _ = convert(PENN, trial(1, scales[0], kind="Practice"), trial(2, *scales))
        with pytest.raises(FlorpError, match="--where field=rating"):
            run_analysis("describe", table, {})
        result = run_analysis("describe", table, {}, selection=Selection({"field": ["rating"]}))
        assert result.summary["judgments"] == 1
        assert result.warnings[0].code == "practice_left_out"

    def test_a_table_that_only_shares_the_column_names_passes_whole(self):
        table = pd.DataFrame({"participation": "1", "controller": ["Form", "a", "b"], "type": "practice"})
        rows, warnings = task_rows(table)
        assert (len(rows), warnings) == (3, [])


class TestDamage:
    def test_a_stray_line_is_named_and_shifts_nothing(self):
        table, warnings = convert(RATINGS[:-3], "checked up to here, AB", "", RATINGS[-3:])
        assert rated(table) == RATED
        assert len(warnings) == 1
        assert warnings[0].startswith(f"results, line {FIRST_ROW + 1}: this is neither a comment nor a row")

    def test_many_stray_lines_are_counted(self):
        warnings = convert(RATINGS[:-2], ["stray"] * 50, RATINGS[-2:])[1]
        assert len(warnings) == 11 and "50 lines in all" in warnings[-1]

    def test_a_deleted_line_shifts_nothing(self):
        table, warnings = convert(RATINGS[:-3], RATINGS[-2:])
        assert rated(table) == RATED[1:]
        assert f"line {FIRST_ROW}: this sentence has no answer" in warnings[0]

    def test_a_padded_sentence_does_not_pass_for_an_answer(self):
        assert rated(convert(RATINGS[:-2], RATINGS[-2] + ",,,", RATINGS[-1])[0]) == RATED

    def test_a_short_row_is_left_out(self):
        table, warnings = convert(RATINGS[:-3], RATINGS[-3][:-10], RATINGS[-2:])
        assert rated(table) == RATED[1:]
        assert f"line {FIRST_ROW + 1}: this row has fewer columns" in warnings[0]

    def test_a_cut_names_its_line_and_the_submission_to_delete(self):
        with pytest.raises(FlorpError, match=f"line {FIRST_ROW + 3}: the file is cut off.*from line 2 on"):
            parse_ibex(text(HEADER, RATINGS)[:-12].encode(), "results")

    def test_a_cut_inside_any_line_is_reported_with_that_line(self):
        whole = text(HEADER, RATINGS, HEADER, RATINGS)
        for end in range(len(whole) // 2 + 1, len(whole), 7):
            if whole[end - 1] != "\n":
                try:
                    said = parse_ibex(whole[:end].encode(), "results")[1][-1]
                except FlorpError as error:
                    said = str(error)
                assert re.match(rf"results, line {whole[:end].count(chr(10)) + 1}: .*cut off", said)

    def test_a_cut_inside_a_letter_does_not_garble_the_rest(self):
        content = text(HEADER, RATINGS, columns(FIELD), row("Form", 0, "name", "Zoë")).encode()[:-2]
        with pytest.raises(FlorpError, match="line 43: the file is cut off in the middle of a letter"):
            parse_ibex(content, "results")

    def test_submissions_without_rows_are_no_error(self):
        table, warnings = convert(HEADER, RATINGS, HEADER)
        assert rated(table) == RATED
        assert len(warnings) == 1 and "the last submission has no rows" in warnings[0]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_endings(encoding, ending):
    content = text(HEADER, RATINGS).replace("\n", ending).encode(encoding)
    table, warnings = parse_ibex(content, "results")
    assert (is_ibex(content), rated(table), warnings) == (True, RATED, [])


def test_a_named_encoding():
    content = text(HEADER, columns(FIELD), row("Form", 0, "town", "Томск")).encode("cp1251")
    assert list(parse_ibex(content, "results", encoding="cp1251")[0]["response"]) == ["Томск"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_file_saved_again_by_a_spreadsheet(delimiter):
    grid = pd.Series([*HEADER, *RATINGS]).str.split(",", expand=True)
    content = grid.replace("Zoë left%2C I think.", '"No" is; fine').to_csv(
        header=False, index=False, sep=delimiter
    )
    table, warnings = parse_ibex(content.encode(), "results.csv")
    assert is_ibex(content.encode()) and not warnings
    assert rated(table) == [("4", '"No" is; fine', "6", "2100"), RATED[1]]


@pytest.mark.parametrize(
    "content",
    [b"", b"participant,item\n1,2\n", b"# Results on verbs\nverb,n\n", b"1700000000,5,think,3,4,x\n"],
)
def test_other_files_are_not_taken_for_ibex(content):
    assert not is_ibex(content)


typed = st.text('ab ,\n\t"#;é漢\u2028\x85', max_size=6)
answers = st.tuples(
    st.sampled_from(["rating", "question", "form", "own", "penn"]), typed, st.integers(0, 8000)
)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(answers, min_size=1, max_size=5), min_size=1, max_size=3), st.randoms())
def test_any_mix_of_controllers_comes_back_in_order(submissions, random):
    lines, expected = [], []
    for person, submission in enumerate(submissions):
        rows = []
        for item, (shape, response, ms) in enumerate(submission):
            cell = re.sub("[,\n\t]", lambda special: f"%{ord(special[0]):02X}", response)
            question = row("Any", item, "NULL", cell, "NULL", ms)
            rows += {
                "rating": [*columns(SENTENCE, QUESTION), row("Any", item, cell), question],
                "question": [inline(QUESTION), question],
                "form": [
                    *columns(FIELD),
                    row("Form", item, "f", cell),
                    row("Form", item, "_REACTION_TIME_", ms),
                ],
                "own": [*columns(["RT", "Note", "Rating"]), row("Ours", item, ms, cell, cell)],
                "penn": [*PENN, *trial(item, ("TextInput", "box", "Final", cell, ms))],
            }[shape]
            expected.append((f"{person:032}", str(item), response, str(ms)))
        lines += [*HEADER, *(line.replace(HASH, f"{person:032}") for line in rows)]
    stray = random.randrange(1, len(lines))
    lines.insert(stray, "a note, left by hand")

    table, warnings = parse_ibex(text(lines).encode(), "results")
    assert cells(table, "participant", "item", "response", "rt_ms") == expected
    assert [warning.partition(":")[0] for warning in warnings] == [f"results, line {stray + 1}"]


def test_a_spreadsheet_that_split_the_file_at_semicolons():
    lines = [line + ";;" for line in [*HEADER, *RATINGS]]
    lines[2] = "# USER AGENT: Browser/1.0 (X11; Linux; rv:1)"
    table, warnings = parse_ibex(text(lines).encode(), "results.csv")
    assert (rated(table), warnings) == (RATED, [])


@pytest.mark.parametrize(
    "respell",
    [
        lambda line: f"{line},",
        lambda line: f"{line} " if "NULL,NULL" in line else line,
        lambda line: line.replace(",", "\t"),
        lambda line: '"' + line.replace(",", '","') + '"',
    ],
)
def test_rows_as_other_programs_write_them(respell):
    table, warnings = convert(RATINGS[:-4], map(respell, RATINGS[-4:]))
    assert (rated(table), warnings) == (RATED, [])


def test_times_that_a_spreadsheet_rounded_are_named_as_the_cause():
    with pytest.raises(FlorpError, match=f"line {FIRST_ROW}: a spreadsheet has rewritten the time"):
        convert(line.replace(str(RECEIVED), "1.7E+09") for line in RATINGS)
