"""Rebuild the countries example from pinned npm packages: `python examples/countries/build.py`.

ISO codes identify things while building and decide the gold links. They are never written out.
"""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import resvg_py
from PIL import Image

HERE = Path(__file__).parent
PACKAGES = {
    "countries-list": "3.4.1",
    "flag-icons": "7.6.0",
    "cldr-core": "48.2.0",
    "cldr-localenames-full": "48.2.0",
    "cldr-numbers-full": "48.2.0",
    "@twemoji/svg": "15.0.0",
}
WITHHELD = 20  # countries taken out of each graph, so that they have no counterpart in the other
CONTINENTS = {"AF": "002", "AS": "142", "EU": "150", "NA": "003", "OC": "009", "SA": "005"}  # as UN M49 codes
OFFICIAL = {"official", "de_facto_official"}

Key = tuple[str, str]  # kind and code, such as ("country", "FR")
Files = dict[str, bytes]


def fetch(package: str) -> Files:
    """The files of an npm package, by their paths inside it."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["npm", "pack", "--silent", "--ignore-scripts", f"{package}@{PACKAGES[package]}"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as tar:
            return {m.name.removeprefix("package/"): file.read() for m in tar if (file := tar.extractfile(m))}


def load(files: Files, path: str, *keys: str) -> Any:
    data = json.loads(files[path])
    for key in keys:
        data = data[key]
    return data


def scramble(salt: str, key: Key) -> str:
    """An opaque identifier. Sorting by it is a seeded shuffle that is the same on every Python."""
    return hashlib.sha256(f"{salt}/{key[0]}/{key[1]}".encode()).hexdigest()[:8]


def text(value: str, language: str = "") -> str:
    return json.dumps(value, ensure_ascii=False) + (f"@{language}" if language else "")


class Graph:
    """Statements by subject. An object is either a Turtle term or the key of another entity."""

    def __init__(self, name: str, namespace: str, prefixes: dict[str, str], image_property: str) -> None:
        self.name, self.namespace, self.prefixes, self.image_property = name, namespace, prefixes, image_property
        self.entities: dict[Key, list[tuple[str, str | Key]]] = defaultdict(list)
        self.flags: dict[Key, bytes] = {}

    def add(self, subject: Key, *statements: tuple[str, str | Key]) -> None:
        self.entities[subject] += statements

    def id(self, key: Key) -> str:
        return scramble(self.name, key)

    def write(self) -> None:
        folder = HERE / f"{self.name}-flags"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        blocks = ["\n".join(f"@prefix {p}: <{iri}> ." for p, iri in {"": self.namespace, **self.prefixes}.items())]
        for key in sorted(self.entities, key=self.id):
            objects: dict[str, set[str]] = defaultdict(set)
            for predicate, value in self.entities[key]:
                if isinstance(value, str):
                    objects[predicate].add(value)
                elif value in self.entities:
                    objects[predicate].add(f":{self.id(value)}")
            if key in self.flags:
                png = resvg_py.svg_to_bytes(svg_string=self.flags[key].decode(), width=96, skip_system_fonts=True)
                image = Image.open(io.BytesIO(bytes(png)))
                image.crop(image.getbbox()).save(folder / f"{self.id(key)}.webp", quality=80)
                objects[self.image_property].add(f"<{folder.name}/{self.id(key)}.webp>")
            lines = (f"{predicate} {', '.join(sorted(values))}" for predicate, values in objects.items())
            blocks.append(f":{self.id(key)} " + " ;\n    ".join(lines) + " .")
        (HERE / f"{self.name}.ttl").write_bytes(("\n\n".join(blocks) + "\n").encode())


def english() -> Graph:
    data, flags = fetch("countries-list"), fetch("flag-icons")
    languages, currencies = load(data, "languages.all.min.json"), load(data, "currencies.all.min.json")
    prefixes = {
        "atlas": "http://example.org/atlas/ontology#",
        "foaf": "http://xmlns.com/foaf/0.1/",
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    }
    graph = Graph("kg1", "http://example.org/atlas/resource/", prefixes, "foaf:depiction")

    def entity(key: Key, kind: str, name: str) -> Key:
        graph.add(key, ("a", f"atlas:{kind}"), ("rdfs:label", text(name, "en")))
        return key

    for code, name in load(data, "continents.min.json").items():
        if code in CONTINENTS:  # Antarctica is also listed as a country, and is kept only as that
            entity(("region", CONTINENTS[code]), "Continent", name)
    for code, row in load(data, "countries.min.json").items():
        country = entity(("country", code), "Country", row["name"])
        if row["capital"]:
            graph.add(country, ("atlas:capital", text(row["capital"], "en")))
        graph.add(country, *(("atlas:callingCode", text(f"+{number}")) for number in row["phone"]))
        for continent in row.get("continents", [row["continent"]]):
            if continent in CONTINENTS:
                graph.add(country, ("atlas:continent", ("region", CONTINENTS[continent])))
        for tag in row["languages"]:
            key = ("language", "fil" if tag == "tl" else tag)  # CLDR's code for "Tagalog / Filipino"
            graph.add(country, ("atlas:language", entity(key, "Language", languages[tag]["name"])))
        for unit in row["currency"]:
            currency = entity(("currency", unit), "Currency", currencies[unit]["name"])
            graph.add(currency, ("atlas:decimals", str(currencies[unit]["decimals"])))
            graph.add(country, ("atlas:currency", currency))
        if svg := flags.get(f"flags/4x3/{code.lower()}.svg"):
            graph.flags[country] = svg
    return graph


def french() -> Graph:
    core, names, numbers, flags = map(
        fetch, ["cldr-core", "cldr-localenames-full", "cldr-numbers-full", "@twemoji/svg"]
    )
    places = load(names, "main/fr/territories.json", "main", "fr", "localeDisplayNames", "territories")
    languages = load(names, "main/fr/languages.json", "main", "fr", "localeDisplayNames", "languages")
    currencies = load(numbers, "main/fr/currencies.json", "main", "fr", "numbers", "currencies")
    info, containment, money = (
        load(core, f"supplemental/{table}.json", "supplemental", table)
        for table in ("territoryInfo", "territoryContainment", "currencyData")
    )
    prefixes = {"monde": "http://example.org/monde/vocabulaire#", "schema": "https://schema.org/"}
    graph = Graph("kg2", "http://example.org/monde/id/", prefixes, "schema:image")

    def entity(key: Key, kind: str, name: str) -> Key:
        graph.add(key, ("a", f"monde:{kind}"), ("schema:name", text(name, "fr")))
        return key

    for code, row in info.items():
        if code == "ZZ":  # "unknown region"
            continue
        country = entity(("country", code), "Territoire", places[code])
        graph.add(country, ("monde:population", row["_population"]))
        for locale, use in row.get("languagePopulation", {}).items():
            tag = locale.split("_")[0]
            if use.get("_officialStatus") in OFFICIAL and tag in languages:
                graph.add(country, ("monde:langueOfficielle", entity(("language", tag), "Langue", languages[tag])))
        for period in money["region"].get(code, []):
            for unit, use in period.items():
                if "_to" not in use and use.get("_tender") != "false":
                    currency = entity(("currency", unit), "Monnaie", currencies[unit]["displayName"])
                    digits = money["fractions"].get(unit, money["fractions"]["DEFAULT"])["_digits"]
                    graph.add(currency, ("monde:décimales", digits), ("monde:aCoursEn", country))
        if svg := flags.get("-".join(f"{0x1F1E6 + ord(letter) - ord('A'):x}" for letter in code) + ".svg"):
            graph.flags[country] = svg
    for code, row in containment.items():
        if code == "QO" or (code.isdigit() and code != "001"):  # the regions of the world, but not the EU or the UN
            region = entity(("region", code), "Région", places[code])
            for part in row["_contains"]:
                graph.add(region, ("schema:containsPlace", ("region" if part in containment else "country", part)))
    return graph


def main() -> None:
    left, right = english(), french()
    countries = [key for key in left.entities if key[0] == "country" and key in right.entities]
    countries.sort(key=lambda key: scramble("withheld", key))
    for graph, withheld in (left, countries[:WITHHELD]), (right, countries[-WITHHELD:]):
        for key in withheld:
            del graph.entities[key]
        graph.write()
    gold = sorted(left.entities.keys() & right.entities.keys(), key=lambda key: scramble("seeds", key))
    for name, keys in ("gold.tsv", gold), ("seeds.tsv", gold[: len(gold) // 5]):
        rows = sorted(f"{left.namespace}{left.id(key)}\t{right.namespace}{right.id(key)}\n" for key in keys)
        (HERE / name).write_bytes("".join(rows).encode())
    print(f"{len(left.entities)} and {len(right.entities)} entities, {len(gold)} gold links")


if __name__ == "__main__":
    main()
