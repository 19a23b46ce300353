"""Tiny pictures, sounds and videos, made here. `media_files` holds those that Python cannot write."""

import io
import random
import wave
from pathlib import Path
from zipfile import ZipFile

from PIL import Image

from tests.studies import write_study

MADE = Path(__file__).with_name("media_files")
"""A test pattern and a sine tone from ffmpeg's own generators, each half a second long."""


def picture(colour="red", format="PNG", size=(40, 30), **options):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def sound(seconds=0.5, seed=0, rate=8000):
    """Quiet noise."""
    with wave.open(file := io.BytesIO(), "wb") as written:
        written.setparams((1, 1, rate, 0, "NONE", ""))
        noise = random.Random(seed).randbytes(int(seconds * rate))
        written.writeframes(noise.translate(bytes(126 + byte % 4 for byte in range(256))))
    return file.getvalue()


def made(name):
    return (MADE / name).read_bytes()


def zip_of(files):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


MEDIA = {"dog.png": picture(), "cat.png": picture("blue"), "a.wav": sound(), "sounds/long.wav": sound(40)}
SCENES = "item,sentence,scene,recording\n1,A dog.,dog.png,a.wav\n2,A cat.,cat.png,sounds/long.wav\n"
SHOWING = {
    "name": "main",
    "task": "likert",
    "options": {"text": "{sentence}"},
    "items": "items.csv",
    "show": {"picture": "{scene}", "audio": "{recording}"},
}


def write_media_study(folder, files=None, **keys):
    (folder / "sounds").mkdir(parents=True, exist_ok=True)
    return write_study(folder, MEDIA | {"items.csv": SCENES} | (files or {}), **{"blocks": [SHOWING]} | keys)
