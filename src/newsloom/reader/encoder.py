"""A pretrained text encoder with a head that tells news from noise. Importing this module imports PyTorch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from newsloom.errors import InputError
from newsloom.models import load_weights, save_weights
from newsloom.models.noise import KINDS
from newsloom.page.arrays import Floats

# Sized for training on two cores in a quarter of an hour.
_MAX_TOKENS = 64
BATCH_SIZE = 16
# More than _MAX_TOKENS can cover, so that the tokenizer is spared the rest.
_MAX_CHARS = 600
_HEAD_FILE = "head.npz"

TextAndTitle = tuple[str, str | None]


class Encoder:
    """Made from a Hugging Face name or a folder, with a head that is not yet trained."""

    def __init__(self, name: str) -> None:
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.model = AutoModel.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise InputError(
                "cannot load the encoder {name}: {cause}", name=name, cause=str(error).splitlines()[0]
            ) from error
        self.head = torch.nn.Linear(self.model.config.hidden_size, len(KINDS))

    @classmethod
    def load(cls, folder: Path) -> Encoder:
        """The encoder that `save` wrote."""
        # Checked first, since the name of a missing folder would be looked up on the model hub.
        if not (folder / _HEAD_FILE).is_file():
            raise InputError("{path} is damaged, or is no model of newsloom's; train it again", path=folder)
        head = load_weights(folder / _HEAD_FILE)
        encoder = cls(str(folder))
        encoder.head.load_state_dict({name: torch.from_numpy(head[name]) for name in ("weight", "bias")})
        return encoder

    def save(self, folder: Path) -> None:
        """Writes the tokenizer, the model and the head, in formats that run no code when loaded."""
        self.tokenizer.save_pretrained(folder)
        self.model.save_pretrained(folder)
        save_weights(folder / _HEAD_FILE, {name: each.numpy() for name, each in self.head.state_dict().items()})

    def probabilities(self, texts: Sequence[TextAndTitle]) -> Floats:
        """A row for each text, with a column for each of `KINDS`."""
        with torch.no_grad():
            logits = [self.logits(texts[start : start + BATCH_SIZE]) for start in range(0, len(texts), BATCH_SIZE)]
        return torch.cat(logits).softmax(dim=1).numpy()

    def logits(self, texts: Sequence[TextAndTitle]) -> torch.Tensor:
        """The head's output for the mean of each text's token vectors."""
        joined = [f"{title or ''}\n{text[:_MAX_CHARS]}" for text, title in texts]
        tokens = self.tokenizer(joined, truncation=True, max_length=_MAX_TOKENS, padding=True, return_tensors="pt")
        mask = tokens["attention_mask"][:, :, None]
        logits: torch.Tensor = self.head((self.model(**tokens).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1))
        return logits
