"""Has a user's fine-tuned encoder judge the pages on which the small noise model is in doubt."""

from __future__ import annotations

import asyncio
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from newsloom.errors import MissingExtraError
from newsloom.extraction.classify import is_doubtful, with_second_opinion
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.models.noise import ENCODER_FOLDER, ENCODER_KEY
from newsloom.records import Article

if TYPE_CHECKING:
    from newsloom.reader.encoder import Encoder

# A tokenizer cannot be used by two threads at once, and the encoder is to be loaded only once.
_ONE_AT_A_TIME = threading.Lock()


async def judge_if_doubtful(article: Article, models: Models) -> Article:
    """The article with its final kind. Without an encoder, or without doubt, it is returned at once as it is."""
    if ENCODER_KEY not in models.noise or not is_doubtful(article):
        return article
    return await asyncio.to_thread(_judge, article, models)


def _judge(article: Article, models: Models) -> Article:
    with _ONE_AT_A_TIME:
        probabilities = _encoder_of(models).probabilities([(article.body, article.title)])
    return with_second_opinion(article, probabilities[0].tolist())


@lru_cache(maxsize=1)
def _encoder_of(models: Models) -> Encoder:
    try:
        from newsloom.reader.encoder import Encoder
    except ImportError as error:
        raise MissingExtraError.for_extra("train", Message("this models folder has an encoder")) from error
    return Encoder.load(models.noise_file.path.parent / ENCODER_FOLDER)
