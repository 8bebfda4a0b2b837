import pytest

from qlogic import jit
from qlogic.wl import hubs, observer, rows, signature, splitting


@pytest.fixture(autouse=True)
def nothing_remembered():
    """What earlier tests built would let a test go round the path that it is about."""
    observer._shared.cache_clear()


@pytest.fixture(params=["interpreted", "compiled", "colliding hashes", "all hubs", "no diagrams"])
def engine(request, monkeypatch):
    """Runs a test on every path through the kernels."""
    monkeypatch.setattr(jit, "INTERPRETED_WORK", 10**18 if request.param == "interpreted" else -1)
    if request.param == "colliding hashes":
        monkeypatch.setattr(rows, "HASH_MULTIPLIER", 0)
    if request.param in ("no diagrams", "colliding hashes"):
        monkeypatch.setattr(signature, "FIRST_CREDIT", -(10**9))
    if request.param == "all hubs":
        monkeypatch.setattr(hubs, "HUB_DEGREE", 1)
        monkeypatch.setattr(splitting, "PASSES_BEFORE_HUBS", 0)
    return request.param
