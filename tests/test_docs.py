"""The manual is followed as a reader would follow it, and its reference is held against the code."""

import re
import shlex
import sqlite3
import subprocess
import sys
import tomllib
import typing
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
import typer.main
from pydantic import BaseModel

from tests.support.commands import FULL_SPEED, TIMEOUT, run
from tests.support.inboxes import Webhook
from tests.support.server import Reply, Server
from webharvest.cli import app
from webharvest.crawling.engine import configuration
from webharvest.demo.__main__ import shop
from webharvest.rows import FieldType
from webharvest.rules import file, loading, xpath
from webharvest.run import causes, omissions
from webharvest.run.job import Job
from webharvest.sitefile import Site, site_from
from webharvest.store import history, layout, runs
from webharvest.templates import Measure

ROOT = Path(__file__).parents[1]
README, REFERENCE = ROOT / "README.md", ROOT / "docs/reference.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def text_of(page):
    return page.read_text("utf-8")


def source():
    return "\n".join(map(text_of, (ROOT / "webharvest").rglob("*.py")))


def blocks(text):
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S)


def each_block(language):
    found = ((page, [text for kind, text in blocks(text_of(page)) if kind == language]) for page in PAGES)
    return [pytest.param(text, id=f"{page.stem}-{n}") for page, texts in found for n, text in enumerate(texts, 1)]


def chapters():
    """In the order of the README's table."""
    return [ROOT / path for path in re.findall(r"\((docs/\S+\.md)\)", text_of(README).partition("## Manual")[2])]


class Newcomer:
    """Saves the files that a page names, and types its commands. All shops are the sample, and all targets one."""

    def __init__(self, server, webhook, monkeypatch, capsys):
        self.server, self.webhook, self.monkeypatch, self.capsys = server, webhook, monkeypatch, capsys
        self.exported = {"COLUMNS": "500", "TTY_COMPATIBLE": "0"}  # tables in full, and with no styles
        self.serve(sale=False)

    def serve(self, sale):
        def answer(visit):
            reply = shop(sale).respond(visit.target, self.server.origin)
            return Reply(reply.body, reply.status, {"Content-Type": f"{reply.content_type}; charset=utf-8"})

        self.server.routes = {"*": answer}

    def follow(self, page):
        text = text_of(page).partition("## Recipe")[0]  # which tests/alerts follows
        for kind, block in blocks(re.sub(r"https://shop\.example|http://127\.0\.0\.1:8000", self.server.origin, text)):
            if kind == "toml" and (named := re.match(r"# (add to )?(\S+\.toml)\n", block)):
                with Path(named[2]).open("a" if named[1] else "w", encoding="utf-8") as saved:
                    saved.write(block)
            elif kind == "console":
                for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                    output = " ".join(self.type(line).split())
                    for expected in shown.splitlines():
                        assert " ".join(expected.split()) in output, f"{page.name}: {line}"
            elif kind == "sql":
                with closing(sqlite3.connect("harvest.db")) as database:
                    assert database.execute(block).fetchall(), f"{page.name}: {block}"
            elif kind == "text" and page.stem == "first-steps":
                assert "\n\n".join(self.webhook.take()[-1]) + "\n" == block

    def type(self, line):
        """What the command prints. A crawl needs a process of its own."""
        command, _, redirected = line.partition(" > ")
        match shlex.split(command):
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
            case ["export", variable] if variable.startswith("ALERT_URL="):
                self.exported["ALERT_URL"] = self.webhook.target
            case ["python", "-m", "webharvest.demo", *options]:
                self.serve(sale=options == ["--sale"])
                return f"The sample shop is at {self.server.url()}"
            case ["webharvest" | "scrapy", "crawl" | "try", *_] as words:
                done = run(Path.cwd(), *words, *FULL_SPEED, env=self.exported)
                return done.stdout + done.stderr
            case ["webharvest", *arguments]:
                return self._in_this_process(arguments, redirected)
            case _:
                pytest.fail(f"A console block cannot have: {line}")
        return ""

    def _in_this_process(self, arguments, redirected):
        with self.monkeypatch.context() as patch:
            for name, value in self.exported.items():
                patch.setenv(name, value)
            patch.setattr(sys.stdout, "isatty", lambda: not redirected)
            assert not app(arguments, standalone_mode=False)
        out, err = self.capsys.readouterr()
        assert out or not redirected, arguments
        return out + err


@pytest.fixture
def newcomer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("WEBHARVEST_DB", "WEBHARVEST_SITES"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:
        yield Newcomer(stack.enter_context(Server()), stack.enter_context(Webhook()), monkeypatch, capsys)


def test_the_readme_shows_what_happens(newcomer):
    newcomer.follow(README)


def test_the_manual_can_be_followed_from_its_first_page_to_its_last(newcomer):
    first, *others = chapters()
    newcomer.follow(first)
    Path("saved").mkdir()
    for number in range(1, 9):
        Path(f"saved/{number}.html").write_text(shop(False).html(f"/product/{number}"), "utf-8")
    for page in others:
        newcomer.follow(page)


def test_the_sample_shop_is_served():
    command = [sys.executable, "-m", "webharvest.demo", "--sale", "--port"]
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            port = re.fullmatch(r"The sample shop is at http://127.0.0.1:(\d+)/\n", process.stdout.readline())[1]
            with closing(HTTPConnection("127.0.0.1", int(port))) as connection:
                connection.request("GET", "/product/25")
                assert b"No. 25" in connection.getresponse().read()
            second = subprocess.run([*command, port], capture_output=True, text=True, timeout=TIMEOUT)
            assert "Choose another with --port" in second.stderr
        finally:
            process.kill()


@pytest.mark.parametrize("code", each_block("python"))
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


@pytest.mark.parametrize("text", each_block("toml"))
def test_toml_examples_are_site_files_or_rules_files(text):
    keys = tomllib.loads(text)
    if "format" in keys:
        assert file.loads(text, "the manual").rules
    else:
        assert site_from("example", keys).name == "example"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_that_are_only_named_exist_with_those_options(page):
    for line in re.findall(r"(?:^webharvest (?=[\w-]+ [^\n.]*--)|`webharvest )([^`\n]+)", text_of(page), re.M):
        name, *arguments = line.split()
        if name != "COMMAND":
            assert {word for word in arguments if word.startswith("--")} <= options_of(name), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", text_of(target), re.M) if anchor else ()
        anchors = {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
        assert not anchor or anchor in anchors, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert sorted(chapters()) == sorted((ROOT / "docs").glob("*.md"))


@pytest.mark.parametrize("name", ["how-it-works", "contributing"])
def test_the_files_that_a_page_names_exist(name):
    for path in re.findall(r"`(\w+/[\w/*.]*)`", text_of(ROOT / f"docs/{name}.md")):
        assert [*ROOT.glob(path), *ROOT.glob(f"webharvest/{path}")], path


def rows(*headings):
    """The cells of the reference's tables under these headings."""
    sections = dict(re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", text_of(REFERENCE), re.M | re.S))
    lines = (line for heading in headings for line in sections[heading].splitlines() if line.startswith("| `"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def quoted(text):
    return set(re.findall(r"`([^`]+)`", text))


def listed(*headings):
    return {name for row in rows(*headings) for name in quoted(row[0])}


def options_of(command):
    options = (max(option.opts, key=len) for option in COMMANDS[command].params)
    return {option for option in options if option.startswith("-")}


def keys_of(model):
    for name, field in model.model_fields.items():
        key, kinds = field.alias or name, (field.annotation, *typing.get_args(field.annotation))
        if section := next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None):
            key += ".NAME" * (typing.get_origin(field.annotation) is dict)
            yield from (f"{key}.{inner}" for inner in keys_of(section))
        else:
            yield key


def test_the_reference_has_the_commands_and_their_options():
    documented = {usage.strip("`").split()[0]: quoted(options) for usage, _, options in rows("Commands")}
    assert documented == {name: options_of(name) for name in COMMANDS}


def test_the_reference_has_the_site_files_keys():
    assert listed("Site files", "Alerts") == set(keys_of(Site)) - {"name", "path"}


def test_the_reference_has_the_rules_files_keys():
    sections = loading._RuleSection, loading._FieldSection
    keys = {field.alias or key for section in sections for key, field in section.model_fields.items()}
    assert listed("The rules file") == keys - {"fields", "children"}
    assert set(re.findall(r"`(is-[a-z-]+)\(\)`", text_of(REFERENCE))) == set(xpath._ROLES)


def test_the_reference_has_the_settings_and_their_defaults():
    def settings_in(text):
        return set(re.findall(r"\bWEBHARVEST_[A-Z_]*[A-Z]\b", text))

    assert listed("Settings") | {"WEBHARVEST_SITES"} == settings_in(source())
    assert settings_in("".join(map(text_of, PAGES))) == settings_in(source())
    defaults = {name: value for name, value in configuration._DEFAULTS.items() if settings_in(name) and value != []}
    defaults |= {f"WEBHARVEST_DSED_{name.upper()}": getattr(Measure(), name) for name in ("layers", "x", "threshold")}
    defaults |= {"WEBHARVEST_STORED_PAGES_MB": Job.storage // 2**20}
    documented = {name.strip("`"): default for name, default, _ in rows("Settings")}
    assert {name: tomllib.loads(f"x = {documented[name]}")["x"] for name in defaults} == defaults


def test_the_reference_has_the_stats_and_causes():
    stats = {name.split("/")[1] for name in listed("Stats")}
    assert stats == {*re.findall(r'"webharvest/(?!settings)(\w+)', source()), "failed"}
    assert listed("Links left out") == set(omissions.LEFT_OUT)
    assert listed("Pages not read") >= set(causes._MEANINGS)
    assert listed("Outcomes") == set(runs.Outcome)


def test_the_reference_has_the_types_and_columns():
    assert listed("Types") == set(FieldType)
    children = layout.Layout("shop", "variants", "variants", parent="products").sql
    assert listed("Columns") == set(children.columns.keys())
    assert listed("History") == set(history.HISTORY.columns.keys()) - {"id"}


def test_the_reference_has_the_extras():
    extras = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
    section = text_of(REFERENCE).partition("## Extras")[2].partition("##")[0]
    assert set(extras) - {"test", "lint"} <= quoted(section)
