import pytest

import qlogic as ql


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes, exactly as given, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(file):
    """Loads the model that a file of this name and content holds."""
    return lambda name, content, **options: ql.load(file(name, content), **options)


@pytest.fixture
def tu_folder(file):
    """Writes a TU data set named T, from its parts."""

    def write(**parts):
        return [file(f"T/T_{part}.txt", text) for part, text in parts.items()][-1].parent

    return write
