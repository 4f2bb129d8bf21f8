"""Live progress, for `stream_mode="custom"`."""

from langgraph.config import get_stream_writer


def tell(text: str) -> None:
    get_stream_writer()({"progress": text})
