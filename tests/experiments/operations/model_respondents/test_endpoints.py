"""Prompting against a server that misbehaves as real ones do."""

import json
import time
from email.utils import formatdate

import pytest

from experiments.models.participation import Participation
from replications.chat_server import HANG_UP, KEY, QUOTA, completion, error


@pytest.fixture(autouse=True)
def study(load_study):
    return load_study(open=False)


def column(rows, name):
    return [row[name] for row in rows]


def test_each_kind_of_reply_is_kept_and_called_what_it_is(chat, ask, rows):
    chat.script = [
        completion("6", alternatives={"6": -0.25, " 5": -2.0, "7": -9999.0}),
        completion("4", "length"),
        completion(None, "length"),
        completion("3. It sounds rath", "length"),
        completion(None, refusal="Not this one."),
        completion("", "content_filter"),
        "I'm sorry, but I can't rate 1 sentence alone.",
        error(400, "This model's maximum context length is 8 tokens.", code="context_length_exceeded"),
        error(400, "Flagged.", code="content_policy_violation"),
        completion("=HYPERLINK(\0\ud83d)", fingerprint="fp_2"),
    ]
    status, _, said = ask()
    found = rows()
    assert status == 0 and "This will make 10 calls." in said and len(chat.requests) == 10
    assert " ".join(column(found, "model_outcome")) == (
        "answered cut_off cut_off answered refused refused refused too_long refused unreadable"
    )
    assert column(found, "response") == ["6", "", "", "3", "", "", "", "", "", ""]
    assert column(found, "model_reply")[3:5] == ["3. It sounds rath", "Not this one."]
    assert found[-1]["model_reply"] == "'=HYPERLINK(\ufffd\ufffd)"
    # An option that is not among the alternatives is unknown.
    assert [found[0][name] for name in ("score", "score_4", "score_5", "score_7")] == [
        "-0.25",
        "",
        "-2.0",
        "",
    ]
    assert (found[3]["score"], found[0]["model_revision"]) == ("", "talker-2026 fp_1")
    assert all(words in said for words in ("2 cut off", "raise max_tokens", "no probabilities", "fp_2"))
    assert chat.requests[0] | {"messages": []} == {
        **{"model": "talker", "messages": [], "max_completion_tokens": 48, "temperature": 0, "seed": 1},
        **{"logprobs": True, "top_logprobs": 20},
    }


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(chat, ask, rows):
    chat.script = [
        error(429, headers={"retry-after-ms": 150, "Retry-After": 100}),
        error(429, headers={"Retry-After": 0.2}),
        error(503),
        (502, b"<html>Bad gateway</html>", {}),
        HANG_UP,
        error(400, headers={"x-should-retry": "true"}),
    ]
    assert ask("--sample", 1)[0] == 0
    assert len(chat.requests) == 7 and column(rows(), "response") == ["1"]
    assert chat.times[1] - chat.times[0] >= 0.15 and chat.times[2] - chat.times[1] >= 0.2


@pytest.mark.parametrize(
    ("failure", "calls", "words"),
    [
        (QUOTA, 1, "run out of quota"),
        (lambda body: error(429, headers={"Retry-After": formatdate(time.time() + 900)}), 1, "again in 89"),
        (error(429), 8, "limiting the rate"),
        (error(500, headers={"x-should-retry": "false"}), 1, "error 500"),
        ((200, b"<html>Sign in</html>", {}), 1, "no chat completion"),
    ],
)
def test_what_waiting_cannot_mend_stops_it_and_asking_again_goes_on(chat, ask, rows, failure, calls, words):
    chat.script, chat.usual = ["2", "3"], failure
    status, _, said = ask()
    assert status == 1 and words in said.replace("again in 90", "again in 89")
    assert len(chat.requests) == 2 + calls and column(rows(), "status") == ["started"] * 2
    chat.usual = "4"
    assert "This will make 8 calls." in ask()[2]
    assert column(rows(), "response") == ["2", "3", *"4" * 8] and rows()[0]["status"] == "completed"
    assert "Nothing is left to ask." in ask()[2] and len(chat.requests) == 10 + calls


def test_replies_on_their_way_are_kept_when_the_quota_runs_out(chat, ask, rows, monkeypatch):
    def slowly(body):
        while len(chat.requests) < 4:
            time.sleep(0.005)
        time.sleep(0.05)
        return "5"

    monkeypatch.setenv("FLORP_ENDPOINT_LAB_AT_ONCE", "3")
    chat.script, chat.usual = ["5", slowly, slowly], QUOTA
    assert ask()[0] == 1 and column(rows(), "response") == ["5"] * 3


def test_parameters_that_a_server_rejects_are_left_out(chat, ask, rows):
    def picky(body):
        for name in ("max_completion_tokens", "logprobs", "temperature"):
            if name in body:
                return error(400, f"Unsupported parameter: '{name}'.", param=name)
        return "2"

    chat.usual = picky
    status, _, said = ask("--max-tokens", 900)
    assert status == 0 and "takes no temperature" in said and len(chat.requests) == 13
    assert json.loads(rows("--table", "calls")[0]["facts"])["parameters"] == {"max_tokens": 900, "seed": 1}
    assert {(row["response"], row["score"], row["score_2"]) for row in rows()} == {("2", "", "")}


def test_a_key_that_a_server_quotes_goes_nowhere(chat, ask, florp, monkeypatch):
    chat.script = [f"5, {KEY}", error(400, f"Bad request for {KEY}")]
    seen = [*ask()[1:], florp("export", "small", "--source", "model")[1]]
    seen.append(florp("export", "small", "--table", "calls")[1])
    monkeypatch.setenv("FLORP_ENDPOINT_LAB_KEY", KEY[:-1])
    seen.append(ask()[2])
    assert all("[key]" in text for text in seen[1:4]) and "FLORP_ENDPOINT_LAB_KEY" in seen[4]
    assert not [text for text in seen if KEY[:-1] in text or "127.0.0.1" in text]


def test_only_what_the_operator_has_declared_can_be_asked(chat, ask, monkeypatch):
    monkeypatch.setenv("FLORP_ENDPOINT_LAB_MODELS", "talker, cheap")
    refusals = {
        "leb:talker": "Did you mean 'lab'?",
        chat.env["FLORP_ENDPOINT_LAB_URL"]: "There is no endpoint 'http'",
        "lab:dear": "does not offer 'dear'",
    }
    for model, words in refusals.items():
        status, _, said = ask(model=model)
        assert status == 1 and words in said
    assert "can only be prompted" in ask("--method", "score")[2]
    assert not chat.requests and not Participation.objects.exists()


def thinking(text, *tokens):
    """A reply whose probabilities cover its thoughts too, as those of Ollama and SGLang do."""
    status, body, headers = completion(text)
    content = [{"token": token, "logprob": score, "top_logprobs": []} for token, score in tokens]
    body["choices"][0]["logprobs"] = {"content": content}
    return status, body, headers


def test_neither_an_answer_nor_a_score_comes_from_thoughts(chat, ask, rows):
    thought, answer = [("Perhaps ", -1.0), ("5", -3.0), (".", -1.0)], [("\n", -1.0), ("5", -0.5)]
    chat.script = [
        thinking("5", ("<think>", 0.0), *thought, ("</think>", 0.0), *answer),
        thinking("5", *thought, *answer),
        thinking("Perhaps 5.</think>\n5", *thought, ("</think>", 0.0), *answer),
        thinking("5", *thought),
        completion([{"type": "reasoning", "text": "3\n"}, {"type": "text", "text": "5"}]),
        completion("The user wants a rating. It is 5. But wait", "length"),
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ]
    assert ask("--sample", 7)[0] == 0
    found = rows()
    assert sorted((row["model_outcome"], row["response"], row["score"]) for row in found) == [
        *[("answered", "5", "")] * 2,
        *[("answered", "5", "-0.5")] * 3,
        *[("cut_off", "", "")] * 2,
    ]
    assert all("max_completion_tokens" in body for body in chat.requests)


@pytest.mark.parametrize(
    ("complaint", "tried"),
    [("Cannot request more than 8 logprobs.", [20, 8, 8]), ("Invalid top_logprobs value", [20, 5, 5])],
)
def test_fewer_alternatives_are_asked_for_where_twenty_are_refused(chat, ask, rows, complaint, tried):
    scored = completion("2", alternatives={"2": -0.5})
    chat.usual = lambda body: error(400, complaint) if body["top_logprobs"] > 8 else scored
    assert ask("--sample", 2)[0] == 0
    assert [body["top_logprobs"] for body in chat.requests] == tried
    assert column(rows(), "score") == ["-0.5"] * 2
