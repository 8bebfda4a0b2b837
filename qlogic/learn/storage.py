"""The file of a saved classifier or regressor: a zip of one JSON header and numeric arrays.

docs/data.md describes the format. It is a stored format: a change to it, or to the
vocabulary's arrays, needs a new version, and files of every earlier version must still open.
"""

import io
import json
import math
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, LimitError
from qlogic.formats.files import PathLike, as_path, blaming, check_unpacked
from qlogic.formats.writing import atomic_write
from qlogic.learn.fitted import Fitted
from qlogic.learn.forest import Forest
from qlogic.learn.regression import FORMS, Columns, Linear, Regression
from qlogic.learn.rings import RingSizes
from qlogic.learn.table_storage import Arrays, field, is_list_of, table_contents, table_from, under
from qlogic.learn.targets import Targets

__all__ = ["read_stored", "write_stored"]

CLASSIFIER, REGRESSOR = "qlogic classifier", "qlogic regressor"
VERSION = 2

_HEADER = "header.json"


def write_stored(path: PathLike, fitted: Fitted) -> None:
    vectorizer, targets, predictor, importances = fitted
    if not isinstance(forest := predictor.forest if targets.is_measured else predictor, Forest):
        raise ArgumentError("only the default forest can be saved; an estimator needs pickle")
    trees, (entries, arrays) = forest._asdict(), table_contents(vectorizer)
    header = {
        "format": REGRESSOR if targets.is_measured else CLASSIFIER,
        "version": 1 if vectorizer.featurization_.is_version_1 else VERSION,
        **entries,
        "targets": targets.names,
    }
    if targets.is_measured:
        arrays["linear/intercepts"], arrays["linear/coefficients"], _ = predictor.linear
    else:
        header["classes"] = targets.classes.tolist()
    if header["version"] == 1:
        trees["thresholds"] = trees["thresholds"].astype(np.int32)
        del trees["sizes"]
    arrays |= {"importances": importances} | {f"forest/{k}": v for k, v in trees.items()}
    contents = {f"{name}.npy": _npy(array) for name, array in arrays.items()}
    with atomic_write(path) as stream:
        stream.write(_zipped({_HEADER: json.dumps(header, indent=1).encode(), **contents}))


def read_stored(path: PathLike) -> Fitted:
    """What a file holds. Kernels check no bounds, so nothing in it is taken on trust."""
    path = as_path(path)
    with blaming(path), path.open("rb") as stream:
        if not zipfile.is_zipfile(stream):
            raise FormatError("this is not a saved classifier or regressor, or only a part of one")
        try:
            with zipfile.ZipFile(stream) as archive:
                check_unpacked(sum(m.file_size for m in archive.infolist()), path.stat().st_size)
                header = _read_header(archive)
                names = (name for name in archive.namelist() if name.endswith(".npy"))
                return _assemble(header, {n[:-4]: _array(archive.read(n)) for n in names})
        except (FormatError, LimitError, MemoryError):
            raise
        except Exception as error:  # zipfile and numpy raise a dozen kinds for a damaged file
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise FormatError(f"the saved model is damaged: {cause}") from error


def _npy(array: NDArray[Any]) -> bytes:
    stream = io.BytesIO()
    little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    np.lib.format.write_array(stream, little_endian, version=(1, 0), allow_pickle=False)
    return stream.getvalue()


def _zipped(contents: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=3)
    try:
        check_unpacked(sum(map(len, contents.values())), stream.tell())
    except LimitError:  # never write what the reader would refuse
        if method == zipfile.ZIP_STORED:
            raise
        return _zipped(contents, zipfile.ZIP_STORED)
    return stream.getvalue()


def _array(content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    size = len(content) - stream.tell()
    if dtype.kind not in "iuf" or by_column or math.prod(shape) * dtype.itemsize != size:
        raise ValueError("an array is not the numbers that its header announces")
    array = np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
    return array.astype(dtype.newbyteorder("="))


def _read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    header = json.loads(archive.read(_HEADER)) if _HEADER in archive.namelist() else None
    if not isinstance(header, dict) or header.get("format") not in (CLASSIFIER, REGRESSOR):
        raise FormatError("this is not a saved classifier or regressor")
    first = 2 if header["format"] == REGRESSOR else 1
    if field(header, "version", lambda v: type(v) is int and v >= first) > VERSION:
        raise FormatError(
            f"this file is in version {header['version']} of the format, and this qlogic "
            f"reads up to version {VERSION}; upgrade qlogic"
        )
    return header


def _assemble(header: dict[str, Any], arrays: Arrays) -> Fitted:
    vectorizer, targets = table_from(header, arrays), _targets(header)
    if vectorizer.featurization_.atom_features and len(vectorizer.thresholds_):
        vectorizer.thresholds_ = RingSizes(**vars(vectorizer.thresholds_))  # atoms have no others
    columns, count = len(vectorizer.depths_), len(targets.names)
    importances = arrays["importances"]
    if importances.shape != (columns,) or not np.isfinite(importances).all():
        raise ValueError("its importances do not match its columns")
    trees = under("forest/", arrays)
    if header["version"] == 1:  # its thresholds are counts, and it does not tell its leaves' sizes
        trees["thresholds"] = trees["thresholds"].astype(np.float32)
        trees["sizes"] = np.ones(len(trees["shares"]), dtype=np.int32)
    forest = Forest.from_arrays(trees, columns, count, len(targets.classes) or None)
    if not targets.is_measured:
        return Fitted(vectorizer, targets, forest, importances)
    intercepts, coefficients = arrays["linear/intercepts"], arrays["linear/coefficients"]
    if (intercepts.shape, coefficients.shape) != ((count,), (len(FORMS), columns, count)):
        raise ValueError("its linear part does not match its columns and targets")
    if not (np.isfinite(intercepts).all() and np.isfinite(coefficients).all()):
        raise ValueError("its linear part has a coefficient that is no number")
    linear = Linear(intercepts, coefficients, Columns.of(vectorizer))
    return Fitted(vectorizer, targets, Regression(linear, forest), importances)


def _targets(header: dict[str, Any]) -> Targets:
    def are_classes(values: Any) -> bool:
        alike = any(is_list_of(values, kind) for kind in (str, int, float, bool))
        return alike and values == sorted(set(values)) and (len(names) == 1 or values == [0, 1])

    names = field(header, "targets", lambda v: is_list_of(v, str))
    classes = [] if header["format"] == REGRESSOR else field(header, "classes", are_classes)
    return Targets(tuple(names), np.array(classes))
