"""Runs a small BERT cross-encoder in numpy. It scores a question and a passage by reading them together."""

from __future__ import annotations

import json
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fetchwell.core.budget import spend

ARCHITECTURE = "BertForSequenceClassification"

Matrix = NDArray[np.float32]
Pair = tuple[list[int], int]
"""The tokens of a question and a passage, and how many of them are the question's."""


class CrossEncoder:
    def __init__(self, config: Path, weights: Path) -> None:
        self._config = json.loads(config.read_bytes())
        self._weights = {name.removeprefix("bert."): each for name, each in _tensors(weights).items()}
        if len(self._weights["classifier.weight"]) != 1:
            raise ValueError("it gives several scores for a pair")

    def scores(self, pairs: list[Pair]) -> Matrix:
        """The tokens of all pairs are the rows of one matrix, so there is no padding."""
        spans = list(pairwise(accumulate((len(tokens) for tokens, _ in pairs), initial=0)))
        places = [np.arange(len(tokens)) for tokens, _ in pairs]
        inputs = {
            "word": np.concatenate([tokens for tokens, _ in pairs]),
            "position": np.concatenate(places),
            "token_type": np.concatenate([at >= asked for at, (_, asked) in zip(places, pairs, strict=True)]),
        }
        rows = [
            self._weights[f"embeddings.{name}_embeddings.weight"][at.astype(int)]
            for name, at in inputs.items()
        ]
        states = self._normalised("embeddings", np.sum(rows, axis=0))
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            spend()
            states = self._layer(f"encoder.layer.{number}", states, spans, is_last=number == layers - 1)
        return self._dense("classifier", np.tanh(self._dense("pooler.dense", states)))[:, 0]

    def _layer(self, name: str, states: Matrix, spans: list[tuple[int, int]], *, is_last: bool) -> Matrix:
        """The score is read from each pair's first token, so the last layer works out no other."""
        heads = self._config["num_attention_heads"]
        wanted = states[[start for start, _ in spans]] if is_last else states
        queries, keys, values = (
            self._dense(f"{name}.attention.self.{part}", rows).reshape(len(rows), heads, -1).swapaxes(0, 1)
            for part, rows in (("query", wanted), ("key", states), ("value", states))
        )
        queries *= queries.shape[-1] ** -0.5
        attended = []
        for number, (start, end) in enumerate(spans):
            own = slice(number, number + 1) if is_last else slice(start, end)
            weights = queries[:, own] @ keys[:, start:end].swapaxes(1, 2)
            weights = np.exp(weights - weights.max(axis=-1, keepdims=True))
            attended.append(weights @ values[:, start:end] / weights.sum(axis=-1, keepdims=True))
        mixed = np.concatenate(attended, axis=1).swapaxes(0, 1).reshape(wanted.shape)
        states = self._normalised(
            f"{name}.attention.output", wanted + self._dense(f"{name}.attention.output.dense", mixed)
        )
        inner = _gelu(self._dense(f"{name}.intermediate.dense", states))
        return self._normalised(f"{name}.output", states + self._dense(f"{name}.output.dense", inner))

    def _dense(self, name: str, rows: Matrix) -> Matrix:
        result: Matrix = rows @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, name: str, rows: Matrix) -> Matrix:
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt((rows * rows).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        return rows * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(rows: Matrix) -> Matrix:
    """By the usual approximation with tanh, as numpy has no erf."""
    gate = np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows))
    gate += 1
    gate *= rows
    gate *= 0.5
    return gate


def _tensors(path: Path) -> dict[str, Matrix]:
    from safetensors.numpy import load_file

    return {name: each.astype(np.float32, copy=False) for name, each in load_file(path).items()}
