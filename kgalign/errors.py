"""The one error that users are meant to see."""


class InputError(Exception):
    """Something given to kgalign cannot be used. The message names the cause and stands on its own."""
