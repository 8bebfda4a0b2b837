"""Opens a saved file without knowing its task."""

from qlogic.formats.files import PathLike
from qlogic.learn.classifier import QWLClassifier
from qlogic.learn.regressor import QWLRegressor
from qlogic.learn.storage import read_stored

__all__ = ["load_predictor"]


def load_predictor(path: PathLike) -> QWLClassifier | QWLRegressor:
    """The classifier or the regressor that `save` stored, ready to predict."""
    stored = read_stored(path)
    return (QWLRegressor if stored.targets_.is_measured else QWLClassifier).restore(stored)
