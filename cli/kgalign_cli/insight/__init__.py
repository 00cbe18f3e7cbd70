"""Why a run linked what it did, worked out from its folder alone. `explain`, the report and the review share it."""
