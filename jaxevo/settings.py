"""Settings: frozen dataclasses that are pytrees and check their own fields."""

import dataclasses
import math
import numbers
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, ClassVar, Self, dataclass_transform, get_args, get_origin, get_type_hints

import jax
import numpy as np

from jaxevo.errors import InputError, unknown


@dataclasses.dataclass(frozen=True)
class Rule:
    """How a field is checked, and whether a new value needs a new compilation."""

    check: Callable[[str, Any], Any] = lambda _name, value: value
    static: bool = False


@dataclass_transform(frozen_default=True, eq_default=False)
class Settings:
    """Subclass this to get a frozen dataclass that can pass through `jit` and `vmap`.

    Fields annotated `int`, `str` or `bool` are static. The others are leaves, so that a grid over them is
    one `vmap` and one compilation. `Annotated[..., Rule(...)]` overrides this and adds a check.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    _rules: ClassVar[dict[str, Rule]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, eq=False)(cls)
        cls._rules = rules = _rules(cls)
        static = [name for name, rule in rules.items() if rule.static]
        leaves = [name for name, rule in rules.items() if not rule.static]

        def flatten(self: Settings) -> tuple[list[Any], tuple[Any, ...]]:
            children = [(jax.tree_util.GetAttrKey(name), getattr(self, name)) for name in leaves]
            return children, tuple(getattr(self, name) for name in static)

        def unflatten(static_values: tuple[Any, ...], leaf_values: Any) -> Settings:
            # JAX rebuilds trees around placeholders and stacked values, which must not be checked.
            self = object.__new__(cls)
            vars(self).update(zip(static + leaves, (*static_values, *leaf_values), strict=True))
            return self

        jax.tree_util.register_pytree_with_keys(cls, flatten, unflatten)

    def __post_init__(self) -> None:
        for name, rule in self._rules.items():
            vars(self)[name] = rule.check(f"{type(self).__name__}.{name}", getattr(self, name))

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, checked like a new one."""
        return dataclasses.replace(self, **changes)


def _rules(cls: Any) -> dict[str, Rule]:
    def rule_of(hint: Any) -> Rule:
        extras = get_args(hint) if get_origin(hint) is Annotated else ()
        return next((e for e in extras if isinstance(e, Rule)), Rule(static=hint in (int, str, bool)))

    hints = get_type_hints(cls, include_extras=True)
    return {field.name: rule_of(hints[field.name]) for field in dataclasses.fields(cls)}


def from_fields[S: Settings](kind: type[S], values: dict[str, Any]) -> S:
    """Settings from the keys of a file."""
    fields = {field.name: field for field in dataclasses.fields(kind) if field.init}
    for name in values:
        if name not in fields:
            raise unknown(f"setting of {kind.__name__}", name, fields)
    if missing := [
        name for name, field in fields.items() if name not in values and field.default is dataclasses.MISSING
    ]:
        raise InputError(f"{kind.__name__} needs {', '.join(missing)}")
    return kind(**values)


def is_traced(tree: Any) -> bool:
    """Whether some value in `tree` is not known until the compiled program runs."""
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(tree))


def check_whole(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int from `least` to `most`. JSON has one type of number, and people write 1e3, so 7.0 will do."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {bounds}, not {value!r:.60}")
    return int(value)


def check_number(name: str, value: Any, wanted: str, holds: Callable[[float], bool]) -> Any:
    """`value` as a finite float32 for which `holds` is true."""
    if is_traced(value):
        return value
    if isinstance(value, jax.Array | np.ndarray) and value.ndim == 0:
        value = value.item()
    is_number = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    if not (is_number and abs(value) < 3e38 and holds(float(value))):
        raise InputError(f"{name} must be {wanted}, not {value!r:.60}")
    return np.float32(value)


def _check_bound(name: str, bound: Any) -> Any:
    if is_traced(bound):
        return jax.numpy.asarray(bound, np.float32)
    try:
        values = np.asarray(bound, float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if not (np.abs(values) < 1e37).all():
        raise InputError(f"{name} must be a finite number, or a list of them, not {bound!r:.60}")
    return values.astype(np.float32)


def check_bounds(owner: str, low: Any, high: Any, size: int, member: str) -> None:
    """Refuse two `Bound`s that are not one number or `size` each, or are in the wrong order."""
    for name, bound in (("low", low), ("high", high)):
        if bound.shape not in ((), (size,)):
            raise InputError(f"{owner} has {size} {member}s, but its {name} has shape {list(bound.shape)}")
    if not is_traced((low, high)):
        low, high = np.broadcast_to(low, size), np.broadcast_to(high, size)
        for place in np.flatnonzero(low > high)[:1]:
            raise InputError(
                f"the bounds of {owner} are in the wrong order: for {member} {place},"
                f" low is {low[place]:g} and high is {high[place]:g}"
            )


def whole(least: int = 1, most: float = math.inf) -> Rule:
    """The rule for a size."""
    return Rule(partial(check_whole, least=least, most=most), static=True)


def number(wanted: str, holds: Callable[[float], bool]) -> Rule:
    """The rule for a rate or a threshold; `wanted` says in words what `holds` tests."""
    return Rule(partial(check_number, wanted=wanted, holds=holds))


def one_of(*choices: str) -> Rule:
    """The rule for a choice by name."""

    def check(name: str, value: Any) -> str:
        if value not in choices:
            raise unknown(f"value of {name}:", value, choices)
        return value

    return Rule(check, static=True)


def optional(rule: Rule) -> Rule:
    """`rule`, for a field that may also be None."""
    return Rule(lambda name, value: None if value is None else rule.check(name, value), rule.static)


def traceable() -> Rule:
    """The rule for a function. One that is a pytree keeps its leaves; any other becomes a pytree without any."""

    def check(name: str, function: Any) -> Any:
        if not callable(function):
            raise InputError(f"{name} must be a function, not {function!r:.60}")
        return jax.tree_util.Partial(function) if jax.tree_util.all_leaves([function]) else function

    return Rule(check)


def _of_type(kind: type, wanted: str) -> Rule:
    def check(name: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise InputError(f"{name} must be {wanted}, not {value!r:.60}")
        return value

    return Rule(check, static=True)


Flag = Annotated[bool, _of_type(bool, "true or false")]
Name = Annotated[str, _of_type(str, "a name")]
Bound = Annotated[Any, Rule(_check_bound)]
Size = Annotated[int, whole()]
PopulationSize = Annotated[int, whole(2, 1_000_000)]
Number = Annotated[float, number("a finite number", lambda _: True)]
Positive = Annotated[float, number("a number above 0", lambda value: value > 0)]
NotNegative = Annotated[float, number("a number of at least 0", lambda value: value >= 0)]
Probability = Annotated[float, number("a probability from 0 to 1", lambda value: 0 <= value <= 1)]
