"""Why a pair was linked, or was not: `explain(alignment, name_or_iri)`."""

from kgalign.explain.explanation import Explanation, explain

__all__ = ["Explanation", "explain"]
