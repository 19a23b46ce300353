"""The four designs, against a chat server of the test's own."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.experiments.task_types.roles.studies import PREDICATES, protoroles, srl

PIPELINE = ["broke", "break.01", "The cook\n- two eggs", "ARG0", "ARG1"]


class Replying(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
        reply = self.server.replies.pop(0)
        text, ending = reply if isinstance(reply, tuple) else (reply, "stop")
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": ending}
        body = json.dumps({"model": "m", "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model(florp, stored, load_study, exported, monkeypatch):
    """Its `asks` gives a condition's rows. Every reply must be called for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Replying) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("FLORP_ENDPOINT_TEST_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("FLORP_ENDPOINT_TEST_AT_ONCE", "1")

        def asks(condition, replies, keys=None, name="m"):
            server.study = getattr(server, "study", None) or load_study(**keys or srl())
            server.replies, server.heard = list(replies), []
            status, _, server.said = florp(
                "ask", "small", "--model", f"test:{name}", "--condition", condition
            )
            assert status == 0 and not server.replies, server.said
            return [
                row
                for row in exported(server.study, sources=["model"])
                if row["model"].startswith(f"test:{name}")
            ]

        server.asks = asks
        yield server
        server.shutdown()


def analysed(florp, name):
    status, out, err = florp("analyze", name, "small", "--json")
    assert status == 0, err
    return json.loads(out)


def test_one_arg_with_and_without_gold_properties(model, florp):
    model.asks(
        "properties=none,volition+change_of_state", ["ARG0", "It is Arg 2.", "arg0", "what ends up broken"]
    )
    assert "This will make 4 calls" in model.said
    plain, _, cook, eggs = (messages[0]["content"] for messages in model.heard)
    assert "[The cook] *broke* two eggs" in plain and "ARG2: the tool" in plain and "volition" not in plain
    assert "True of the argument: volition.\nFalse of it: change of state." in cook
    assert "False of it: volition." in eggs and all(len(messages) == 1 for messages in model.heard)
    summary = analysed(florp, "property_effect")["summary"]
    assert (summary["change"], summary["gained"], summary["lost"]) == (0.5, 1, 0)


def test_gold_properties_are_compared_only_where_there_are_any(model, florp):
    keys = srl(PREDICATES + "The butter melted,melted,melt.01,The butter=ARG1,\n")
    model.asks("design=one_arg,all_args properties=none,volition property_source=gold", ["ARG0"] * 8, keys)
    assert [row["arguments"] for row in analysed(florp, "property_effect")["tables"]["overall"]] == [2, 2]
    assert any("2 to 3 arguments" in each for each in analysed(florp, "role_scores")["warnings"])


def test_one_arg_with_predicted_properties_guidelines_and_a_template(model):
    files = {"mine.txt": "{argument}?{properties}", "rules.txt": "Be brief."}
    keys = srl(files=files, templates={"one_arg": "mine.txt"}, guidelines="rules.txt")
    condition = "properties=volition property_source=predicted allow_na=true guidelines=true"
    rows = model.asks(condition, ["N/A", "ARG0", "Yes.", "ARG0 or ARG1"], keys)
    assert [each["content"] for each in model.heard[1]] == [
        "Be brief.",
        "The cook?\nNot applicable to it: volition.",
    ]
    assert [(row["response"], row["correct"]) for row in rows] == [
        ("n/a", "0"),
        ("ARG0", "1"),
        ("true", "0"),
        ("", "0"),
    ]


def test_sprl_annotate_with_examples(model):
    rows = model.asks("properties=volition+sentient examples=true", ["false", "n/a"], protoroles())
    assert [(row["response"], row["model_outcome"]) for row in rows] == [
        ("false", "answered"),
        ("", "unreadable"),
    ]
    assert [each["content"] for each in model.heard[1] if each["role"] == "assistant"] == ["false", "true"]


@pytest.mark.slow
def test_all_args_keeps_each_kind_of_malformed_reply_and_counts_it_wrong(model, florp):
    cook, eggs = {"volition": True, "role": "ARG0"}, {"Volition": "false", "role": "ARG1"}
    whole = json.dumps({"1": cook, "2": eggs})
    kinds = {
        "fenced": (f"Here you are:\n```json\n{whole}\n```", "1111", "answered"),
        "prose": ("The cook is the breaker.", "0000", "unreadable"),
        "empty": ("", "0000", "unreadable"),
        "invalid": (whole.replace('"', "'"), "0000", "unreadable"),
        "array": ('["ARG0", "ARG1"]', "0000", "unreadable"),
        "cut": ((whole[:30], "length"), "0000", "cut_off"),
        "refusal": ("I cannot help with that.", "0000", "refused"),
        "filtered": (("", "content_filter"), "0000", "refused"),
        "missing": (json.dumps({"1": cook}), "1100", "unreadable"),
        "foreign": (json.dumps({"1": cook, "2": eggs | {"role": "ARG5"}}), "1110", "unreadable"),
        "mistyped": (json.dumps({"1": cook, "2": {"volition": [0], "role": 1}}), "1100", "unreadable"),
    }
    for name, (reply, marks, outcome) in kinds.items():
        rows = model.asks("design=all_args properties=volition", [reply], name=name)
        assert ("".join(row["correct"] for row in rows), rows[-1]["model_outcome"]) == (marks, outcome), name
        assert rows[-1]["model_reply"] == (reply if isinstance(reply, str) else reply[0])
    result = analysed(florp, "role_scores")
    assert result["summary"]["malformed"] == sum(marks.count("0") for _, marks, _ in kinds.values())
    assert [row["accuracy"] for row in result["tables"]["roles"]] == [1] + [0] * 7 + [0.5] * 3


@pytest.mark.slow
def test_the_pipeline_sees_its_answers_and_pays_for_each_malformed_step(model, florp):
    with_properties = [*PIPELINE[:3], '{"volition": true}', "ARG0", "{volition", "ARG1"]
    rows = model.asks("design=pipeline properties=volition", with_properties, name="whole")
    assert "1 to 19 calls" in model.said and [row["correct"] for row in rows] == list("1111101")
    assert [each["content"] for each in model.heard[-1][1::2]] == with_properties[:-1]
    kinds = {
        "predicate": ["There are some."],
        "missed": ["cook"],
        "sense": ["broke", "break.99", *PIPELINE[2:]],
        "spans": [*PIPELINE[:2], "The chef"],
        "short": [*PIPELINE[:2], '["The cook", "eggs"]', "ARG0", "ARG1"],
        "role": [*PIPELINE[:4], ("The role of", "length")],
    }
    for name, replies in kinds.items():
        model.asks("design=pipeline", replies, name=name)
    model.asks("design=pipeline oracle=true", ["cook", *PIPELINE[1:]], name="oracle")
    assert model.heard[1][1]["content"] == "broke" and "make 5 calls" in model.said
    scores = analysed(florp, "role_scores")["tables"]["roles"]
    assert [row["exact_match"] for row in scores] == [1, 0, 0, 0, 0, 0.5, 0.5, 0]
    assert [row["accuracy"] for row in scores] == [1, 0, 0, 1, 0, 0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("condition", "keys", "words"),
    [
        ("properties=volitoin", srl(), "Did you mean 'volition'?"),
        ("guidelines=true", srl(), "has no guidelines"),
        ("design=one_arg", srl("tokens,predicate,lemma,arguments\nIt broke,2,break,1\n"), "column 'roleset'"),
    ],
)
def test_a_condition_that_cannot_work_is_refused_before_any_call(
    condition, keys, words, model, florp, load_study
):
    load_study(**keys)
    model.heard = []
    status, _, err = florp("ask", "small", "--model", "test:m", "--condition", condition)
    assert status and words in err and not model.heard


def test_a_condition_with_no_gold_to_tell_says_so(model):
    assert not model.asks("properties=partitive", []) and "such as gold ratings" in model.said
