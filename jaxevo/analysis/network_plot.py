"""A picture of a network."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch

from jaxevo.genomes import Network

_EXCITES, _INHIBITS = "#d55e00", "#0072b2"


def draw_network(axes: Axes, network: Network, input_names: Sequence[str], output_names: Sequence[str]) -> None:
    """The part of one network that can affect its outputs, flowing from left to right."""
    links = [link for link in network.link_list() if link[2]]
    layers = _layers(network, links)
    places = {
        node: (1 - depth / (len(layers) - 1), 1 - (row + 0.5 + 0.15 * (depth % 2)) / len(layer))
        for depth, layer in enumerate(layers)
        for row, node in enumerate(layer)
    }
    for source, target, weight in (link for link in links if link[1] in places):
        style: Any = {"color": _EXCITES if weight > 0 else _INHIBITS, "linewidth": min(abs(weight), 3)}
        (x, y), end = places[source], places[target]
        if source == target:
            axes.add_patch(Circle((x, y + 0.04), 0.025, fill=False, **style))
        else:
            style |= {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.15", "mutation_scale": 11}
            axes.add_patch(FancyArrowPatch((x, y), end, shrinkA=9, shrinkB=9, **style))
    for node, (x, y) in places.items():
        axes.plot(x, y, "o", markersize=17, markerfacecolor="white", markeredgecolor="black")
        axes.text(x, y, str(node), ha="center", va="center", fontsize=8)
    for names, layer, offset, side in (
        (input_names, layers[-1], -0.05, "right"),
        (output_names, layers[0], 0.05, "left"),
    ):
        for name, node in zip(names, layer, strict=True):
            axes.text(places[node][0] + offset, places[node][1], name, ha=side, va="center")

    keys = [Line2D([], [], color=colour) for colour in (_EXCITES, _INHIBITS)]
    axes.legend(keys, ["positive weight", "negative weight"], loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    axes.set(xlim=(-0.25, 1.25), ylim=(0, 1.03))
    axes.set_title(f"the {len(places) - network.inputs} of {int(network.neurons)} neurons that can affect an output")
    axes.set_axis_off()


def _layers(network: Network, links: list[tuple[int, int, float]]) -> list[list[int]]:
    """The outputs, the hidden neurons by their distance from an output, and the inputs."""
    layers = [list(range(network.inputs, network.first_hidden))]
    seen = set(range(network.first_hidden))
    while feeders := {source for source, target, _ in links if target in layers[-1]} - seen:
        layers.append(sorted(feeders))
        seen |= feeders
    return [*layers, list(range(network.inputs))]
