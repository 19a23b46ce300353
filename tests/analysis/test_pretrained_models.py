"""Fetching a model, from a local server that has only the Hub's routes for a model's facts and its files."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from analysis.errors import FlorpError
from analysis.pretrained_models import model_folder
from tests.skips import needs_models

pytestmark = needs_models
NAME, COMMIT = "lab/tiny", "c0" * 20
NEEDED = ["config.json", "model-1.safetensors", "model-2.safetensors", "tokenizer.json"]
OTHERS = ["pytorch_model.bin", "modeling.py", "onnx/tokenizer.json", "trainer_state.json"]


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, file = self.server, self.path.removeprefix(f"/{NAME}/resolve/main/")
        hub.asked.append(file)
        facts = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": each} for each in hub.files]}
        pages = {f"/api/models/{NAME}": json.dumps(facts)} | {each: each for each in hub.files}
        body = pages.get(file, "").encode()
        is_barred = hub.is_gated and file in hub.files
        self.send_response(401 if is_barred else 200 if body and file not in hub.failing else 404)
        if is_barred:
            self.send_header("X-Error-Code", "GatedRepo")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants, hf_api

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.failing, server.asked = NEEDED + OTHERS, [], []
        server.is_gated = False
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_model_is_fetched_once_and_without_pickles_or_code(hub):
    folder = model_folder(NAME)
    assert (folder.name, names(folder)) == (COMMIT, NEEDED)
    hub.asked.clear()
    assert model_folder(NAME) == model_folder(NAME, COMMIT) == folder
    assert not hub.asked


@pytest.mark.parametrize("file", NEEDED)
def test_an_interrupted_download_is_finished_the_next_time(hub, file):
    hub.failing = [file]
    with pytest.raises(FlorpError, match="could not be fetched"):
        model_folder(NAME)
    hub.failing = []
    assert names(model_folder(NAME)) == NEEDED


@pytest.mark.parametrize("files", [NEEDED[:3], NEEDED[::3]])
def test_what_another_program_left_out_is_fetched(hub, files):
    from huggingface_hub import hf_hub_download

    for file in files:
        hf_hub_download(NAME, file)
    assert names(model_folder(NAME)) == NEEDED


def test_a_model_without_safetensors_is_refused_before_any_download(hub):
    hub.files = ["config.json", *OTHERS]
    with pytest.raises(FlorpError, match="only as a pickle"):
        model_folder(NAME)
    assert hub.asked == [f"/api/models/{NAME}"]


def test_a_gated_model_says_how_to_get_access(hub):
    hub.is_gated = True
    with pytest.raises(FlorpError, match=r"is gated.*HF_TOKEN"):
        model_folder(NAME)
