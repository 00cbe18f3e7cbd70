"""One spelling for each value, as stores and libraries each rewrite numbers in their own way."""

import re
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from kgalign.graph import Literal
from kgalign_adapters.iris import PREFIXES

XSD = PREFIXES["xsd"]
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])0*([0-9]*)(?:\.([0-9]*))?")
_INTEGERS = "integer int long short byte unsignedLong unsignedInt unsignedShort unsignedByte"
_SIGNED_INTEGERS = "positiveInteger negativeInteger nonNegativeInteger nonPositiveInteger"


new_literal: Callable[[tuple[str, str, str]], Literal] = partial(tuple.__new__, Literal)
"""Twice as fast as the constructor, which is Python code."""
_LARGEST_FLOAT = 3e38
"""A little below where 32 bits overflow."""


def _decimal(text: str) -> str:
    if text.isdigit() and text[0] != "0":
        return text
    if not (number := _DECIMAL.fullmatch(text)):
        return text
    sign, whole, fraction = number.groups("")
    digits = f"{whole or 0}.{fraction.rstrip('0')}".removesuffix(".")
    return "-" + digits if sign == "-" and digits != "0" else digits


def _double(text: str) -> str:
    try:
        return repr(float(text))
    except ValueError:
        return text


def _float(text: str) -> str:
    try:
        return str(np.float32(number)) if abs(number := float(text)) < _LARGEST_FLOAT else repr(number)
    except ValueError:
        return text


def _time(text: str) -> str:
    return re.sub(r"\.[0-9]+", lambda fraction: fraction[0].rstrip("0").rstrip("."), text).replace("+00:00", "Z")


def _boolean(text: str) -> str:
    return {"1": "true", "0": "false"}.get(text, text)


_SPELLINGS: dict[str, tuple[Callable[[str], str], str]] = {
    **{XSD + name: (_decimal, XSD + "integer") for name in f"{_INTEGERS} {_SIGNED_INTEGERS}".split()},
    XSD + "decimal": (_decimal, XSD + "decimal"),
    XSD + "double": (_double, XSD + "double"),
    XSD + "float": (_float, XSD + "float"),
    XSD + "dateTime": (_time, XSD + "dateTime"),
    XSD + "time": (_time, XSD + "time"),
    XSD + "boolean": (_boolean, XSD + "boolean"),
    XSD + "string": (str, ""),
}


def typed_literal(text: str, datatype: str) -> Literal:
    """The literal in its canonical spelling. Text that does not fit its datatype is kept as it is."""
    spell, datatype = _SPELLINGS.get(datatype) or (str, sys.intern(datatype))
    return new_literal((spell(text), "", datatype))
