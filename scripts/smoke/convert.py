# mypy: disable-error-code="import-not-found"
"""Download a SmolLM2 model and write it as an 8-bit GGUF file: convert.py REPOSITORY OUTPUT

llama.cpp's own converter needs PyTorch and is missing from conda-forge's build. This one runs in an
environment that `prepare` makes for it, which keeps its imports out of the project's dependencies.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

Json = dict[str, Any]


def describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if it in controls else gguf.TokenType.NORMAL for it in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def head_size(config: Json) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def read_weights(safetensors: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Read by hand, because NumPy has no bfloat16. Such a number is the upper half of a float32."""
    with safetensors.open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = file.read()
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 can be converted")
        halves = np.frombuffer(data[slice(*entry["data_offsets"])], np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave_halves(weights: np.ndarray, rows_per_head: int) -> np.ndarray:
    """The checkpoint rotates a head's first half against its second; llama.cpp rotates neighbouring rows."""
    order = np.arange(len(weights)).reshape(-1, 2, rows_per_head // 2).transpose(0, 2, 1)
    return weights[order.ravel()]


def add_weights(writer: gguf.GGUFWriter, config: Json, safetensors: Path) -> None:
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_weights(safetensors):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave_halves(weights, head_size(config))
        precision = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
        gguf_name = gguf_names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(gguf_name, gguf.quants.quantize(weights, precision), raw_dtype=precision)


def convert(repository: str, output: str) -> None:
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(snapshot_download(repository, allow_patterns=files))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, config, json.loads((folder / "tokenizer.json").read_bytes()))
    add_weights(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
