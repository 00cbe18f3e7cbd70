"""Align two rdflib graphs, and get the links back as a third.

Run `python examples/rdflib_in_and_out.py`. Arguments name what to leave out: with `name image`, no model is needed.
"""

import sys
from pathlib import Path

import rdflib
from rdflib.namespace import OWL, RDFS

from kgalign import Settings, align
from kgalign_adapters import load, read_links, to_rdflib

DATA = Path(__file__).resolve().parent / "countries"
NAME = rdflib.URIRef("https://schema.org/name")

english, french = (rdflib.Graph().parse(DATA / name) for name in ("kg1.ttl", "kg2.ttl"))
alignment = align(
    load(english, name="English", images=DATA / "kg1-flags"),
    load(french, name="French", images=DATA / "kg2-flags"),
    seeds=read_links(DATA / "seeds.tsv"),
    settings=Settings.of(without=sys.argv[1:]),
)

links = to_rdflib(alignment)
print(f"{len(links)} links, such as:")
for left, right in sorted(links.subject_objects(OWL.sameAs))[:10]:
    print(f"{english.value(left, RDFS.label)} = {french.value(right, NAME)}")
