"""Turning a file's bytes into text."""

import codecs

from charset_normalizer import CharsetMatch, from_bytes

from analysis.errors import FlorpError

# In order of preference. Left to guess among all encodings, the library misreads short Windows-1252 files.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """The text of the file called `name`, without a byte-order mark."""
    if encoding:
        return _decode_as(content, name, encoding)
    return str(_best_match(content, name)).removeprefix("\ufeff")


def exact_encoding(content: bytes, name: str, encoding: str | None = None) -> str:
    """The codec in which the file's text, with any byte-order mark, encodes to the same bytes again."""
    codec = codecs.lookup(encoding or _best_match(content, name).encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        return (
            f"{codec}-be" if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else f"{codec}-le"
        )
    return codec


def _best_match(content: bytes, name: str) -> CharsetMatch:
    # IPA, glosses and lists of accented words look like noise to the library, hence the threshold.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=1000, preemptive_behaviour=False)
    best = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if best is None:
        raise FlorpError(
            f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8, or name its encoding."
        )
    return best


def _decode_as(content: bytes, name: str, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise FlorpError(
            f"{name}: there is no encoding '{encoding}'. Use a name such as utf-8, cp1251 or shift_jis."
        ) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FlorpError(
            f"{name}, line {line}: this is not {encoding} text. Save it as UTF-8, or name its encoding."
        ) from None
