"""The manual's snippets and commands work as printed."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from gnuradio.aircomp.cli import main
from support.processes import AIRCOMP, ENVIRONMENT, run_python

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These open a window or take minutes, and have tests of their own.
ONLY_PARSED = ("grc", "reproduce")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = [shlex.split(line, comments=True) for line in lines]
    return [rest for first, *rest in filter(None, words) if Path(first).name == "aircomp"]


def pages_with(find):
    return [pytest.param(page, id=page.name) for page in PAGES if find(page)]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with(lambda page: blocks(page, "python")))
def test_a_pages_python_runs_from_top_to_bottom(page, checkout):
    result = run_python("\n".join(blocks(page, "python")))
    assert result.returncode == 0, result.stderr


@pytest.mark.timeout(300)
@pytest.mark.parametrize("page", pages_with(commands))
def test_a_pages_commands_run_from_top_to_bottom(page, checkout):
    for name, *arguments in commands(page):
        if name in ONLY_PARSED:
            assert main.commands[name].make_context(name, arguments).params
            continue
        if name == "testbed":  # only as long as its faults need
            arguments += ["--rounds", "41" if "--faults" in arguments else "3"]
        command = [AIRCOMP, name, *arguments]
        result = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
        assert result.returncode == 0, f"{command}: {result.stderr}"


@pytest.mark.parametrize("page", pages_with(bool))
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w\- ]", "", t).lower().replace(" ", "-") for t in titles]
