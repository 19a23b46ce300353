"""A pretrained model's tokenizer, as a `Vocabulary`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from analysis.language_models.scoring.tokens import Ids, Token, ids_of, is_word


class Subwords:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._words: dict[str, dict[int, str]] = {}
        self.unknown: int | None = tokenizer.unk_token_id

    @cached_property
    def word_starts(self) -> frozenset[int]:
        # Byte-level tokenizers write a space as Ġ, and SentencePiece as ▁.
        mark = self._tokenizer.convert_ids_to_tokens(self.encode("a a")[1].id)[0]
        spelt = self._tokenizer.get_vocab() if mark in "Ġ▁ " else {}
        return frozenset(token for text, token in spelt.items() if text.startswith(mark))

    def encode(self, text: str) -> list[Token]:
        found = self._split(text, return_offsets_mapping=True)
        columns = zip(found["input_ids"], found["offset_mapping"], found.word_ids(), strict=True)
        return [Token(token, start, end, word) for token, (start, end), word in columns]

    def words(self, lead: str) -> Mapping[int, str]:
        if lead not in self._words:
            spelt = self._tokenizer.backend_tokenizer.decode_batch(
                [[at] for at in range(len(self._tokenizer))]
            )
            words = {token: text.strip() for token, text in enumerate(spelt) if is_word(text.strip())}
            before = list(ids_of(self.encode(lead.rstrip(" "))))
            split = self._split([lead + word for word in words.values()])["input_ids"] if words else []
            self._words[lead] = {
                token: word
                for (token, word), ids in zip(words.items(), split, strict=True)
                if ids == [*before, token]
            }
        return self._words[lead]

    def frame(self) -> tuple[Ids, Ids]:
        """The special tokens that stand before and after a text."""
        found = self._tokenizer("a", return_special_tokens_mask=True)
        ids, special = tuple(found["input_ids"]), found["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    def _split(self, text: str | list[str], **options: bool) -> Any:
        return self._tokenizer(text, add_special_tokens=False, split_special_tokens=True, **options)
