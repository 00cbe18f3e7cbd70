"""MEAformer in plain dense formulas, over all entities at once. It shares only its weights with the tuned model."""

import math

import torch
from torch.nn import functional


def unit(vectors):
    return vectors / vectors.norm(dim=-1, keepdim=True)


def gat(weights, adjacency, settings):
    x = weights["encoders.graph.x"]
    for layer in range(settings.graph_layers):
        heads = []
        for w, a in zip(*(weights[f"encoders.graph.layers.{layer}.{name}"] for name in "wa"), strict=True):
            scaled = x * w
            both = torch.cat([scaled[:, None].expand(-1, len(x), -1), scaled[None].expand(len(x), -1, -1)], -1)
            scores = -functional.leaky_relu(both @ a.flatten(), 0.2)
            heads.append(scores.masked_fill(adjacency == 0, -math.inf).softmax(1) @ scaled)
        x = torch.stack(heads).mean(0)
        if layer < settings.graph_layers - 1:
            x = functional.elu(x)
    return x


def encode(weights, name, matrix, settings):
    if name == "graph":
        return gat(weights, matrix, settings)
    if f"encoders.{name}.weight" in weights:
        return matrix @ weights[f"encoders.{name}.weight"] + weights[f"encoders.{name}.bias"]
    return linear(weights, f"encoders.{name}.linear", matrix)


def linear(weights, name, vectors):
    return vectors @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)


def layer_norm(weights, name, vectors):
    centred = vectors - vectors.mean(-1, keepdim=True)
    deviation = (centred.square().mean(-1, keepdim=True) + 1e-5).sqrt()
    return centred / deviation * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def forward(weights, inputs, settings):
    """h, g, the meta weights and h^mu of every entity."""
    h = torch.stack([encode(weights, name, matrix, settings) for name, matrix in inputs.items()], 1)
    heads, modalities = settings.attention_heads, len(inputs)
    projections = (linear(weights, f"fusion.{name}", h).chunk(heads, -1) for name in ("query", "key", "value"))
    mixed, received = [], 0
    for q, k, v in zip(*projections, strict=True):
        beta = (torch.einsum("emd,ejd->emj", q, k) / math.sqrt(settings.width / heads)).softmax(2)
        mixed.append(torch.einsum("emj,ejd->emd", beta, v))
        received = received + torch.einsum("ejm->em", beta)
    g = layer_norm(weights, "fusion.norm", h + linear(weights, "fusion.output", torch.cat(mixed, -1)))
    if settings.feed_forward:
        inner = linear(weights, "fusion.feed_forward.block.0", g).relu()
        g = layer_norm(weights, "fusion.feed_forward.norm", g + linear(weights, "fusion.feed_forward.block.2", inner))
    meta = (received / math.sqrt(modalities * heads)).softmax(1)
    return h, g, meta, torch.cat([meta[:, [m]] * unit(h[:, m]) for m in range(modalities)], 1)


def contrastive(vectors, pairs, tau, replayed=()):
    z, batch, terms = unit(vectors), [*pairs.flatten().tolist(), *replayed], []
    for entity, partner in [*pairs.tolist(), *pairs.flip(1).tolist()]:
        others = z[[other for other in batch if other != entity]]
        terms.append(-torch.log(torch.exp(z[entity] @ z[partner] / tau) / torch.exp(others @ z[entity] / tau).sum()))
    return torch.stack(terms).mean()


def loss(weights, inputs, pairs, replayed, settings):
    h, g, _, embedding = forward(weights, inputs, settings)
    total = contrastive(embedding, pairs, settings.temperature, replayed)
    for m, s in enumerate(weights["s"]):
        for vectors in (h, g):
            total = total + torch.exp(-s) * contrastive(vectors[:, m], pairs, settings.temperature) + s
    return total
