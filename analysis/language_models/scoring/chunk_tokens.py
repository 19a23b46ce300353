"""Which tokens each chunk of a text became."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from analysis.chunks import Chunk, plain_text
from analysis.language_models.scoring.tokens import CannotScore, Token, Vocabulary


def tokens_by_chunk(
    vocabulary: Vocabulary, context: str, chunks: Sequence[Chunk]
) -> tuple[str, list[list[Token]]]:
    """Return the whole text, and the tokens of the context and then of each chunk.

    The text is tokenised whole, as the model would meet it, and a space goes with the chunk after it. A token
    that would span two chunks, as happens in scripts without spaces, is broken between them.
    """
    if not chunks:
        raise CannotScore("The text is empty.", code="empty_text")
    pieces = [context.strip(), *(plain_text([chunk]) for chunk in chunks)]
    pieces[1] = (" " if pieces[0] else "") + chunks[0].text
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    breaks = {0, len(text)}
    while True:
        tokens = [token for span in pairwise(sorted(breaks)) for token in _encode(vocabulary, text, *span)]
        owners = [max(bisect_left(ends, token.end), not pieces[0]) for token in tokens]
        starts = ((token, ends[owner - 1]) for token, owner in zip(tokens, owners, strict=True) if owner)
        if not (spanned := {start for token, start in starts if token.start < start} - breaks):
            break
        breaks |= spanned
    grouped: list[list[Token]] = [[] for _ in pieces]
    for token, owner in zip(tokens, owners, strict=True):
        grouped[owner].append(token)
    for chunk, own in zip(chunks, grouped[1:], strict=True):
        if not own:
            raise CannotScore(
                "The chunk '{chunk}' holds nothing that the model can read.",
                code="unreadable_chunk",
                chunk=chunk.text,
            )
    return text, grouped


def _encode(vocabulary: Vocabulary, text: str, start: int, end: int) -> list[Token]:
    # Some tokenizers put a space before a text. After a line break they do not, and no token spans it.
    lead = "\n" if start else ""
    shift = start - len(lead)
    tokens = vocabulary.encode(lead + text[start:end])
    return [
        token._replace(start=max(token.start + shift, start), end=token.end + shift)
        for token in tokens
        if token.end > len(lead) or not lead
    ]
