"""A masked model's states at a blank: with each choice in it, and with the mask."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from analysis.base import Progress
from analysis.errors import FlorpError
from analysis.language_models.loading import find_model
from analysis.language_models.requests import Choice, OpenBlank
from analysis.language_models.scoring.batches import Row
from analysis.language_models.scoring.engine import Engine
from analysis.language_models.scoring.masked import MaskedQueryBuilder
from analysis.language_models.scoring.predictions import Read
from analysis.language_models.scoring.pretrained import builder_and_network
from analysis.language_models.scoring.tokens import CannotScore, Ids, ids_of
from analysis.language_models.scoring.transformer import Transformer
from analysis.language_models.settings import ScoringSettings
from analysis.passages import Blank


class StateRecorder(Transformer):
    """Keeps the states at the places that are read, so that one pass gives scores and states."""

    layer = -1
    states: dict[tuple[Ids, int], np.ndarray]

    def run(self, batch: list[Row], last: Sequence[Any], **options: bool) -> tuple[torch.Tensor, Any]:
        logits, output = super().run(batch, last, output_hidden_states=True)
        for row, states in zip(batch, output.hidden_states[self.layer], strict=False):
            self.states |= {(tuple(row.ids), at): states[at].cpu().numpy().copy() for at in row.reads}
        return logits, output


class Masked(NamedTuple):
    state: np.ndarray
    choice: Choice


class StateReader:
    def __init__(self, name: str, layer: int | None) -> None:
        files = find_model(name)
        builder, network = builder_and_network(files, ScoringSettings(), StateRecorder)
        if not isinstance(builder, MaskedQueryBuilder):
            raise FlorpError(
                "The model '{name}' reads from left to right, and has no mask. Name a masked model, such as "
                "FacebookAI/roberta-base.",
                code="not_a_masked_model",
                name=name,
            )
        layers = network.config.num_hidden_layers
        if layer and layer > layers:
            raise FlorpError(
                "The model '{name}' has {layers} layers. Set 'layer' to one of them.",
                code="no_such_layer",
                name=name,
                layers=layers,
            )
        network.layer, network.states = layer or layers, {}
        self.builder, self.network, self.revision = builder, network, files.revision

    def can_read(self, blank: Blank) -> bool:
        try:
            self.builder.fit(blank)
        except CannotScore:
            return False
        return True

    def substituted(self, blanks: Sequence[Blank], progress: Progress) -> np.ndarray:
        """Return a state for each choice of each blank, averaged over the choice's tokens."""
        words = []
        for each in (filled for blank in blanks for filled in self.builder.fit(blank)):
            ids = self.builder.opening + ids_of(each.tokens) + self.builder.closing
            first = len(self.builder.opening) + len(each.left)
            words.append([Read(ids, at, token.id) for at, token in enumerate(each.choice, first)])
        self.network.read([read for word in words for read in word], progress)
        return np.array([np.mean([self.network.states[read[:2]] for read in word], axis=0) for word in words])

    def masked(self, blanks: Sequence[Blank], progress: Progress) -> list[Masked]:
        """The state under a single mask, and the choices' scores."""
        choices = Engine(self.builder, self.network, 0, self.revision, {}).score(blanks, progress)
        masks = [self.builder.open_blank(OpenBlank(each.before, each.after))[0].reads[0] for each in blanks]
        unseen = [read._replace(token=0) for read in masks if read[:2] not in self.network.states]
        self.network.read(unseen, lambda fraction, message: progress(1, message))
        found = []
        for read, choice in zip(masks, choices, strict=True):
            if not isinstance(choice, Choice):
                raise FlorpError(
                    "The model gives no finite numbers. Its weights may be damaged.", code="damaged_weights"
                )
            found.append(Masked(self.network.states[read[:2]], choice))
        return found
