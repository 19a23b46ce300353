import io
import struct
import unicodedata
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest

from analysis.errors import FlorpError
from experiments.spec.files import archive
from experiments.spec.files.archive import unpack

STUDY = {"study.yaml": b"format: 1", "tables/é.csv": b"a"}


def zipped(files, compression=ZIP_DEFLATED):
    file = io.BytesIO()
    with ZipFile(file, "w", compression) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file


@pytest.mark.parametrize("folder", ["", "islands/", "Downloads/islands/"])
def test_a_folder_is_found_however_it_was_compressed(folder):
    litter = {f"__MACOSX/{folder}._study.yaml": b"x", f"{folder}.DS_Store": b"x", f"{folder}tables/": b""}
    files = {unicodedata.normalize("NFD", folder + name): content for name, content in STUDY.items()}
    assert unpack(zipped(files | litter), "it") == STUDY
    assert unpack(zipped({name.replace("/", "\\"): text for name, text in files.items()}), "it") == STUDY


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/tmp/x", "..\\x", "C:/x", "C:\\x"])
def test_a_name_that_leaves_the_folder_is_refused(name):
    with pytest.raises(FlorpError, match="leads outside"):
        unpack(zipped(STUDY | {name: b"x"}), "it")


def test_a_symbolic_link_is_refused():
    link = ZipInfo("items.csv")
    link.external_attr = 0o120777 << 16
    with pytest.raises(FlorpError, match="leads outside"):
        unpack(zipped(STUDY | {link: b"../secret"}), "it")


def test_a_zip_that_unpacks_past_the_limit_is_refused_whatever_it_claims(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 10**6)
    bomb = zipped({"study.yaml": bytes(10**6 + 1)})
    with pytest.raises(FlorpError, match="more than 1 MB"):
        unpack(bomb, "it")
    lying = bomb.getvalue().replace(struct.pack("<I", 10**6 + 1), struct.pack("<I", 10))
    with pytest.raises(FlorpError, match="damaged"):
        unpack(io.BytesIO(lying), "it")
    with pytest.raises(FlorpError, match="1,000 files"):
        unpack(zipped(STUDY | {str(number): b"" for number in range(1000)}), "it")


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (io.BytesIO(zipped(STUDY).getvalue()[:-30]), "damaged"),
        (zipped(STUDY, ZIP_BZIP2), "Compress the study's folder again"),
        (zipped({"items.csv": b""}), "no study.yaml"),
        (zipped({"a/study.yaml": b"", "b/study.yaml": b""}), "2 studies"),
    ],
)
def test_other_zips_are_refused_with_the_cause(file, words):
    with pytest.raises(FlorpError, match=words):
        unpack(file, "it")
