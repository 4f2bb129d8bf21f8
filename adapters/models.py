"""Chat models by name."""

from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from skillgrove.domain.errors import SettingsError
from skillgrove.domain.words import single_spaced


def chat_model(name: str, **options: Any) -> BaseChatModel:
    """A chat model: `provider:name` as LangChain knows it, `local`, or `local:PATH.gguf`.

    For any OpenAI-compatible server, use `openai:name` and set OPENAI_BASE_URL. `options` go to the model's class.
    """
    provider, _, rest = name.partition(":")
    if provider == "local":
        return _local(rest, options)
    from langchain.chat_models import init_chat_model  # slow to import

    try:
        model: BaseChatModel = init_chat_model(name, **options)
    except Exception as error:
        cause = single_spaced(error)[:300]
        cause = cause if rest else "Write it as provider:name, such as openai:gpt-5-mini, or as local."
        raise SettingsError(f"The model {name!r} cannot be set up. {cause}") from error
    return model


def _local(file: str, options: dict[str, Any]) -> BaseChatModel:
    if file and not Path(file).expanduser().is_file():
        raise SettingsError(f"There is no file {file}. Give a GGUF file, or just `local`.")
    try:
        from skillgrove.adapters.local.chat import ChatLocal
        from skillgrove.adapters.local.weights import default_weights
    except ImportError as error:
        raise SettingsError(
            'A local model needs the `local` extra: run pip install ".[local]" in the clone.'
        ) from error
    return ChatLocal(path=Path(file).expanduser() if file else default_weights(), **options)
