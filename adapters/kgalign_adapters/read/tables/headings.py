"""What the heading of a column says of it."""

import re
import string
import unicodedata

from kgalign_adapters.iris import PREFIXES, expand, is_valid, valid_iri
from kgalign_adapters.read.vocabulary import local_name

ID = re.compile(r"id|iri|uri")
IRI_HOLDER = re.compile(r"item|entity|subject|resource|s")
"""Headings of SPARQL results, which identify the rows only if the cells are IRIs."""
SOME_ID = re.compile(r"identifier|key|no|nr|\w+_(id|iri|uri)|id_\w+")
NAME = re.compile(
    r"((pref|preferred|full|display|common|main|primary|canonical)_?)?"
    r"(name|label|title|titel|titre|título|titolo|nom|nombre|nome|naam|bezeichnung|название|имя|名称|名前|姓名|이름)"
    r"(_[a-z]{2})?|item_?label"
)
PART_OF_NAME = re.compile(r"(given|first|family|last|fore|sur)_?name")
ROW_NUMBER = re.compile(r"column_1|unnamed_0|index|row|")
"""Headings, the empty `#` among them, of a column that may only count the rows."""
SAME_AS = re.compile(r"same_?as|exact_?match")
TYPE = re.compile(r"type|class")
LATITUDE = re.compile(r"(\w+_|decimal)?(lat|latitude|latitud|latitudine|breitengrad)(_deg|_degrees)?")
LONGITUDE = re.compile(r"(\w+_|decimal)?(lon|long|lng|longitude|longitud|longitudine|längengrad)(_deg|_degrees)?")
IMAGE = re.compile(r"(\w+_)?(image|img|photo|picture|thumbnail|logo|depiction|bild|foto)s?(_ur[il]|_link)?")
DATE = re.compile(r"(\w+_)?(date|datum|fecha|born|died|dob|birthday)(_\w+)?")
EXPORTED = re.compile(r"match_(cluster|iri|name|confidence)(_\d+)?")
"""The columns that kgalign itself adds to a table."""

_WORD_BORDER = re.compile(rf"(?<=[a-z\d])(?=[A-Z])|[\s{re.escape(string.punctuation)}]+")


def words_of(heading: str) -> str:
    """`Date of birth`, `dateOfBirth` and `ex:date_of_birth` all give `date_of_birth`."""
    text = unicodedata.normalize("NFKC", local_name(iri) if (iri := stated_predicate(heading)) else heading)
    return "_".join(filter(None, _WORD_BORDER.split(text))).lower()


def stated_predicate(heading: str) -> str:
    """The IRI that `heading` is, or stands for with a well-known prefix."""
    iri = expand(heading)
    return iri if iri.startswith(("http://", "https://")) and is_valid(iri) else ""


def predicate_for(words: str) -> str:
    return valid_iri(PREFIXES["column"] + words)


def is_familiar(heading: str) -> bool:
    """Whether `heading` is one that most tables have, and few cells of data."""
    words = words_of(heading[:200])
    return any(pattern.fullmatch(words) for pattern in (ID, NAME, PART_OF_NAME)) or words.endswith(("_id", "_name"))
