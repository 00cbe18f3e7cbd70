"""Does a second graph help to predict the first one's missing edges? PyKEEN, on one graph and on both merged.

Run `python examples/link_prediction.py`. Arguments name what to leave out: with `name image`, no model is needed.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import DistMult
from pykeen.training import LCWATrainingLoop
from pykeen.triples import TriplesFactory

from kgalign import Settings, align
from kgalign_adapters import load, read_links
from kgalign_adapters.pykeen import merged_factory

DATA = Path(__file__).resolve().parent / "countries"
english, french = load(DATA / "kg1.ttl"), load(DATA / "kg2.ttl")

# Hold the test edges out before aligning, so that the links owe nothing to them.
facts = np.array([(english.nodes[h], english.predicates[r], english.nodes[t]) for h, r, t in english.edges])
held_out = np.random.default_rng(0).random(len(facts)) < 0.2
english = replace(english, edges=english.edges[~held_out])
alignment = align(english, french, seeds=read_links(DATA / "seeds.tsv"), settings=Settings.of(without=sys.argv[1:]))

alone = TriplesFactory.from_labeled_triples(facts[~held_out])
test = facts[held_out & np.isin(facts[:, ::2], list(alone.entity_to_id)).all(1)]

# Merged entities keep their English labels, so both models answer the same questions from the same choices.
for title, training in (("English graph alone", alone), ("Merged with the French", merged_factory(alignment))):
    model = DistMult(triples_factory=training, embedding_dim=32, loss="crossentropy", regularizer=None, random_seed=0)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    loop = LCWATrainingLoop(model=model, triples_factory=training, optimizer=optimizer)
    loop.train(training, num_epochs=20, batch_size=256, use_tqdm=False, pin_memory=False)
    scores = RankBasedEvaluator().evaluate(
        model,
        training.map_triples(test),
        additional_filter_triples=training.map_triples(facts[~held_out]),
        restrict_entities_to=training.entities_to_ids(alone.entity_to_id),
        targets=("tail",),
        batch_size=256,
        use_tqdm=False,
    )
    print(f"{title}: MRR {scores.get_metric('tail.realistic.mrr'):.3f} on {len(test)} edges")
