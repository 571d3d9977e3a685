"""Settings as JSON, to record an experiment and to recognise it later."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import numpy as np

from jaxevo import files
from jaxevo.experiment.definition import Experiment
from jaxevo.experiment.generation import generation, start
from jaxevo.version import VERSION

_MOST_NUMBERS_LISTED = 4096


def describe(value: Any) -> Any:
    """`value` as plain JSON data. A large array is given by its digest, and code by its name."""
    if isinstance(value, np.ndarray | np.generic | jax.Array):
        array = _plain(value)
        if array.size > _MOST_NUMBERS_LISTED:
            return {"shape": list(array.shape), "sha256": hashlib.sha256(array.tobytes()).hexdigest()}
        return files.plain_numbers(array)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, partial):
        arguments = [*value.args, value.keywords] if value.args or value.keywords else []
        return [describe(value.func), *describe(arguments)] if arguments else describe(value.func)
    if dataclasses.is_dataclass(value):
        fields = {field.name: describe(getattr(value, field.name)) for field in dataclasses.fields(value) if field.init}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, Mapping):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    return getattr(value, "__qualname__", type(value).__qualname__)


def digest(description: Any) -> str:
    """A short name that changes with `description`."""
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:16]


def software() -> str:
    return f"jaxevo {VERSION}, jax {jax.__version__}"


def code_digest(experiment: Experiment) -> str | None:
    """A digest of what the user's own code in `experiment` computes; None if it has none.

    The settings say all about jaxevo's parts, but an edited function keeps its name.
    """
    if not _has_user_code(experiment):
        return None
    traced = jax.make_jaxpr(lambda parts: generation(parts, start(parts, jax.random.key(0))))(experiment)
    constants = describe(_constants(traced))
    return digest([re.sub(r"0x[0-9a-f]+| at \S+:\d+", "", str(traced)), constants])


def _constants(item: Any) -> list[Any]:
    """The arrays that a traced program and those within it hold; its text leaves them out."""
    if isinstance(item, list | tuple):
        return [constant for member in item for constant in _constants(member)]
    literals = [v.val for eqn in getattr(item, "eqns", ()) for v in eqn.invars if hasattr(v, "val")]
    inner = [list(eqn.params.values()) for eqn in getattr(item, "eqns", ())]
    return [*map(_plain, (*getattr(item, "consts", ()), *literals)), *_constants(inner)]


def _plain(array: Any) -> np.ndarray:
    is_key = isinstance(array, jax.Array) and jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key)
    return np.asarray(jax.random.key_data(array) if is_key else array)


def _has_user_code(value: Any) -> bool:
    if isinstance(value, partial):
        return _has_user_code([value.func, value.args, value.keywords])
    if isinstance(value, Mapping):
        return _has_user_code(list(value.values()))
    if isinstance(value, list | tuple):
        return any(map(_has_user_code, value))
    if value is None or isinstance(value, bool | int | float | str | np.ndarray | np.generic | jax.Array):
        return False
    if not getattr(value, "__module__", "").startswith("jaxevo."):
        return True
    return dataclasses.is_dataclass(value) and _has_user_code(list(vars(value).values()))
