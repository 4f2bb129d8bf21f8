"""all-MiniLM-L6-v2 (Apache-2.0) as LangChain embeddings, from its ONNX export."""

import numpy as np
from huggingface_hub import hf_hub_download
from langchain_core.embeddings import Embeddings
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


class MiniLM(Embeddings):
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)
        options = SessionOptions()
        options.intra_op_num_threads = 1
        self._session = InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)

    def embed_query(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, given)[0][0].mean(axis=0).tolist()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [*map(self.embed_query, texts)]
