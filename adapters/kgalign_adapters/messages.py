"""Other people's text inside kgalign's messages."""


def printable(text: str) -> str:
    """`text` with the characters that a terminal would act on spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def excerpt(text: str, length: int = 200) -> str:
    """The start of `text` on one printable line."""
    line = " ".join(text[: 4 * length].split())
    return printable(line if len(line) <= length else line[:length] + "...")
