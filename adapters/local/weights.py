"""Fetch the default local model once, and keep it as a quantised GGUF file."""

import ctypes
import json
import logging
import os
import tempfile
from pathlib import Path

import gguf
import llama_cpp
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from filelock import FileLock
from huggingface_hub import snapshot_download
from safetensors import safe_open

from skillgrove.domain.errors import SettingsError

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

log = logging.getLogger(__name__)


def default_weights() -> Path:
    """The model's file in the user's cache, made on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "skillgrove"
    target = cache / f"{Path(REPOSITORY).name}-Q4_K_M.gguf"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "weights.lock"):
        if not target.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                full, small = Path(scratch, "full.gguf"), Path(scratch, "small.gguf")
                log.info("1/3 Downloading %s (3.4 GB, once)", REPOSITORY)
                source = _download()
                log.info("2/3 Converting it to GGUF")
                _convert(source, full)
                log.info("3/3 Quantising it to Q4_K_M (about a minute)")
                _quantise(full, small)
                small.replace(target)
    return target


def _download() -> Path:
    wanted = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    try:
        return Path(snapshot_download(REPOSITORY, allow_patterns=wanted))
    except Exception as error:
        raise SettingsError(
            f"Could not download {REPOSITORY} ({error}). Check the network, or use local:PATH.gguf."
        ) from error


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    _add_tokenizer(writer, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(source / "model.safetensors", "np") as tensors:
        for key in tensors.keys():  # noqa: SIM118  (not a mapping)
            name, tensor = str(names.get_name(key, try_suffixes=[".weight"])), tensors.get_tensor(key)
            if count := heads.get(name.split(".")[-2]):
                # ggml rotates adjacent pairs, where the checkpoint rotates two halves of a head.
                tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            writer.add_tensor(name, tensor.astype(np.float32 if tensor.ndim == 1 else np.float16))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(merges)
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((source / "tokenizer_config.json").read_bytes())["chat_template"])


def _quantise(source: Path, target: Path) -> None:
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M
    logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(options)):
        raise SettingsError(f"Could not write {target}. The conversion needs 8 GB of free disk.")
