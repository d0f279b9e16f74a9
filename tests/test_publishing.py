"""What `publish` lets out, and how it treats a folder. tests/platforms builds a real site."""

from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock
from zoneinfo import ZoneInfo

import pytest
from terms import QUIZ, SETTINGS, write_term

from autograder import GraderError
from autograder.assignment import Assignment
from autograder.classroom.term import Term
from coursekit.cli import handouts, opening
from coursekit.cli.publishing import publish
from coursekit.course import HANDOUTS
from coursekit.site import books, build
from coursekit.site.folder import SiteFolder
from coursekit.site.prose import relink

URL = "https://example.edu/analytics"
ZONE = 'timezone = "Asia/Tokyo"\n'
PAST, FUTURE = 'opens = "2020-01-01"\n', 'opens = "2099-01-01"\n'


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


class TestWhatIsOut:
    @pytest.fixture
    def offered(self, tmp_path, monkeypatch):
        def uncompiled(term, task):
            name = Path(task.source or task.name).stem
            assignment = Assignment(name, "Title", [], [], sealed=task.column == "sealed")
            return {f"{name}.ipynb": task.edition.encode()}, assignment

        def offered(settings, own=()):
            folder = write_term(tmp_path / "term", settings)
            for name in own:
                (folder / "sources" / f"{name}.py").write_text(QUIZ)
            return opening.term_offer(Term(folder))[0]

        monkeypatch.setattr(opening, "handout_of", uncompiled)
        return offered

    def test_only_practice_is_out_without_a_time(self, offered):
        offer = offered(SETTINGS)
        assert offer.assignments == ["07_rare_classes", "project_3_biopsies", "quiz"]
        assert "15_experimentation" in offer.lessons
        assert "16_reinforcement_learning" not in offer.lessons

    def test_the_schedule_is_on_the_terms_clock(self, offered):
        first, second, *_ = offered(SETTINGS).schedule
        assert (first.title, first.opens) == ("Lesson 7. Rare classes", datetime(2020, 2, 10))
        assert (second.opens, second.due) == (
            datetime(2020, 2, 17, 9, 30),
            datetime(2099, 2, 24, 23, 59, 59),
        )

    @pytest.mark.parametrize("minutes", [-2, 2])
    def test_it_opens_by_the_terms_clock(self, offered, minutes):
        time = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(minutes=minutes)
        offer = offered(f'{ZONE}[assignments.midterm]\nopens = "{time:%Y-%m-%d %H:%M}"')
        assert offer.assignments == ["midterm"] * (minutes < 0)

    @pytest.mark.parametrize(
        "settings",
        [
            '[assignments.project_1_weather]\nedition = "public"',
            '[assignments.01_introduction]\nsource = "final"',
            '[assignments.01_introduction]\ncolumn = "sealed"',
            "[assignments.02_data_preparation]",
            f'[assignments.01_introduction]\n[assignments.b]\nsource = "01_introduction"\n{FUTURE}',
        ],
    )
    def test_what_only_looks_like_practice_waits(self, offered, settings):
        offer = offered(ZONE + settings, own=["02_data_preparation"])
        assert (offer.assignments, offer.files) == ([], {})

    @pytest.mark.parametrize(
        ("settings", "fault"),
        [
            (f"{ZONE}[lessons.07]\n{PAST}", "line 2: 07 is not a lesson.* 07_rare_classes"),
            (f"{ZONE}[lessons.00_start_here]\n{FUTURE}", "not a lesson that can wait"),
            (f'{ZONE}[lessons.glossary]\nopen = "2020-01-01"', "line 3: .*did you mean opens"),
            (f"[assignments.final]\n{PAST}", "line 2: opens needs the time zone"),
            (f'{ZONE}[assignments.final]\nopens = "soon"', "line 3: 'soon'"),
            (
                f'{ZONE}[assignments.final]\n{PAST}[assignments.b]\nsource = "final"\n'
                f'edition = "public"\n{PAST}',
                "final and b hand out different files called final.ipynb",
            ),
        ],
    )
    def test_a_bad_setting_is_refused(self, offered, settings, fault):
        with pytest.raises(GraderError, match=fault):
            offered(settings)

    def test_outside_a_term_the_public_copies_are_out(self):
        assert opening.public_offer().files == {
            path.name: path.read_bytes() for path in HANDOUTS.iterdir() if path.is_file()
        }


def test_a_source_is_validated_again_only_when_it_or_what_it_reads_changes(tmp_path):
    term = Term(write_term(tmp_path / "term"))
    source, data = tmp_path / "term/sources/quiz.py", tmp_path / "term/sources/data.txt"
    source.write_text(f'{QUIZ}FILES = ["data.txt"]\n')
    with mock.patch.object(handouts, "require_valid") as validated:
        for text, runs in [("a", 1), ("a", 1), ("b", 2)]:
            data.write_text(text)
            files, assignment = handouts.handout_of(term, term.task("quiz"))
            assert (files["data.txt"], validated.call_count) == (text.encode(), runs)
        assert assignment.edition and (tmp_path / "term/editions/quiz.json").exists()
        data.write_bytes((tmp_path / "term/roster.csv").read_bytes())
        with pytest.raises(GraderError, match="hands out the term's roster.csv"):
            handouts.handout_of(term, term.task("quiz"))
    source.write_text(QUIZ.replace("levels=[70, 35]", "levels=[2, 1]"))
    with pytest.raises(GraderError, match="does not validate"):
        handouts.handout_of(term, term.task("quiz"))


class TestTheFolder:
    @pytest.fixture
    def site(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(books, "BUILDERS", ())
        monkeypatch.setattr(build, "build_site", lambda *_: {"index.html": b"new", "a/c": b"new"})
        SiteFolder(tmp_path / "site").replace({"index.html": b"", "a/b": b"", "z/y": b""}, False)
        return tmp_path / "site"

    def test_the_old_site_goes_and_the_owners_files_stay(self, site):
        own = {".git/config": b"1", "CNAME": b"2", "syllabus.pdf": b"3"}
        (site / ".git").mkdir()
        for name, data in own.items():
            (site / name).write_bytes(data)
        publish(site, URL)
        new = {"index.html": b"new", "a/c": b"new", ".coursekit-site": mock.ANY}
        assert files_in(site) == own | new and not (site / "z").exists()

    @pytest.mark.parametrize("failing", range(5))
    def test_a_move_that_fails_leaves_the_old_site(self, site, failing):
        before, rename, calls = files_in(site), Path.rename, iter(range(99))

        def unreliable(source, target):
            if next(calls) == failing:
                raise PermissionError
            return rename(source, target)

        with mock.patch.object(Path, "rename", unreliable), pytest.raises(PermissionError):
            publish(site, URL)
        assert files_in(site) == before

    @pytest.mark.parametrize(
        ("path", "text", "out", "fault"),
        [
            ("thesis/index.html", "", "thesis", "not a published site, and holds index.html"),
            ("file", "", "file", "is a file"),
            ("site/a/notes.txt", "", "site", "notes.txt was not written by publish"),
            ("site/old/week3.py", QUIZ, "site", "week3.py is a source"),
            ("site/autumn/secret", "", "site", "a term's secret"),
            ("site/.coursekit-site", "[]", "site", "is damaged"),
            ("site/.coursekit-site", '{"term": true, "files": []}', "site", "is a term's site"),
        ],
    )
    def test_a_folder_is_refused(self, site, tmp_path, path, text, out, fault):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text)
        before = files_in(tmp_path)
        with pytest.raises(GraderError, match=fault):
            publish(Path(out), URL)
        assert files_in(tmp_path) == before

    @pytest.mark.parametrize("out", [".", "..", "sources", "results/site"])
    def test_the_terms_own_folders_are_refused(self, site, monkeypatch, out):
        monkeypatch.chdir(write_term(site / "term"))
        with pytest.raises(GraderError, match="the term's"):
            publish(Path(out), URL)

    @pytest.mark.parametrize(
        "url", ["example.edu", f"{URL}?a", f"{URL} b", f"{URL}/index.html", "https://a:b@c.edu", ""]
    )
    def test_a_bad_address_is_refused(self, site, url):
        with pytest.raises(GraderError, match="give the address"):
            publish(site, url)

    def test_without_the_extra_one_line_says_how_to_install_it(self, site, monkeypatch):
        monkeypatch.setattr(books, "BUILDERS", ("no_such_builder",))
        with pytest.raises(GraderError, match=r'\A.*pip install "\.\[site\]".*\Z'):
            publish(site, URL)


def test_a_book_is_made_again_only_if_its_sources_or_its_files_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(books, "BUILDERS", ())
    monkeypatch.setattr(books, "_run_sphinx", sphinx := mock.Mock(return_value={"a.html": b"a"}))
    for text, damage, runs in [("a", b"", 1), ("a", b"", 1), ("b", b"!", 2), ("b", b"", 3)]:
        for name, data in books.book("Title", {"a.md": text}, tmp_path).items():
            (tmp_path / name).write_bytes(data + damage * (name == "a.html"))
        assert sphinx.call_count == runs


def test_a_link_to_what_is_not_out_becomes_text_and_code_is_left_alone():
    kept = "`f[i](x)`, $g[0](y)$, [here](#A) and [there](https://example.edu/b.ipynb)"
    text = f"$5 for [one](a.ipynb#1.1-Why?), $6 for [two](../exercises/b.ipynb); {kept}"
    changed = relink(text, "notebooks", "", {"notebooks/a.ipynb": "notebooks/a.html"}.get)
    assert changed == f"$5 for [one](notebooks/a.html#1.1-Why?), $6 for two; {kept}"
