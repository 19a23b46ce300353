"""Draws the pictures and synthesises the speech that the example studies' tables name.

Run `python -m docs.make_example_media`, with espeak-ng and ffmpeg on the path.
"""

import csv
import math
import subprocess
from pathlib import Path

from PIL import Image, ImageDraw

from experiments.spec.files.examples import EXAMPLES

SIDE, RADIUS, FINER = 240, 48, 4
COLOURS = {"circle": "#d55e00", "square": "#0072b2", "triangle": "#009e73", "star": "#e69f00"}
AS_SMALL_MP3 = ["-ac", "1", "-ar", "22050", "-b:a", "32k", "-map_metadata", "-1", "-bitexact"]


def files_named(example: str, column: str) -> dict[Path, dict[str, str]]:
    with (EXAMPLES / example / "items.csv").open(encoding="utf-8") as table:
        return {EXAMPLES / example / row[column]: row for row in csv.DictReader(table)}


def draw_shape(canvas: ImageDraw.ImageDraw, shape: str, x: float, y: float, radius: float) -> None:
    if shape == "circle":
        canvas.circle((x, y), 0.9 * radius, COLOURS[shape])
    elif shape == "star":
        corners = [(radius * (0.45 if n % 2 else 1), n * math.pi / 5) for n in range(10)]
        canvas.polygon([(x + r * math.sin(a), y - r * math.cos(a)) for r, a in corners], COLOURS[shape])
    else:
        canvas.regular_polygon((x, y, radius), {"square": 4, "triangle": 3}[shape], fill=COLOURS[shape])


def draw_picture(file: Path) -> None:
    """The file's name has the upper shape and then the lower one."""
    picture = Image.new("RGB", (SIDE * FINER, SIDE * FINER), "white")
    for shape, height in zip(file.stem.split("-"), (0.28, 0.74), strict=True):
        draw_shape(ImageDraw.Draw(picture), shape, FINER * SIDE / 2, FINER * SIDE * height, FINER * RADIUS)
    picture.reduce(FINER).quantize(16).save(file, optimize=True)


def speak(file: Path, words: str) -> None:
    speech = subprocess.check_output(["espeak-ng", "-v", "en-gb", "-s", "150", "--stdout", words])
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", "-", *AS_SMALL_MP3, file], input=speech, check=True)


def main() -> None:
    for file in files_named("picture_choice", "target") | files_named("picture_choice", "competitor"):
        file.parent.mkdir(exist_ok=True)
        draw_picture(file)
    for file, row in files_named("listening", "recording").items():
        file.parent.mkdir(exist_ok=True)
        speak(file, row["transcript"])


if __name__ == "__main__":
    main()
