import sys
from pathlib import Path

from studies import children, monessy, sweeps

STUDIES = {**sweeps.STUDIES, "children": children.study, "monessy": monessy.study}

if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        text = "\n".join(table.markdown() for table in STUDIES[name](Path(f"figures/claims/{name}.png")))
        summary = Path(f"runs/published/claims/{name}.md")
        summary.parent.mkdir(parents=True, exist_ok=True)
        summary.write_text(text, encoding="utf-8")
        print(text)
