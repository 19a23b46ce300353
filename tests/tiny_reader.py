"""A trigram model that stands in for GPT-2, in a folder that FLORP_MODELS can name."""

import shutil

from analysis.chunks import parse_chunks, plain_text
from analysis.distractors.settings import ENGLISH_MODEL
from analysis.language_models.scorers import Training, load_scorer
from analysis.word_frequencies import zipf_frequencies


def save_tiny_reader(models, sentences):
    lines = [plain_text(parse_chunks(text)) for text in sentences] * 20
    words = [word for word, frequency in zipf_frequencies("en").items() if frequency >= 3.5]
    load_scorer("trigram", training=Training("\n".join([*lines, *words]), models / "store"))
    shutil.copytree(next((models / "store").iterdir()), models / ENGLISH_MODEL)
