"""The file of a saved classifier: a zip of one JSON header and numeric arrays.

docs/classification.md describes the format. It is a stored format: a change to it, or to the
vocabulary's arrays, needs a new version, and files of every earlier version must still open.
"""

import dataclasses
import io
import json
import math
import zipfile
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, LimitError
from qlogic.formats.files import PathLike, as_path, blaming, check_unpacked
from qlogic.formats.writing import atomic_write
from qlogic.learn.featurization import Featurization
from qlogic.learn.forest import Forest
from qlogic.learn.molecules import check_atom_features
from qlogic.learn.targets import Targets
from qlogic.learn.vectorizer import QWLVectorizer
from qlogic.learn.version_1 import Names
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.quantifier import unreserved
from qlogic.wl import Vocabulary

__all__ = ["Stored", "read_classifier", "write_classifier"]

FORMAT = "qlogic classifier"
VERSION = 2

_HEADER = "header.json"
Arrays = dict[str, NDArray[Any]]


class Stored(NamedTuple):
    vectorizer: QWLVectorizer
    targets: Targets
    forest: Forest
    importances: NDArray[np.float64]


def write_classifier(path: PathLike, stored: Stored) -> None:
    vectorizer, targets, forest, importances = stored
    logic, how = vectorizer.vocabulary_.logic, dataclasses.asdict(vectorizer.featurization_)
    del how["version_1_names"]  # the vocabulary has them
    header = {
        "format": FORMAT,
        "version": 1 if vectorizer.featurization_.is_version_1 else VERSION,
        "logic": list(map(_describe, logic.members)),
        "with": str(logic).removeprefix(str(logic.plain)).removeprefix(" with "),
        "min_graphs": int(vectorizer.min_graphs),
        "featurization": how,
        "targets": targets.names,
        "classes": targets.classes.tolist(),
    }
    arrays = {"types": vectorizer.types_.astype(np.int64), "importances": importances}
    arrays |= {f"vocabulary/{k}": v for k, v in vectorizer.vocabulary_.to_arrays().items()}
    trees = forest._asdict()
    if header["version"] == 1:
        trees["thresholds"] = forest.thresholds.astype(np.int32)
        del trees["sizes"]
    arrays |= {f"forest/{k}": v for k, v in trees.items()}
    contents = {f"{name}.npy": _npy(array) for name, array in arrays.items()}
    with atomic_write(path) as stream:
        stream.write(_zipped({_HEADER: json.dumps(header, indent=1).encode(), **contents}))


def read_classifier(path: PathLike) -> Stored:
    """The classifier in a file. Kernels check no bounds, so nothing in it is taken on trust."""
    path = as_path(path)
    with blaming(path), path.open("rb") as stream:
        if not zipfile.is_zipfile(stream):
            raise FormatError("this is not a saved classifier, or only a part of one")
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
            raise FormatError(f"the saved classifier is damaged: {cause}") from error


def _describe(member: Quantifier | Family) -> str | dict[str, Any]:
    if isinstance(member, Quantifier) and member.condition and not member.text.startswith("{"):
        return {"name": member.name, "condition": member.condition, "width": member.width}
    try:
        if Logic(str(member)).members == (member,):
            return str(member)
    except ValueError:
        pass
    raise ArgumentError(
        f"{member} is defined by Python code, and a saved classifier holds none. "
        "Write it as a condition, as in Quantifier('third', '3*k >= n')"
    )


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
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise FormatError("this is not a saved classifier")
    if _field(header, "version", lambda v: type(v) is int and v > 0) > VERSION:
        raise FormatError(
            f"this classifier is in version {header['version']} of the format, and this qlogic "
            f"reads up to version {VERSION}; upgrade qlogic"
        )
    return header


def _field(header: dict[str, Any], key: str, is_valid: Callable[[Any], object]) -> Any:
    if not is_valid(header[key]):
        raise ValueError(f"its {key} cannot be {json.dumps(header[key])[:60]}")
    return header[key]


def _assemble(header: dict[str, Any], arrays: Arrays) -> Stored:
    def under(folder: str) -> Arrays:
        return {k.removeprefix(folder): v for k, v in arrays.items() if k.startswith(folder)}

    members = _field(header, "logic", lambda v: _is_list_of(v, str, dict))
    logic = Logic(
        [
            m
            if isinstance(m, str)
            else Quantifier(unreserved(m["name"]), m["condition"], m["width"])
            for m in members
        ],
        _field({"with": ""} | header, "with", lambda v: isinstance(v, str)),
    )
    vocabulary = Vocabulary.from_arrays(logic, under("vocabulary/"))
    types, importances = arrays["types"], arrays["importances"]
    bounded = np.concatenate([[-1], types, [sum(vocabulary.sizes)]])
    if types.dtype != np.int64 or (bounded[1:] <= bounded[:-1]).any():
        raise ValueError("its columns are not types of its vocabulary")
    if importances.shape != types.shape:
        raise ValueError("its importances do not match its columns")
    how, targets = _featurization(header["featurization"]), _targets(header)
    if header["version"] == 1:
        names = Names(frozenset(vocabulary.propositions), frozenset(vocabulary.relations))
        how = dataclasses.replace(how, version_1_names=names)
    least = _field(header, "min_graphs", lambda v: type(v) is int and v > 0)
    vectorizer = QWLVectorizer(logic, vocabulary.depth, least, how.node_label, how.edge_label)
    trees = under("forest/")
    if header["version"] == 1:  # its thresholds are counts, and it does not tell its leaves' sizes
        trees["thresholds"] = trees["thresholds"].astype(np.float32)
        trees["sizes"] = np.ones(len(trees["shares"]), dtype=np.int32)
    forest = Forest.from_arrays(trees, len(types), len(targets.names), len(targets.classes))
    return Stored(vectorizer.adopt(vocabulary, types, how), targets, forest, importances)


def _featurization(fields: dict[str, Any]) -> Featurization:
    def is_attribute(value: object) -> bool:
        return value is None or value is False or isinstance(value, str)

    atoms = _field(fields, "atom_features", lambda v: v is None or _is_list_of(v, str))
    return Featurization(
        atoms and check_atom_features(atoms),
        _field(fields, "node_label", is_attribute),
        _field(fields, "edge_label", is_attribute),
        _field(fields, "merge_relations", lambda v: isinstance(v, bool)),
        tuple(_field({"hide": []} | fields, "hide", lambda v: v == [] or _is_list_of(v, str))),
    )


def _targets(header: dict[str, Any]) -> Targets:
    def are_classes(values: Any) -> bool:
        alike = any(_is_list_of(values, kind) for kind in (str, int, float, bool))
        return alike and values == sorted(set(values)) and (len(names) == 1 or values == [0, 1])

    names = _field(header, "targets", lambda v: _is_list_of(v, str))
    return Targets(tuple(names), np.array(_field(header, "classes", are_classes)))


def _is_list_of(values: object, *kinds: type) -> bool:
    return isinstance(values, list) and bool(values) and all(type(v) in kinds for v in values)
