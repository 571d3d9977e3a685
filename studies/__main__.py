import sys
from pathlib import Path

from studies import children, monessy, sweeps

STUDIES = {**sweeps.STUDIES, "children": children.study, "monessy": monessy.study}
SOURCES = {"children": ["children.py"], "recommended": ["unseen-mazes.toml", "public-mazes.toml"]}


def heading(name):
    links = " and ".join(f"[{file}](../../../studies/{file})" for file in SOURCES.get(name, [f"{name}.toml"]))
    return f"# {name}\n\nFrom {links}. Intervals are at 95%.\n\n![{name}](../../../figures/claims/{name}.png)\n"


if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        tables = [table.markdown() for table in STUDIES[name](Path(f"figures/claims/{name}.png"))]
        summary = Path(f"runs/published/claims/{name}.md")
        summary.parent.mkdir(parents=True, exist_ok=True)
        summary.write_text("\n".join([heading(name), *tables]), encoding="utf-8")
        print(*tables, sep="\n")
