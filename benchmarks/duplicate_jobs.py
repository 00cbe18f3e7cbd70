"""The jobs that the scorer learns to find duplicates from: one graph each, with any share of duplicates or none."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
from chance_cases import coincide
from cutting import Job, cut, names_only, read_pairs, thinned
from hard_cases import invent
from running import TASKS, graph_file
from training_jobs import Family, log_uniform, plain
from worlds import WORLDS, one_source

from kgalign import Graph
from kgalign.evidence.values import local_name
from kgalign.graph import FROM_IRI
from kgalign.numerics.rows import distinct_rows, first_rows, pair_codes
from kgalign.subgraph import subgraph
from kgalign_adapters import load

CLUSTERED = ("febrl3", "cora", "plants-dedup", "musicbrainz-20k")
FAMILIES = {
    "artists": Family(20, 6, 1, plain("artists")),
    "places": Family(36, 6, 1.5, plain("plants-dedup", "plants-dedup", "airports")),
    "products": Family(30, 4, 1, plain("abt-buy")),
    "papers": Family(33, 6, 2, plain("cora", "cora", "dblp-acm")),
    "people": Family(27, 6, 2, plain("febrl3", "febrl3", "febrl4-hard")),
    "music": Family(20, 4, 1, plain("musicbrainz-20k", "musicbrainz-2-5")),
    "thesauri": Family(8, 0, 0.3, plain("dh-arch2", "dh-arch4", "dh-cult2", "dh-dhcs1")),
    "congress": Family(10, 2, 0.5, plain("congress")),
    "countries": Family(30, 16, 1, plain("countries", "example")),
    "emoji": Family(14, 0, 5, plain("emoji")),
    "catalogues": Family(8, 2, 0.4, plain("restaurants")),
    "encyclopedias": Family(12, 0, 0.8, plain("dbp15k-fr-en", "db15k-fb15k", "dbp15k-fr-en")),
    "coincidences": Family(40, 0, 1, plain("coincidences")),
    "invented": Family(90, 30, 2.5, plain("invented")),
    "invented registers": Family(60, 24, 2, plain("registers")),
    "invented shops": Family(30, 12, 0.7, plain("shops")),
    "invented sites": Family(20, 6, 0.5, plain("sites")),
}
_SHARES = (0, 0, 0.02, 0.1, 0.3, 0.6, 1)
"""Of the things in a job, those that have more than one record."""
_VARIANTS = (
    "black, white, red, navy blue, light green, silver",
    "S, M, L, XL, XXL",
    "small, medium, large, extra large",
    "north, south, east, west",
    "part I, part II, part III, part IV",
    "16 GB, 32 GB, 64 GB, 128 GB",
)


def make(family: str, number: int, generation: int) -> tuple[Job, tuple[str, ...], random.Random]:
    """See `training_jobs.make`. Both of the job's graphs are the same one."""
    dice = random.Random(f"duplicates {family} {number} {generation}")
    jobs, tiny, _, tasks = FAMILIES[family]
    task, share = tasks[number % len(tasks)][0], dice.choice(_SHARES)
    size = (
        dice.randint(3, 15) if number >= jobs - tiny else log_uniform(20, 250 if family == "invented" else 1500, dice)
    )
    if task in WORLDS:
        return one_source(WORLDS[task](dice), min(size, 600), dice.choice([share, 0.4]), dice), (), dice
    if task in CLUSTERED:
        return _cut_of_clusters(task, size * 2, dice.choice([share, 1]), dice), (), dice

    if task == "invented":
        job = invent((size, size), share, dice)
    elif task == "coincidences":
        job = coincide((size // 3 + 5, size // 3 + 5), share, dice)
    else:
        job = cut(task, (size, size), share, dice)
    if dice.random() < 0.1 and all(len(graph.names) for graph in job.graphs) and task != "invented":
        job = names_only(job)
    elif dice.random() < 0.15 and task not in ("invented", "coincidences"):
        job = thinned(job, dice)
    if task in ("invented", "coincidences") or (family not in ("emoji", "encyclopedias") and dice.random() < 0.35):
        graph = _joined(job.graphs, one_vocabulary=dice.random() < 0.7)
        return _job(graph, job.gold, job.judged[0] | job.judged[1]), (), dice
    graph = dice.choice(job.graphs)
    if family in ("products", "places", "music", "catalogues") and len(graph.names) and dice.random() < 0.4:
        graph = _with_variants(graph, dice)
    return _with_copies(graph, share, dice), (), dice


def _job(graph: Graph, clusters: Sequence[Sequence[str]], judged: set[str]) -> Job:
    gold = [pair for members in clusters for pair in combinations(sorted(members), 2)]
    return Job((graph, graph), gold, (judged, judged))


@cache
def _clustered(name: str) -> tuple[Graph, list[list[str]], set[str]]:
    """A task as one graph; its clusters, those of one member too; and the entities whose duplicates are all known."""
    task = TASKS / name
    sides = range(1, len(list(task.glob("kg*"))) + 1)
    graph = _joined([load(graph_file(task, side), downloads=None) for side in sides], one_vocabulary=True)
    cluster_of = {graph.nodes[node]: {graph.nodes[node]} for node in np.flatnonzero(graph.linkable)}
    for first, second in read_pairs(task / "gold.tsv"):
        both = cluster_of[first] | cluster_of[second]
        cluster_of |= dict.fromkeys(both, both)
    clusters = sorted({tuple(sorted(members)) for members in cluster_of.values()})
    complete = (task / "COMPLETE").exists()
    return graph, clusters, {iri for members in clusters if complete or len(members) > 1 for iri in members}


def _cut_of_clusters(task: str, size: int, share: float, dice: random.Random) -> Job:
    graph, clusters, judged = _clustered(task)
    chosen, count, most = [], 0, dice.choice([3, 10, 1000]) if size > 100 else 3
    for members in dice.sample(clusters, len(clusters)):
        if count < size:
            chosen.append(dice.sample(members, min(len(members), most if dice.random() < share else 1)))
            count += len(chosen[-1])
    kept = ~graph.linkable
    kept[[graph.index[iri] for members in chosen for iri in members]] = True
    return _job(subgraph(graph, kept), chosen, judged)


def _with_copies(graph: Graph, share: float, dice: random.Random) -> Job:
    """Some entities entered again, up to four times, with typing errors and gaps."""
    chosen, copies, clusters = _some(graph, share / 2, dice), [], defaultdict(list)
    noise, gaps = dice.choice([0.1, 0.2, 0.4]), dice.choice([0.05, 0.2, 0.4])

    def retyped(text: str) -> str:
        return _mistyped(text, dice) if dice.random() < noise else text

    for lap in range(dice.choice([1, 1, 2, 4])):
        copies.append(_copy(graph, chosen, f"-{lap}", (retyped, retyped), gaps, dice))
        for node in chosen:
            clusters[graph.nodes[node]].append(copies[-1].nodes[node])
        chosen = chosen[: len(chosen) * 2 // 3]
    whole = _joined([graph, *copies], one_vocabulary=False, shared_parts=True)
    return _job(whole, [[iri, *others] for iri, others in clusters.items()], set(whole.nodes))


def _with_variants(graph: Graph, dice: random.Random) -> Graph:
    """Some entities in several colours, sizes or parts, which only a word in the name tells apart."""
    chosen, words = _some(graph, dice.choice([0.05, 0.3, 0.6]), dice), dice.choice(_VARIANTS).split(", ")
    form = dice.choice(["{} {}", "{} {}", "{}, {}", "{} - {}", "{} ({})"])
    variants = [
        _copy(graph, chosen, f"-{number}-variant", (lambda name, word=word: form.format(name, word), str), 0, dice)
        for number, word in enumerate(dice.sample(words, dice.randint(2, 4)))
    ]
    return _joined([graph, *variants], one_vocabulary=False, shared_parts=True)


def _some(graph: Graph, share: float, dice: random.Random) -> list[int]:
    described = np.isin(np.arange(len(graph)), np.r_[graph.names, graph.attributes][:, 0])
    entities = np.flatnonzero(graph.linkable & described).tolist()
    return dice.sample(entities, int(share * len(entities) + dice.random()))


def _copy(graph: Graph, chosen: list[int], ending: str, rewrite, gaps: float, dice: random.Random) -> Graph:
    """What is said of the `chosen`, under new IRIs. `rewrite` is a function for their names, and one for values."""
    nodes, literals = list(graph.nodes), list(graph.literals)
    for node in chosen:
        nodes[node] += ending
    tables = {}
    for name, lost in (("names", 0), ("attributes", gaps), ("edges", gaps), ("types", 0), ("images", 0.5)):
        own = getattr(graph, name)[np.isin(getattr(graph, name)[:, 0], chosen)]
        tables[name] = own[np.array([dice.random() >= lost for _ in own], bool)]
    for table, rewritten in zip((tables["names"], tables["attributes"]), rewrite, strict=True):
        for row in table:
            literals.append(literals[row[2]]._replace(text=rewritten(literals[row[2]].text)))
            row[2] = len(literals) - 1
    return replace(graph, nodes=nodes, literals=literals, **tables)


def _mistyped(text: str, dice: random.Random) -> str:
    """Numbers are mostly left alone, as other digits more often mean another thing."""
    places = [place for place, letter in enumerate(text) if letter.isalpha() or dice.random() < 0.02]
    if len(text) < 5 or not places:
        return text.upper()
    place, words = dice.choice(places), text.split()
    ways = [text[:place] + text[place + 1 :], text[:place] + dice.choice("aeinrst") + text[place + 1 :], text.upper()]
    if len(words) > 1:
        ways += [f"{words[-1]}, {' '.join(words[:-1])}", " ".join([f"{words[0][0]}.", *words[1:]])]
    return dice.choice(ways)


def _joined(graphs: Sequence[Graph], *, one_vocabulary: bool, shared_parts: bool = False) -> Graph:
    """One graph with all their facts. In `one_vocabulary`, predicates of the same local name are the same."""
    terms = [
        [f"{iri}.{number}" if iri.startswith("_:") and not shared_parts else iri for iri in graph.nodes]
        for number, graph in enumerate(graphs)
    ]
    verbs = [[f"urn:term:{local_name(iri)}" if one_vocabulary else iri for iri in graph.predicates] for graph in graphs]
    nodes, node = _numbered(terms, key=lambda iri: (iri.startswith("_:"), iri))
    predicates, predicate = _numbered(verbs)
    literals, literal = _numbered([graph.literals for graph in graphs])
    predicate = [np.r_[numbers, FROM_IRI] for numbers in predicate]

    def rows(table: str, *columns):
        return np.concatenate(
            [
                np.stack([numbers[side][own] for numbers, own in zip(columns, getattr(graph, table).T, strict=True)], 1)
                for side, graph in enumerate(graphs)
            ]
        )

    names = rows("names", node, predicate, literal)
    names = names[first_rows(pair_codes(names[:, ::2]))]
    links, link = _numbered([graph.image_links for graph in graphs])
    images, owners = rows("images", node, link), {link: graph for graph in graphs for link in graph.image_links}

    def read_images(wanted: Sequence[str]) -> list:
        found = {}
        for graph in graphs:
            own = [link for link in wanted if owners[link] is graph]
            found |= zip(own, graph.read_images(own) if own else (), strict=True)
        return [found[link] for link in wanted]

    linkable = np.concatenate([numbers[graph.linkable] for numbers, graph in zip(node, graphs, strict=True)])
    return Graph(
        nodes,
        np.isin(np.arange(len(nodes)), linkable),
        predicates,
        literals,
        edges=distinct_rows(rows("edges", node, predicate, node)),
        types=distinct_rows(rows("types", node, node)),
        attributes=distinct_rows(rows("attributes", node, predicate, literal)),
        names=names[np.argsort(names[:, 0], kind="stable")],
        images=images[np.argsort(images[:, 0], kind="stable")],
        image_links=links,
        read_images=read_images,
        same_as=sorted({pair for graph in graphs for pair in graph.same_as}),
    )


def _numbered(lists, key=None):
    """The distinct items in order, and each list as their numbers."""
    distinct = sorted({item for own in lists for item in own}, key=key)
    numbers = {item: number for number, item in enumerate(distinct)}
    return distinct, [np.array([numbers[item] for item in own], np.int64) for own in lists]
