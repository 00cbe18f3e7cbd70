"""A small alignment whose every number is set here, so that answers can be worked out on paper."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pyoxigraph as ox
from PIL import Image

from kgalign.alignment import Alignment, Candidates, Correspondence, no_pairs
from kgalign.settings import Settings
from kgalign_adapters.read.loading import from_triples

A, B = "http://a.example/", "http://b.example/"
MARKUP = '<script>document.title="run"</script><img src=x onerror=alert(1)>[bold red]\x1b[2J'
ODD_IRI = A + 'x"><script>alert(1)</script>'
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

LEFT = """
:france label "France" . :italy label "Italy" .
:paris label "Paris" ; :country :france ; :code "FR-75" ; :address [ :street "Rue de Rivoli" ] ; depiction "paris.png" .
:lyon label "Lyon" ; :country :france ; :code "FR-69" .
:lyon2 label "Lyon" ; :country :france ; :code "FR-69" .
:nice label "Nice" ; :country :france ; :code "FR-06" ; :row "7" .
:metz label "Metz" ; :code "FR-57" .
:atlantis label "Atlantis" .
"""
RIGHT = """
:fr label "Frankreich" . :it label "Italien" .
:paris label "Paris" ; :land :fr ; :kennung "FR-75" ; :strasse "rue de rivoli" ; depiction "paris.png" .
:lyon label "Lyon" ; :land :fr ; :kennung "FR-69" .
:nizza label "Nizza" ; :land :fr ; :kennung "FR-06" .
:monferrato label "Nizza Monferrato" ; :land :it ; :kennung "IT-AT" ; :zeile "7" .
:script label "Skript" .
"""
CANDIDATES = [
    (A + "lyon", B + "lyon", 0.8),
    (A + "lyon", B + "nizza", 0.1),
    (A + "metz", B + "paris", 0.01),
    (A + "nice", B + "nizza", 0.5),
    (A + "nice", B + "monferrato", 0.4),
    (A + "paris", B + "paris", 0.1 + 0.2 + 0.68),
    (ODD_IRI, B + "script", 0.9),
]
LINKS = {
    (A + "france", B + "fr"),
    (A + "italy", B + "it"),
    (A + "lyon", B + "lyon"),
    (A + "paris", B + "paris"),
    (ODD_IRI, B + "script"),
}


def picture(colour="red", size=(40, 30), kind="PNG"):
    Image.new("RGB", size, colour).save(file := BytesIO(), kind)
    return file.getvalue()


def graph(turtle, base):
    turtle = turtle.replace(" label ", f" <{LABEL}> ").replace(" depiction ", " <http://xmlns.com/foaf/0.1/depiction> ")
    triples = ox.parse(f"@prefix : <{base}> . {turtle}", ox.RdfFormat.TURTLE, lenient=True)
    made = from_triples(triples, source=base[7] + ".ttl", downloads=None)
    return replace(made, read_images=lambda links: [picture() for _ in links])


def sample(left_turtle=LEFT, candidates=CANDIDATES, **settings):
    odd = "".join(f"\\u{ord(letter):04x}" for letter in ODD_IRI)
    text = "".join(f"\\u{ord(letter):04x}" for letter in MARKUP)
    left, right = graph(f'{left_turtle} <{odd}> label "{text}" ; :code "{text}" .', A), graph(RIGHT, B)

    def table(*pairs):
        return np.array([(left.index[first], right.index[second]) for first, second, *_ in pairs])

    embeddings = np.tile(np.float32([1, 0, 0.5, 0]), (len(left) + len(right), 1))
    embeddings[len(left) :, 2:] = 0.375, 0.5  # the names' cosine is 0.6
    confidence = np.array([each[2] for each in candidates])
    features = {"spelling": confidence.astype(np.float32) / 2, "spelling, lead in row": np.zeros(len(confidence), "f")}
    return Alignment(
        left=left,
        right=right,
        settings=Settings(**{"threshold": 0.75, **settings}),
        candidates=Candidates(table(*candidates), confidence, features),
        seeds=table((A + "france", B + "fr"), (A + "italy", B + "it")),
        anchors=no_pairs(),
        forbidden=no_pairs(),
        doubted=table((A + "italy", B + "it")),
        duplicates=(np.array([[left.index[A + "lyon2"], left.index[A + "lyon"]]]), no_pairs()),
        modalities=("graph", "name"),
        embeddings=embeddings,
        modality_weights=np.tile(np.float32([0.25, 0.75]), (len(embeddings), 1)),
        weights={"s": np.float32([1.5, -2])},
        correspondences=[
            Correspondence((A + "country",), (B + "land",), "edge", 0.9, 30),
            Correspondence((A + "code",), (B + "kennung",), "text", 0.95, 20),
        ],
        basis="Set for the tests.",
        notes=[MARKUP],
        seconds={"features": 1.5, "matching": 3.0},
    )


def pairs(alignment):
    return {link[:2] for link in alignment}
