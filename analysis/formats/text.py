"""Turning a file's bytes into text."""

import codecs
import io
import re

import chardet

from analysis.fault_locations import file_fault, in_file
from analysis.messages import Message


def encoding_of(content: bytes) -> str:
    """Guess the encoding. If chardet finds none, use UTF-8, so that decoding names the faulty line."""
    content = _non_ascii_lines(content)
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=len(content) + 1,
    )
    return found["encoding"] or "utf-8"


def _non_ascii_lines(content: bytes) -> bytes:
    """Keep the lines that are not ASCII, since many English rows would outweigh a few in another language.

    The first two lines stay, or a lone accent in English would look foreign. UTF-16 is left whole, because
    it cannot be split at newline bytes.
    """
    if (
        content.isascii()
        or b"\0" in content
        or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    ):
        return content
    lines = enumerate(io.BytesIO(content))
    return b"".join(line for number, line in lines if number < 2 or not line.isascii())


def decode(content: bytes, name: str, encoding: str | None = None, *, first_line: int = 1) -> str:
    """The text of the file called `name`, without a byte-order mark."""
    encoding = encoding or encoding_of(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise file_fault(
            name,
            "there is no encoding '{encoding}'. Use a name such as utf-8, cp1251 or shift_jis.",
            code="no_such_encoding",
            encoding=encoding,
        ) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + first_line
        if getattr(error, "reason", "") == "unexpected end of data":
            said = "the file is cut off in the middle of a letter. Save or copy it again."
            code = "file_cut_off"
        else:
            said = "this is not {encoding} text. Save it as UTF-8, or name its encoding."
            code = "wrong_encoding"
        raise file_fault(name, said, code=code, line=line, encoding=encoding) from None


def encoding_notes(text: str, name: str, guessed: str) -> list[Message]:
    """For a guessed encoding other than Unicode, a note that quotes the first non-ASCII letters."""
    if guessed.lower().startswith("utf") or not (found := re.search(r"[^\0-\x7f]", text)):
        return []
    before = text[max(0, found.start() - 12) : found.start()].split("\n")[-1]
    note = Message(
        "read as {encoding}, as in '{sample}'. If that looks wrong, name its encoding, or save it as UTF-8.",
        code="encoding_guessed",
        severity="note",
        encoding=guessed,
        sample=before + text[found.start() : found.start() + 24].splitlines()[0],
    )
    return [in_file(name, note)]


def exact_encoding(content: bytes, encoding: str | None = None) -> str:
    """The codec in which the file's text, with any byte-order mark, encodes to the same bytes again."""
    # Plain ASCII is treated as UTF-8, so that any text can be added to the file.
    is_ascii = content.isascii() and b"\0" not in content
    codec = codecs.lookup(encoding or ("utf-8" if is_ascii else encoding_of(content))).name
    if codec in ("utf-16", "utf-32"):
        is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return f"{codec}-be" if is_big_endian else f"{codec}-le"
    return codec.removesuffix("-sig")
