import pytest

from analysis.errors import FlorpError
from experiments.spec.build.design import read_design
from tests.paths import SHARED, needs_shared
from tests.studies import CONSENT, ITEMS, MAIN, write_study

TYPED = """\
format: 1
slug: typed
title: no
language: no
recruitment: {platform: link, completion_code: 007}
validation:
blocks:
  - name: main
    task: forced_choice
    options: {text: "{{{sentence}}}", labels: [Yes, No, null]}
    items: items.csv
    lists:
"""


def fault(folder, files=None, **keys):
    with pytest.raises(FlorpError) as error:
        read_design(write_study(folder, files, **keys))
    return str(error.value).replace(f"{folder}/", "")


@needs_shared
@pytest.mark.parametrize(
    ("name", "lists", "trials"),
    [
        ("islands", 4, {48}),
        ("white-acceptability", 30, {102}),
        ("white-triads", 20, {203}),
        ("prosper-annotated", 30, {19, 20}),
    ],
)
def test_the_reference_studies_read_unchanged(name, lists, trials):
    design = read_design(SHARED / "studies" / name)
    assert len(design.lists) == lists
    assert {sum(len(numbers) for _, numbers in contents) for contents in design.lists} == trials


def test_a_study_written_as_json_keeps_a_character_that_takes_two_escapes(tmp_path):
    assert read_design(write_study(tmp_path, title="𠮷野")).spec.title == "𠮷野"


def test_words_and_codes_stay_as_typed(tmp_path):
    design = read_design(write_study(tmp_path, {"study.yaml": TYPED.replace("null", "'null'")}))
    spec = design.spec
    assert (spec.title, spec.language, spec.recruitment.completion_code) == ("no", "no", "007")
    shown = spec.task_blocks[0].task_type.show(design.stimuli[0].cells, ())
    assert (shown["text"], shown["choices"]) == ("{Sentence 1 in the active.}", ["Yes", "No", "null"])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("title: no", "titel: no", "line 3: titel: this key is unknown. Did you mean 'title'?"),
        ("title: no", r'title: "a\0"', "line 3: an escape here is a NUL"),
        ("title: no", r'title: "\ud83d"', "line 3: an escape here is a NUL or half a character"),
        ("format: 1", "format: 2", "line 1: format: this Florp reads format 1."),
        ("slug: typed", "slug: a b", "line 2: slug: use up to 80 letters"),
        ("task: forced_choice", "task: forced-choice", "line 9: blocks[1].task: there is no task"),
        (
            "labels:",
            "lables:",
            "line 10: blocks[1].options.lables: this key is unknown. Did you mean 'labels'?",
        ),
        (
            "{{{sentence}}}",
            "{sentence",
            "line 10: blocks[1].options.text: '{' at character 1 names no column.",
        ),
        (
            "    lists:",
            "    lists: split",
            "line 12: blocks[1].lists: should hold keys and values, as in `lists: {d",
        ),
        (
            "    lists:",
            "    order: {fillers_first: 1}",
            "line 12: blocks[1].order: on list 1, `fillers_first: 1`",
        ),
        ("    lists:", "\tlists:", "line 12: found character '\\t'"),
        ("validation:", "title: twice", "line 6: found duplicate key"),
        ("validation:", "analyses: [{analysis: agreement, mesure: alpha}]", "Did you mean 'measure'?"),
    ],
)
def test_a_fault_names_its_line_and_key(tmp_path, old, new, words):
    message = fault(tmp_path, {"study.yaml": TYPED.replace(", null", "").replace(old, new)})
    assert message.startswith("study.yaml, line") and words in message


@pytest.mark.parametrize("path", ["../secret.csv", "/etc/hostname", "sub/../../secret.csv", "link.csv"])
def test_a_path_that_leaves_the_folder_is_refused(tmp_path, path):
    (tmp_path / "secret.csv").write_text(ITEMS)
    (tmp_path / "study").mkdir()
    (tmp_path / "study/link.csv").symlink_to(tmp_path / "secret.csv")
    assert "outside the study's folder" in fault(tmp_path / "study", blocks=[MAIN | {"items": path}])


def test_aliases_cannot_expand_without_bound(tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    assert "expands to more than" in fault(tmp_path, {"study.yaml": f"a0: &a0 [x]\n{levels}"})


def test_consent_comes_before_any_answer(tmp_path):
    assert "move 'consent' above 'main'" in fault(tmp_path, blocks=[MAIN, CONSENT])


@pytest.mark.parametrize(
    ("items", "words"),
    [
        (ITEMS.replace("3,passive,Sentence 3 in the passive.\n", ""), "item '3'"),
        (ITEMS + "2,active,Another.\n", "item '2'"),
        (ITEMS.replace("Sentence 2 in the active.", ""), "items.csv, row 4: 'sentence' is empty"),
        (ITEMS.replace("sentence", "sentense"), "items.csv has no column 'sentence'"),
        ("item,voice,sentence\n", "items.csv has no rows"),
    ],
)
def test_a_faulty_table_names_the_place(tmp_path, items, words):
    assert words.lower() in fault(tmp_path, {"items.csv": items}).lower()


@pytest.mark.parametrize(
    "saved",
    [
        ITEMS.replace("\n", "\r\n").encode("utf-16"),
        ITEMS.replace(",", ";").replace("item;voice", " Item ;VOICE").encode("utf-8-sig"),
        ("My stimuli,,\n,,\n" + ITEMS.replace("\n", ",,\n\n")).encode("cp1252"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_study(tmp_path, saved):
    clean, other = (
        read_design(write_study(tmp_path)),
        read_design(write_study(tmp_path, {"items.csv": saved})),
    )
    assert (other.stimuli, other.lists, other.script) == (clean.stimuli, clean.lists, clean.script)


def test_a_break_that_never_comes_is_a_warning(tmp_path):
    design = read_design(write_study(tmp_path, blocks=[MAIN | {"order": {"break_every": 6}}]))
    assert design.warnings == [
        "Block 'main': `break_every: 6` gives no break, since no list has over 6 trials."
    ]


def test_a_page_keeps_html_as_text_and_embeds_its_pictures(tmp_path):
    page = "<script>x</script> [a](javascript:x) *b* ![c](dot.png)"
    files = {"consent.md": page, "dot.png": b"\x89PNG"}
    html = read_design(write_study(tmp_path, files, blocks=[CONSENT, MAIN])).script.pages["consent.md"]
    assert "<script" not in html and "href" not in html
    assert "<em>b</em>" in html and 'src="data:image/png;base64,iVBORw=="' in html
