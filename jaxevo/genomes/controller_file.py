"""One network as a JSON file."""

from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np

from jaxevo import files
from jaxevo.errors import InputError
from jaxevo.genomes.network import MOST_INPUTS, MOST_NEURONS, Network
from jaxevo.settings import check_number, check_whole

VERSION = 1
_LARGEST_VALUE = 1e6


def load_controller(path: str | Path) -> Network:
    """Read one network from a controller file."""
    document = files.read_json(Path(path), "controller", VERSION)
    with files.naming(Path(path)):
        return network_from_json(document)


def save_controller(network: Network, path: str | Path) -> None:
    """Write one network to a new controller file."""
    files.refuse_existing(Path(path))
    files.write_json(Path(path), network_to_json(network))


def network_to_json(network: Network) -> dict[str, Any]:
    """The content of a controller file."""
    if np.ndim(network.links):
        raise InputError(f"a controller is one network, not {np.size(network.links)}; pick one, as in networks[0]")
    return {
        "version": VERSION,
        "inputs": network.inputs,
        "outputs": network.outputs,
        "bias": np.asarray(network.bias)[: int(network.neurons)].tolist(),
        "links": [list(link) for link in network.link_list()],
    }


def network_from_json(document: dict[str, Any]) -> Network:
    """The network that the content of a controller file describes."""
    if missing := [key for key in ("inputs", "outputs", "bias", "links") if key not in document]:
        raise InputError(
            f"a controller needs the keys inputs, outputs, bias and links; this lacks {', '.join(missing)}"
        )
    inputs = check_whole("inputs", document["inputs"], 1, MOST_INPUTS)
    outputs = check_whole("outputs", document["outputs"], 1, MOST_NEURONS)
    bias, links = document["bias"], document["links"]
    if not isinstance(bias, list) or not outputs <= len(bias) <= MOST_NEURONS:
        raise InputError(f"bias must list {outputs} to {MOST_NEURONS} numbers, one for each output and hidden neuron")
    if not isinstance(links, list):
        raise InputError("links must be a list of [source, target, weight]")

    weights: dict[tuple[int, int], float] = {}
    for link in links:
        source, target, weight = _check_link(link, inputs, outputs, nodes=inputs + len(bias))
        if (source, target) in weights:
            raise InputError(f"the link from node {source} to node {target} is there twice")
        weights[source, target] = weight
    ends = np.array([*weights, (0, 0)], np.int32)  # one unused slot, so that no array is empty
    return Network(
        inputs,
        outputs,
        neurons=jnp.int32(len(bias)),
        links=jnp.int32(len(weights)),
        bias=jnp.array([_check_value(f"the bias of node {inputs + i}", b) for i, b in enumerate(bias)], jnp.float32),
        source=jnp.asarray(ends[:, 0]),
        target=jnp.asarray(ends[:, 1]),
        weight=jnp.array([*weights.values(), 0], jnp.float32),
    )


def _check_link(link: Any, inputs: int, outputs: int, nodes: int) -> tuple[int, int, float]:
    name = f"the link {link!r:.60}"
    if not isinstance(link, list) or len(link) != 3:
        raise InputError(f"{name} must be [source, target, weight]")
    source, target = (check_whole(f"each node of {name}", end, least=0) for end in link[:2])
    if max(source, target) >= nodes:
        raise InputError(f"{name} names node {max(source, target)}, which is missing: the nodes are 0 to {nodes - 1}")
    if target < inputs:
        raise InputError(f"{name} ends at node {target}, which is an input")
    if inputs <= source < inputs + outputs:
        raise InputError(f"{name} starts at node {source}, which is an output")
    return source, target, _check_value(f"the weight of {name}", link[2])


def _check_value(name: str, value: Any) -> float:
    return check_number(name, value, f"a number within ±{_LARGEST_VALUE:,.0f}", lambda v: abs(v) <= _LARGEST_VALUE)
