import pytest
from environments import ROOT, colab_environment, interpreter, run, uv


def pytest_terminal_summary(terminalreporter):
    if interpreter.cache_info().currsize:
        version = run(interpreter(), "-V").strip()
        terminalreporter.write_line(f"Colab's versions ran on {version} ({interpreter()}).")


@pytest.fixture(scope="session")
def colab_python(tmp_path_factory):
    """Each call gives the python of a fresh environment: Colab's versions, pip, no coursekit."""
    return lambda: colab_environment(tmp_path_factory.mktemp("colab"))


@pytest.fixture(scope="session", autouse=True)
def keep_bytecode():
    """uv compiles nothing, so without this each process would compile pandas and scipy afresh."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The whole course, as an instructor installs it."""
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))
