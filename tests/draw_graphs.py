"""`python -m tests.draw_graphs` writes docs/graphs.md from the graphs themselves."""

from pathlib import Path

from skillgrove import Grove

PAGE = Path(__file__).parents[1] / "docs/graphs.md"
PAGES = {"learn": "learning", "evolve": "evolve", "build": "build", "publish": "approval", "curate": "curator"}


def page():
    parts = ["# The graphs", "Drawn from the code by `python -m tests.draw_graphs`. A dotted edge is conditional."]
    with Grove(workers=0) as grove:
        for name, about in PAGES.items():
            drawn = grove.graphs.for_server(name).get_graph().draw_mermaid(with_styles=False).strip()
            drawn = drawn.replace("&nbsp;", "").replace("__start__", "START").replace("__end__", "END").expandtabs(2)
            parts += [f"## [{name}]({about}.md)", f"```mermaid\n{drawn}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
