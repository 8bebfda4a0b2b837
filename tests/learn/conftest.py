import pytest

from qlogic.learn import load_dataset


@pytest.fixture
def table(tmp_path):
    def load(text, name="table.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_dataset(tmp_path / name, **options)

    return load
