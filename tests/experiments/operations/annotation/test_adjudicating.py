"""The queue, its decisions, and the corpus that comes of them."""

import pytest

from analysis.base import Context
from analysis.rows.rows_to_analyse import Selection
from analysis.snacs.corpus_files.parsing import read_corpus
from experiments.models.annotation import Proposal
from experiments.models.participation import Answer
from experiments.models.study import Study
from experiments.operations.annotation.proposing import proposals_job
from experiments.operations.data.simulating import simulate
from experiments.operations.results.analysing import analyze_study
from experiments.operations.results.stored import DataVersion
from tests.deployment import read_csv
from tests.experiments.operations.annotation.studies import Annotator, snacs, target
from tests.paths import SHARED, needs_shared
from tests.studies import MAIN

API = "/api/v1/studies/small/"


class Adjudicator:
    def __init__(self, client):
        self.client = client

    def get(self, path):
        reply = self.client.get(API + path)
        assert reply.status_code == 200, reply.content
        return reply

    def cases(self, state="disputed"):
        return self.get(f"cases?state={state}").json()["cases"]

    def counts(self):
        return {state: count for state, count in self.get("cases/counts").json()["counts"].items() if count}

    def decides(self, case, **decision):
        body = {key: case[key] for key in ("stimulus", "part", "basis")} | decision
        return self.client.post(f"{API}cases", body, content_type="application/json")

    def sides_with(self, case, name):
        return self.decides(
            case, pick=next(each["id"] for each in case["options"] if name in each["annotators"])
        )

    def accepts(self, **body):
        return self.client.post(f"{API}cases/accept", body, content_type="application/json").json()[
            "accepted"
        ]

    def corpus(self, query=""):
        sentences = read_corpus(self.get(f"corpus.conllulex{query}").content, "out.conllulex").sentences
        return [each.cells()["targets"].replace("p.", "") for each in sentences]

    def table(self, name):
        return read_csv(self.get(f"cases/{name}.csv").getvalue().decode())


@pytest.fixture
def judge(researcher):
    return Adjudicator(researcher)


@pytest.fixture
def pair(load_study):
    """They agree on the first target, differ on the second's role, and divide the third differently."""
    study = load_study(**snacs())
    one, other = Annotator(study, "A1"), Annotator(study, "A2")
    one.labels(1, target([3], "Goal"), target([6], "Path"))
    other.labels(1, target([3], "p.Goal", "goal", proposal_shown=True), target([6], "Manner"))
    one.labels(2, target([3, 4], "Goal"))
    other.labels(2, target([3], "Direction"), target([4], "Source"))
    return one, other


def test_the_corpus_statistics_count_a_decision_before_the_commonest_label(pair, judge):
    def roles(**where):
        result = analyze_study(study, "snacs_corpus", {}, selection=Selection(where), context=Context())
        return dict(result.tables["labels"].query("as_role > 0")[["label", "as_role"]].to_numpy())

    study = Study.objects.get()
    first, basis = {"p.Goal": 2, "p.Path": 1}, DataVersion.of(study)
    assert roles() == first
    labels, spans = judge.cases()
    judge.decides(labels, response={"targets": [target([6], "Time")]})
    judge.sides_with(spans, "A2")
    assert roles() == {"p.Goal": 1, "p.Time": 1, "p.Direction": 1, "p.Source": 1}
    assert roles(participant=["A1"]) == first and DataVersion.of(study).data != basis.data


def test_decisions_reach_the_corpus_and_the_log_and_leave_the_answers(pair, judge):
    answers, untouched = list(Answer.every.values()), ["3=Locus; 6=Locus", "3 4=Source", ""]
    assert judge.counts() == {"disputed": 2, "unanimous": 1} and judge.corpus() == untouched
    labels, spans = judge.cases()
    assert [
        (each["annotators"], each["in_corpus"], each["parts"][0]["label"]) for each in labels["options"]
    ] == [
        (["A1"], False, "Path"),
        (["A2"], False, "Manner"),
        ([], True, "Locus"),
    ]
    assert judge.decides(labels, response={"targets": [target([6], "Goal", "Locus")]}).status_code == 200
    assert judge.sides_with(spans, "A2").json()["state"] == "decided"
    assert (judge.accepts(), judge.accepts(), judge.counts()) == (1, 0, {"decided": 3})
    assert judge.corpus() == ["3=Goal; 6=Goal>Locus", "3=Direction; 4=Source", ""]
    assert judge.corpus("?annotator=A1") == ["3=Goal; 6=Path", "3 4=Goal", ""]
    assert [
        (row["part"], row["decision"], row["how"], row["decided_by"]) for row in judge.table("decisions")
    ] == [
        ("6", "Goal ↝ Locus", "overridden", "admin"),
        ("3", "Direction", "picked", "admin"),
        ("3 4", "", "picked", "admin"),
        ("4", "Source", "picked", "admin"),
        ("3", "Goal", "accepted", "admin"),
    ]
    assert [row["response"] for row in judge.table("adjudicated")][:4] == ["p.Goal"] * 3 + ["p.Locus"]
    assert list(Answer.every.values()) == answers


def test_a_new_opinion_reopens_a_case_and_a_stale_decision_is_refused(pair, judge):
    case = judge.cases()[0]
    judge.sides_with(case, "A1")
    Annotator(pair[0].row.study, "A3").labels(1, target([3], "Goal"), target([6], "Manner"))
    assert judge.counts()["decided"] == 1
    pair[1].labels(1, target([3], "Goal"), target([6], "Means"), revision=1)
    refused = judge.sides_with(case, "A2")
    assert (refused.status_code, refused.json()["code"]) == (409, "changed")
    assert judge.cases()[0] == refused.json()["case"] and judge.cases()[0]["decision"][0]["label"] == "Path"
    assert judge.corpus()[0] == "3=Locus; 6=Path"


def test_an_override_can_take_a_neighbours_words_and_be_undone(pair, judge):
    judge.accepts()
    joined = judge.decides(judge.cases()[0], response={"targets": [target([3, 6], "Time")]}).json()
    assert joined["state"] == "decided" and judge.corpus()[0] == "3 6=Time"
    assert judge.decides(joined, undo=True).status_code == 200
    assert judge.corpus()[0] == "3=Locus; 6=Locus" and judge.counts() == {"disputed": 2, "unanimous": 1}


@pytest.mark.parametrize(
    "decision",
    [
        {},
        {"pick": "none such"},
        {"pick": "x", "undo": True},
        {"response": {"targets": [target([6], "Recipient")]}},
        {"response": {"targets": [target([6], flag=True)]}},
    ],
)
def test_a_bad_decision_stores_nothing(pair, judge, decision):
    assert judge.decides(judge.cases()[0], **decision).status_code == 400 and not judge.table("decisions")


def test_a_flag_is_never_accepted_in_bulk_and_a_lone_answer_only_when_asked(load_study, judge):
    study = load_study(**snacs())
    Annotator(study, "A1").labels(1, target([3], "Goal", flag=True, note="odd"))
    Annotator(study, "A1").labels(2, target([3, 4], "Path"))
    Annotator(study, "A2").labels(1, target([3], "Goal"))
    assert judge.cases()[0]["remarks"] == [{"annotator": "A1", "flagged": True, "note": "odd"}]
    assert (judge.accepts(), judge.corpus()[:2]) == (1, ["3=Locus", "3 4=Source"])
    assert (judge.accepts(single=True), judge.corpus()[1], judge.counts()["disputed"]) == (1, "3 4=Path", 1)


def test_decisions_on_simulated_answers_give_way_to_people(load_study, judge):
    study = load_study(**snacs())
    simulate(study, 2)
    assert judge.accepts() and judge.get("cases").json()["simulated"]
    Annotator(study, "A1").labels(3)
    assert not judge.counts() and not judge.table("adjudicated")


def test_the_queue_pages_through_every_case_once(load_study, judge):
    files = {"sentences.csv": "tokens\n" + "in on at\n" * 40}
    person = Annotator(load_study(**snacs(files)), "A1")
    person.answer(*((n, {"targets": [target([k], "Time") for k in (1, 2, 3)]}) for n in range(1, 41)))
    seen, after = [], -1
    while after is not None:
        page = judge.get(f"cases?state=single&after={after}").json()
        seen, after = seen + [(each["stimulus"], each["part"]) for each in page["cases"]], page["after"]
    assert len(seen) == len(set(seen)) == 120


def test_ratings_are_adjudicated_like_any_other_annotation(load_study, judge):
    study = load_study(blocks=[MAIN | {"annotation": True, "fillers": None, "lists": {}}])
    for name, ratings in (("A1", [2, 5]), ("A2", [3, 5])):
        Annotator(study, name).answer(*enumerate(ratings, 1))
    (case,) = judge.cases()
    assert case["step"]["text"] == "Sentence 1 in the active."
    assert judge.decides(case, response=9).status_code == 400
    judge.decides(case, response=4)
    judge.accepts()
    assert [(row["voice"], row["response"]) for row in judge.table("adjudicated")] == [
        ("active", "4"),
        ("passive", "5"),
    ]
    assert judge.client.get(f"{API}corpus.conllu").json()["code"] == "no_corpus"


def test_a_tagger_learns_as_labels_arrive_but_shows_nobody_anothers_label(load_study):
    files = {"sentences.csv": "tokens,targets\nwent by bus,2\nsat near it,2\ncame by train,2\n"}
    study = load_study(**snacs(files, proposals="most_frequent"))
    one, other = Annotator(study, "A1"), Annotator(study, "A2")

    def proposed(person):
        proposals_job(study.jobs.filter(kind="proposals").get(), Context())
        return [
            step.get("proposal") and step["proposal"]["targets"][0]["labels"]
            for step in person.reads()["steps"]
        ]

    assert proposed(one) == [None] * 3
    one.labels(1, target([2], "Means"))
    assert proposed(other) == [None, [["p.Means"] * 2], [["p.Means"] * 2]]


def test_proposals_are_off_unless_asked_for(pair):
    assert not pair[0].row.study.jobs.filter(kind="proposals").exists() and not Proposal.objects.exists()


def test_the_commands_invite_accept_and_export(pair, florp, stored, tmp_path):
    assert florp("invite", "small", "A1")[1].strip() == pair[0].link
    assert "under_way" in florp("invite", "small")[1]
    assert "Accepted 1 case" in florp("adjudicate", "small", "--accept")[2]
    _, _, err = florp("export", "small", "--out", tmp_path / "out.conllu")
    assert "2 cases still to decide" in err and "p.Goal" in (tmp_path / "out.conllu").read_text()
    assert "p.Manner" in florp("export", "small", "--format", "conllulex", "--annotator", "A2")[1]
    assert "Did you mean" in florp("export", "small", "--format", "conllulex", "--annotator", "A22")[2]
    assert read_csv(florp("export", "small", "--table", "decisions")[1])[0]["how"] == "accepted"


CORPORA = sorted(SHARED.glob("data/streusle/v*/*.conllu*"))


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize(
    "file",
    [each for each in CORPORA if "train" not in each.name],
    ids=lambda file: f"{file.parent.name}-{file.name}",
)
def test_a_published_corpus_loads_and_exports_unchanged(file, load_study, judge):
    content = file.read_bytes()
    load_study(**snacs({file.name: content}, {"items": file.name}))
    format = "conllulex" if "conllulex" in file.name else "conllu"
    assert judge.get(f"corpus.{format}").content == content


def test_undoing_an_override_puts_back_an_earlier_decision_that_it_replaced(pair, judge):
    judge.accepts()
    case = judge.cases()[0]
    decided = judge.decides(case, response={"targets": [target([3], "Time"), target([6], "Goal")]}).json()
    assert [part["label"] for part in decided["decision"]] == ["Goal", "Time"]
    assert judge.corpus()[0] == "3=Time; 6=Goal"
    judge.decides(case, undo=True)
    assert judge.corpus()[0] == "3=Goal; 6=Locus"


def test_picking_an_answer_replaces_all_of_an_override(pair, judge):
    case = judge.cases()[0]
    judge.decides(case, response={"targets": [target([6], "Goal"), target([1], "Time")]})
    judge.sides_with(case, "A1")
    assert judge.corpus()[0] == "3=Locus; 6=Path"


def test_a_note_written_after_a_decision_reopens_its_case(pair, judge):
    judge.accepts()
    pair[0].labels(1, target([3], "Goal", note="I am unsure now."), target([6], "Path"), revision=1)
    assert judge.cases()[0]["remarks"] == [{"annotator": "A1", "flagged": False, "note": "I am unsure now."}]


def test_the_corpus_says_in_a_header_what_it_lacks(pair, judge):
    assert "3 cases still to decide, 1 of them unanimous" in judge.get("corpus.conllu")["Florp-Warnings"]
