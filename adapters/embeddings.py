"""The user's embedding model, made safe to call from a request."""

from collections.abc import Callable
from functools import cached_property

from langchain_core.embeddings import Embeddings

from skillgrove.adapters.deadline import within
from skillgrove.domain.errors import ModelCallError
from skillgrove.domain.pause import Pause
from skillgrove.domain.words import clip, single_spaced

QUERY_SECONDS, PAUSE_SECONDS = 2, 30
_MOST_CHARS = 2_000


class Guarded(Embeddings):
    """It is sent no secret. After a query that failed or was slow it is left alone for a while, so that few wait."""

    def __init__(self, given: Embeddings | str, redact: Callable[[str], str], seconds: float) -> None:
        self._given, self._redact, self._seconds = given, redact, seconds
        self._pause = Pause()

    @cached_property
    def _model(self) -> Embeddings:
        if not isinstance(self._given, str):
            return self._given
        from langchain.embeddings import init_embeddings  # slow to import

        return init_embeddings(self._given)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        try:
            return within(self._seconds, lambda: self._model.embed_documents([*map(self._sent, texts)]), "check it")
        except Exception as error:
            raise ModelCallError(self._cause(error)) from error

    def embed_query(self, text: str) -> list[float]:
        if cause := self._pause.cause:
            raise ModelCallError(cause)
        try:
            return within(QUERY_SECONDS, lambda: self._model.embed_query(self._sent(text)), "check it")
        except Exception as error:
            self._pause.begin(cause := self._cause(error), PAUSE_SECONDS)
            raise ModelCallError(cause) from error

    def _sent(self, text: str) -> str:
        return clip(self._redact(clip(text, 10 * _MOST_CHARS)), _MOST_CHARS)

    def _cause(self, error: Exception) -> str:
        return f"The embedding model failed: {clip(self._redact(single_spaced(error)), 300)}"
