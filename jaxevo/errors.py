"""The one error that jaxevo raises on purpose."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line and names the cause."""


def unknown(kind: str, name: object, choices: Iterable[str], listed: str | None = None) -> InputError:
    """The error for a `name` that is not among `choices`, with the nearest one suggested.

    `listed` says where to find them, if they are too many for one line.
    """
    choices = list(choices)
    nearest = difflib.get_close_matches(str(name).lower()[:100], choices, n=1)
    guess = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return InputError(f"unknown {kind} {name!r:.60}{guess}; the choices are {listed or ', '.join(choices)}")
