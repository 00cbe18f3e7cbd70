"""Why a pair was linked, or was not."""
