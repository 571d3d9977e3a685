"""Writes docs/reference.md from the docstrings: `python docs/write_reference.py`."""

import inspect
from pathlib import Path

import jaxevo
from jaxevo.protocols import Algorithm, Genome, Objective, Population
from jaxevo.tasks.episodes import World
from jaxevo.tasks.problems import Problem

# Methods that only the drivers call.
PLUMBING = {name for protocol in (Algorithm, Genome, Objective, World) for name in vars(protocol)} - {"sample"}


def signature(name, thing):
    def shown(parameter):
        default = parameter.default
        if inspect.isfunction(default):
            return f"{parameter.name}={default.__name__}"
        return str(parameter.replace(annotation=parameter.empty)).replace("<factory>", "{}")

    parameters = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
    texts = list(map(shown, parameters))
    if named_only := [place for place, p in enumerate(parameters) if p.kind is p.KEYWORD_ONLY]:
        texts.insert(named_only[0], "*")
    return f"{name}({', '.join(texts)})"


def entry(name, thing):
    lines = [
        f"### {name}",
        *([] if thing is jaxevo.InputError else [f"`{signature(name, thing)}`"]),
        inspect.getdoc(thing),
    ]
    members = []
    for member, value in vars(thing).items() if inspect.isclass(thing) else ():
        is_method = inspect.isfunction(value) or isinstance(value, classmethod)
        is_plumbing = member in PLUMBING and issubclass(thing, jaxevo.Settings)
        if member[0] != "_" and (is_method or isinstance(value, property)) and value.__doc__ and not is_plumbing:
            title = signature(member, getattr(thing, member)) if is_method else member
            members.append(f"- `.{title}`: {' '.join(value.__doc__.split())}")
    return "\n\n".join([*lines, *["\n".join(members)] * bool(members)])


def page():
    sections = {}
    public = {name: getattr(jaxevo, name) for name in jaxevo.__all__ if name != "lucifer"}
    for name, thing in sorted((public | {"Population": Population, "Problem": Problem}).items()):
        package = thing.__module__.split(".")[1]
        sections.setdefault(package if package in TITLES else "", []).append(entry(name, thing))
    names = [name for name in jaxevo.lucifer.__all__ if name != "NAMES"]
    sections["lucifer"] = [entry(f"lucifer.{name}", getattr(jaxevo.lucifer, name)) for name in names]
    parts = [part for package, title in TITLES.items() for part in (f"## {title}", *sections[package])]
    return "\n\n".join(["# Reference", INTRODUCTION, *parts]) + "\n"


INTRODUCTION = "Every public name of `jaxevo`. `python docs/write_reference.py` makes this page from the docstrings."
TITLES = {
    "experiment": "Running",
    "tasks": "Tasks",
    "genomes": "Genomes",
    "objectives": "Objectives",
    "algorithms": "Algorithms",
    "ops": "Array functions",
    "lucifer": "Lucifer",
    "": "Others",
}

if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page())
