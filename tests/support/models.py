"""The smallest model that knows what words mean, in place of SapBERT."""

import pytest

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def shared_encodings(tmp_path_factory):
    """Gives a home the session's converted models and encoded names, so that each is made once."""
    folder = tmp_path_factory.mktemp("encodings")
    return lambda home_folder: (home_folder / "embedding").symlink_to(folder)


@pytest.fixture
def small_model(home, shared_encodings, monkeypatch):
    """Makes the test's `home` embed with the small model."""
    monkeypatch.setenv("LIKEMINE_EMBEDDING_MODEL", SMALL_MODEL)
    shared_encodings(home.folder)
    return SMALL_MODEL
