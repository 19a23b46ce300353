import hashlib
import io
import random
import struct
import unicodedata

import pytest
from PIL import Image

from analysis.errors import FlorpError
from experiments.spec.files import media
from experiments.spec.files.archive import media_in_zip, open_folder, pack_in_pieces
from experiments.spec.files.folder import FolderInMemory, FolderOnDisk, write_folder
from tests.media import made, picture, sound, unzipped, zip_of

SVG = b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" %s</svg>'
TURNED = Image.Exif()
TURNED[0x0112] = 6
USABLE = {
    "png": (picture(), "picture", "image/png", 40, 30, 0),
    "jpeg": (picture(format="JPEG"), "picture", "image/jpeg", 40, 30, 0),
    "turned jpeg": (picture(format="JPEG", exif=TURNED), "picture", "image/jpeg", 30, 40, 0),
    "gif": (picture(format="GIF"), "picture", "image/gif", 40, 30, 0),
    "webp": (picture(format="WEBP"), "picture", "image/webp", 40, 30, 0),
    "svg": (SVG % b'width="1in" viewBox="0 0 20 10">', "picture", "image/svg+xml", 96, 48, 0),
    "wav": (sound(), "audio", "audio/wav", 0, 0, 0.5),
    "mp3": (made("tone.mp3"), "audio", "audio/mpeg", 0, 0, 0.5),
    "m4a": (made("tone.m4a"), "audio", "audio/mp4", 0, 0, 0.5),
    "flac": (made("tone.flac"), "audio", "audio/flac", 0, 0, 0.5),
    "mp4": (made("pattern.mp4"), "video", "video/mp4", 32, 16, 0.5),
    "turned mp4": (made("turned.mp4"), "video", "video/mp4", 16, 32, 0.5),
    "fragments": (made("fragments.mp4"), "video", "video/mp4", 32, 16, 0.5),
}


def medium_of(content):
    return FolderInMemory({"it.bin": content}).medium("it.bin")


def fault_of(folder, name):
    with pytest.raises(FlorpError) as error:
        folder.medium(name)
    return error.value.message


@pytest.fixture(params=["disk", "memory"])
def folder_with(request, tmp_path):
    def on_disk(files):
        write_folder(tmp_path, files)
        return FolderOnDisk(tmp_path)

    return on_disk if request.param == "disk" else FolderInMemory


@pytest.mark.parametrize("name", USABLE)
def test_a_file_is_known_by_its_contents(name):
    content, *facts, seconds = USABLE[name]
    found = medium_of(content)
    assert [found.kind, found.content_type, found.width, found.height] == facts
    assert (found.digest, found.size) == (hashlib.sha256(content).hexdigest(), len(content))
    assert found.seconds == pytest.approx(seconds, abs=0.03)


@pytest.mark.parametrize("name", USABLE)
def test_a_file_that_is_cut_short_is_named(name):
    content = USABLE[name][0]
    for length in (0, 12, len(content) // 2, len(content) * 3 // 4):
        fault = fault_of(FolderInMemory({"it": content[:length]}), "it")
        assert fault.code in ("damaged_medium", "no_medium") and fault.startswith("it is damaged")


def test_an_mp3_that_ends_between_frames_is_cut_short_and_one_with_a_closing_tag_is_not():
    whole = made("tone.mp3")
    assert fault_of(FolderInMemory({"it": whole[: -72 * 4]}), "it").code == "damaged_medium"
    assert medium_of(whole + b"TAG" + bytes(125)).seconds == medium_of(whole).seconds


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("name", USABLE)
def test_no_damage_gives_anything_but_a_fault(name):
    rng, refused = random.Random(name), 0
    for _ in range(150):
        content = bytearray(USABLE[name][0])
        for _ in range(3):
            content[rng.randrange(min(len(content), rng.choice([60, 1500])))] = rng.choice([0, 1, 128, 255])
        try:
            found = medium_of(bytes(content))
            assert found.seconds >= 0 and found.width >= 0
        except FlorpError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (picture(format="TIFF"), "(TIFF). Convert it to PNG or JPEG"),
        (b"\0\0\0\x18ftypheic" + bytes(40), "(HEIC)"),
        (SVG % b'><image href="dog.png"/>', "links to another picture"),
        (made("tone.ogg"), "(Ogg). Convert it to MP3"),
        (made("tone.webm"), "(WebM). Convert it to MP3"),
        (sound()[:20] + struct.pack("<H", 2) + sound()[22:], "compressed WAV"),
        (made("full-colour.mp4"), "4:4:4 colour). Convert it to MP4 with 8-bit H.264"),
        (made("part-2.mp4"), "MPEG-4 Part 2"),
        (made("pattern.mp4").replace(b"avc1\0", b"hvc1\0"), "HEVC"),
        (b"<!doctype html><p>Not found", "is no picture, audio or video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_some_browser_cannot_play_is_named(content, words):
    assert words in fault_of(FolderInMemory({"it.png": content}), "it.png")


def test_names_are_matched_as_on_any_computer(folder_with):
    folder = folder_with({unicodedata.normalize("NFD", "Img/Été.PNG"): picture(), "b.wav": sound()})
    found = folder.medium(".\\img\\été.png")
    assert folder.media == {".\\img\\été.png": found} and list(folder.media_files) == ["img/été.png"]
    with folder.media_files["img/été.png"].open() as file:
        assert file.read() == picture() and not folder.used
    assert "did you mean 'b.wav'" in fault_of(folder, "sounds/b.mp3")
    assert fault_of(folder, "../b.wav").code == "outside_folder"


def test_names_that_differ_in_case_never_share_a_file():
    folder = FolderInMemory({"s.wav": sound(seed=1), "S.wav": sound(seed=2), "z.wav": sound()})
    assert folder.medium("s.wav") != folder.medium("S.wav")
    assert fault_of(folder, "s.WAV").code == "ambiguous_medium"
    folder.medium("z.wav")
    assert fault_of(folder, "Z.wav").code == "medium_named_twice"


def test_a_link_out_of_the_folder_is_refused_and_a_changed_file_is_read_again(tmp_path):
    write_folder(tmp_path, {"secret.png": picture(), "study/a.png": picture()})
    (tmp_path / "study/b.png").symlink_to(tmp_path / "secret.png")
    assert fault_of(FolderOnDisk(tmp_path / "study"), "b.png").code == "outside_folder"
    assert FolderOnDisk(tmp_path / "study").medium("a.png").width == 40
    (tmp_path / "study/a.png").write_bytes(picture(size=(400, 300)))
    assert FolderOnDisk(tmp_path / "study").medium("a.png").width == 400


@pytest.mark.parametrize(("limit", "most"), [("MAX_MEDIA_FILES", 1), ("MAX_MEDIA_BYTES", 5000)])
def test_media_past_the_limits_are_refused(folder_with, monkeypatch, limit, most):
    monkeypatch.setattr(media, limit, most)
    folder = folder_with(files := {"a.wav": sound(), "b.wav": sound()})
    folder.medium("a.wav")
    assert fault_of(folder, "b.wav").code == "too_many_media"
    with pytest.raises(FlorpError, match="Unpacked, it would hold more"):
        media_in_zip(io.BytesIO(zip_of(files)), "it")


def test_a_zip_gives_its_media_and_they_are_packed_again():
    files = {"study.yaml": b"format: 1", "a/long.wav": sound(300), "b.png": picture()}
    folder = open_folder(io.BytesIO(zip_of({f"x/{name}": files[name] for name in files})), "it")
    assert list(folder.files) == ["study.yaml"] and folder.read("b.png") == picture()
    pieces = list(pack_in_pieces("y", folder.files, folder.offered))
    assert unzipped(b"".join(pieces)) == {f"y/{name}": files[name] for name in files} and len(pieces) > 1


def test_a_zip_of_media_may_hold_much_else_and_one_damaged_entry_spares_the_rest():
    others = {f"{number}.TextGrid": b"" for number in range(1001)}
    content = zip_of(others | {"a.wav": sound(seed=1), "b.wav": sound(seed=2)})
    damaged = content.replace(sound(seed=1)[-50:], bytes(50))
    usable, faults = media.sort_out(media_in_zip(io.BytesIO(damaged), "it"))
    assert list(usable) == ["b.wav"] and "a.wav is damaged in the zip" in faults["a.wav"]
