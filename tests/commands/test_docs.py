"""The sessions shown in the docs give the output shown."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_console_blocks(tusk, page):
    Path("examples").symlink_to(ROOT / "examples")
    Path("build").symlink_to(BUILD)
    for source in blocks(page, "cpp"):
        write("job.cpp", source)
    environment = tusk.environment | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    steps = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    # A page is one session. A command goes on after a backslash.
    parts = [re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups() for step in steps]
    script = "".join(f"{command}\nprintf '\\0%d\\0' $?\n" for command, _ in parts)
    result = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    expected = [text for _, output in parts for text in (output, "0")]
    assert result.stdout.split("\0")[:-1] == expected, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
