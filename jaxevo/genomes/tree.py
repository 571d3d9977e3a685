"""A decoder from a vector of genes to a pytree of parameters."""

import math
from typing import Annotated, Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxevo.errors import InputError
from jaxevo.settings import Rule, Settings


class Tree(Settings):
    """The genes are the leaves, flattened, one after another."""

    structure: Annotated[Any, Rule(static=True)]
    shapes: Annotated[tuple[tuple[int, ...], ...], Rule(static=True)]

    @classmethod
    def like(cls, example: Any) -> "Tree":
        leaves, structure = jax.tree.flatten(example)
        for leaf in leaves:
            if not isinstance(leaf, float | int | np.ndarray | np.generic | jax.Array) or np.iscomplexobj(leaf):
                raise InputError(f"the leaves of a genome's pytree must be real numbers or arrays, not {leaf!r:.60}")
        return cls(structure, tuple(map(np.shape, leaves)))

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.shapes))

    def __call__(self, genes: Array) -> Any:
        parts = jnp.split(genes, np.cumsum([math.prod(shape) for shape in self.shapes[:-1]], dtype=int))
        return self.structure.unflatten(map(jnp.reshape, parts, self.shapes))

    def spread(self, bound: Any) -> Any:
        """One bound for each gene, from a pytree with one for each leaf or each number. A lone number stays."""
        if jax.tree_util.all_leaves([bound]) and not np.ndim(bound):
            return bound
        try:
            leaves = map(np.broadcast_to, self.structure.flatten_up_to(bound), self.shapes)
            return np.concatenate([leaf.ravel() for leaf in leaves])
        except ValueError:
            raise InputError("the bounds must be numbers, or pytrees of the same form as the example") from None
