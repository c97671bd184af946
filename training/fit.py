"""Fits the network's weights to examples, with PyTorch."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from fetchwell.conversion.html.selection.scoring.features import Features
from fetchwell.conversion.html.selection.scoring.network import Algebra, f2, forward, rows_by_hash
from fetchwell.conversion.html.selection.scoring.ranges import Ranges
from training.examples import Example, View, joined
from training.fingerprint import fingerprint

SET_WEIGHTS = {"articles": 2.0, "chinese-articles": 2.0, "chinese-forums": 2.0, "snippets": 1.0, "docs": 0.6}
F2_WEIGHT = 2.0
SNIPPETS_WEIGHT = 0.8
EARLY_WEIGHT = 0.3
"""For the scores of the steps before the last."""


@dataclass(frozen=True)
class Plan:
    """Chosen by cross-validation. A narrower network, fewer features and longer training each lost recall."""

    embedding: int = 16
    width: int = 48
    message: int = 16
    steps: int = 3
    epochs: int = 32
    batch: int = 8
    rate: float = 4e-3
    decay: float = 0.1
    dropout: float = 0.1
    forget: float = 0.65
    """The share of names and words that are treated as unknown, as they would be on a new site."""
    pruned: float = 0.7
    """How often a pruned copy stands in for a page."""
    min_sites: int = 15
    seed: int = 1


class TorchAlgebra(Algebra):
    def __init__(self, dropout: float) -> None:
        self._dropout = dropout

    def join(self, *columns: torch.Tensor) -> torch.Tensor:
        return torch.cat(columns, 1)

    def rows(self, array: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
        return array.index_select(0, indices)

    def running_totals(self, array: torch.Tensor) -> torch.Tensor:
        return functional.pad(array.cumsum(0), (0, 0, 1, 0))

    def sizes(self, ranges: Ranges) -> torch.Tensor:
        return (ranges.end - ranges.start).float()[:, None]

    def product(self, array: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
        return array @ matrix

    def logistic(self, array: torch.Tensor) -> torch.Tensor:
        return array.sigmoid()

    def activate(self, array: torch.Tensor) -> torch.Tensor:
        # One mask for all rows: pooling would average independent masks away.
        return array.relu() * functional.dropout(torch.ones(array.shape[1]), self._dropout)


def fit(examples: list[Example], plan: Plan) -> dict[str, np.ndarray]:
    """The arrays of a model file."""
    torch.set_num_threads(1)
    torch.manual_seed(plan.seed)
    random = np.random.default_rng(plan.seed)
    known = {field: _vocabulary(examples, field, plan.min_sites) for field in ("names", "words")}
    rows = {field: rows_by_hash(hashes) for field, hashes in known.items()}
    weights = _initial_weights(examples[0].whole.features, known, plan)
    optimiser = torch.optim.AdamW(weights.values(), plan.rate, weight_decay=plan.decay, fused=True)
    updates = plan.epochs * len(examples) // plan.batch
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, plan.rate, updates, pct_start=0.1)
    scales = {layer: _scale(examples, f"{layer}_numbers") for layer in ("piece", "group")}
    importance = _importance(examples)
    for indices in random.choice(len(examples), (updates, plan.batch), p=importance):
        views = [_view_of(examples[index], plan, random) for index in indices]
        batch = joined([_with_rows(view.features, rows, plan.forget, random) for view in views])
        odds = forward(_tensors(batch), _for_raw_numbers(weights, scales), TorchAlgebra(plan.dropout))
        by_page = odds.split([len(view.labels.sizes) for view in views])
        optimiser.zero_grad()
        (sum(map(_loss, by_page, views)) / plan.batch).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    arrays = {
        name: weight.detach().numpy().astype(np.float16)
        for name, weight in _for_raw_numbers(weights, scales).items()
    }
    arrays |= {f"known_{field}": hashes for field, hashes in known.items()}
    return arrays | {"known_features": fingerprint()}


def _vocabulary(examples: list[Example], field: str, min_sites: int) -> np.ndarray:
    """What occurs on many sites. The rest could only teach the network to recognise a site."""
    by_site = defaultdict(set)
    for example in examples:
        by_site[example.sample.site].update(getattr(example.whole.features, field).tolist())
    sites = Counter(value for values in by_site.values() for value in values)
    least = min_sites * (3 if field == "words" else 1)
    return np.array(sorted(value for value, count in sites.items() if count >= least), np.uint32)


def _importance(examples: list[Example]) -> np.ndarray:
    """Small sets count for more, and the pages of a much-sampled site for less."""
    samples = [example.sample for example in examples]
    pages = Counter(sample.site for sample in samples)
    weights = np.array(
        [SET_WEIGHTS.get(sample.dataset, 1.0) / pages[sample.site] ** 0.3 for sample in samples]
    )
    return weights / weights.sum()


def _view_of(example: Example, plan: Plan, random: np.random.Generator) -> View:
    return (
        example.pruned[random.integers(len(example.pruned))]
        if random.random() < plan.pruned
        else example.whole
    )


def _initial_weights(page: Features, known: dict[str, np.ndarray], plan: Plan) -> dict[str, torch.Tensor]:
    width, message = plan.width, plan.message
    layers = {
        "piece": page.piece_numbers.shape[1] + 3 * plan.embedding,
        "group": page.group_numbers.shape[1] + plan.embedding,
    }
    weights = {field: torch.randn(len(hashes) + 1, plan.embedding) * 0.02 for field, hashes in known.items()}
    for step in range(plan.steps):
        layers |= {f"up{step}": width + 2 * message + 4, f"down{step}": width + 5 * message}
        weights |= {f"{way}{step}": torch.randn(width, message) / width**0.5 for way in ("send", "reply")}
    for name, inputs in layers.items():
        weights[name] = torch.randn(inputs, width) / inputs**0.5 * 0.7
        weights[f"{name}_bias"] = torch.zeros(width)
    weights |= {f"score{step}": torch.randn(width, 1) * 0.02 for step in range(plan.steps)}
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _scale(examples: list[Example], field: str) -> tuple[torch.Tensor, torch.Tensor]:
    numbers = torch.from_numpy(
        np.concatenate([getattr(example.whole.features, field) for example in examples[::4]])
    )
    return numbers.mean(0), 1.5 * numbers.std(0) + 0.2


def _for_raw_numbers(weights: dict[str, torch.Tensor], scales: dict[str, tuple]) -> dict[str, torch.Tensor]:
    """Weights are learnt for standardised numbers. Merging that into them saves doing it for every page."""
    merged = dict(weights)
    for layer, (mean, spread) in scales.items():
        scaled = weights[layer][: len(mean)] / spread[:, None]
        merged[layer] = torch.cat((scaled, weights[layer][len(mean) :]))
        merged[f"{layer}_bias"] = weights[f"{layer}_bias"] - mean @ scaled
    return merged


def _with_rows(
    page: Features, rows: dict[str, np.ndarray], forget: float, random: np.random.Generator
) -> Features:
    changes = {}
    for field, table in rows.items():
        found = table[getattr(page, field)].astype(np.int64)
        remembered = random.random(1024) > random.uniform(0, 2 * forget)
        changes[field] = found * remembered[found % 1024]
    return page._replace(**changes)


def _tensors(page: Features) -> Features:
    return Features(
        *(Ranges(*map(torch.from_numpy, v)) if isinstance(v, Ranges) else torch.from_numpy(v) for v in page)
    )


def _loss(odds: torch.Tensor, view: View) -> torch.Tensor:
    """Cross-entropy, with every page counting alike, less a smooth form of the page's F2, at every step."""
    shares, sizes = torch.from_numpy(view.labels.shares).float(), torch.from_numpy(view.labels.sizes).float()
    weights = sizes.sqrt()
    weights /= (weights.sum() * (weights @ shares)).sqrt()
    losses = weights @ functional.binary_cross_entropy_with_logits(
        odds, shares[:, None].expand_as(odds), reduction="none"
    )
    if view.labels.expected:
        chances = odds.sigmoid()
        losses = losses - F2_WEIGHT * f2(sizes * shares @ chances, sizes @ chances, sizes @ shares)
    else:
        losses = losses * SNIPPETS_WEIGHT
    return losses[-1] + EARLY_WEIGHT * losses[:-1].mean()
