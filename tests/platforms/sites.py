"""A term, published once and served on loopback below a path, as most hosts serve a course."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from terms import coursekit, write_term


@dataclass
class PublishedTerm:
    term: Path  # with tests/terms.py's settings
    site: Path
    url: str  # with no slash at the end
    said: str


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    handler = partial(QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def published_term(tmp_path_factory):
    """Out: the lessons but 16, and 07_rare_classes, project_3_biopsies and the term's own quiz."""
    term = write_term(tmp_path_factory.mktemp("instructor") / "spring")
    host = tmp_path_factory.mktemp("host")
    with serving(host) as address:
        site, url = host / "courses" / "analytics", f"{address}/courses/analytics"
        said = coursekit("publish", "--out", site, "--url", url, folder=term)
        yield PublishedTerm(term, site, url, said)
