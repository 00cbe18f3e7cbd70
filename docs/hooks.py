"""MkDocs hooks, so that the same pages read well in the repository and in the built manual."""


def on_page_content(html: str, **_: object) -> str:
    """GitHub needs a backslash before a bar in a table's code, and Python-Markdown would show it."""
    return html.replace("\\|", "|")
