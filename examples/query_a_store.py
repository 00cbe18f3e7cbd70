"""Align two graphs, export the links to a store that holds both, and ask what neither graph can answer alone.

Run `python examples/query_a_store.py`. Arguments name what to leave out: with `name image`, no model is needed.
"""

import sys
from pathlib import Path

from pyoxigraph import Store

from kgalign import Settings, align
from kgalign_adapters import export, load, read_links

DATA = Path(__file__).resolve().parent / "countries"
# Capitals are in the English graph only, and populations in the French one only.
QUERY = """
PREFIX owl: <http://www.w3.org/2002/07/owl#>
SELECT ?name ?capital ?population WHERE {
    GRAPH <urn:example:links> { ?english owl:sameAs ?french }
    ?english <http://example.org/atlas/ontology#capital> ?capital .
    ?french <https://schema.org/name> ?name ; <http://example.org/monde/vocabulaire#population> ?population .
} ORDER BY DESC(?population) LIMIT 5
"""

files = DATA / "kg1.ttl", DATA / "kg2.ttl"
settings = Settings.of(without=sys.argv[1:])
alignment = align(*map(load, files), seeds=read_links(DATA / "seeds.tsv"), settings=settings)

store = Store()  # Store("folder") keeps it on disk, and export() also takes a server's update URL
for file in files:
    store.load(path=file, base_iri=file.as_uri())
print(export(alignment, store, graph="urn:example:links"))
for name, capital, population in store.query(QUERY):
    print(f"{name.value}: capital {capital.value}, population {int(population.value):,}")
