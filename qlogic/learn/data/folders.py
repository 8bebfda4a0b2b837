"""A table of molecules and its split in a folder or a zip, as OGB and LRGB lay them out."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from qlogic.errors import ArgumentError, FormatError, QLogicError, listing, option
from qlogic.formats.dispatch import READERS
from qlogic.formats.files import blaming, check_unpacked, read_bytes, suffix_of
from qlogic.learn.data.sdf import SDF_SUFFIXES
from qlogic.learn.data.smiles_table import TABLE_SUFFIXES

__all__ = ["graph_files", "ogb_metric", "optional_parts", "own_split", "table_at", "unzipped"]

# Of OGB's sets of molecules, these are ranked by average precision, and the rest by ROC-AUC.
_RANKED_BY_PRECISION = re.compile(r"(?:ogbg[_-]mol)?(?:pcba|muv)(?![a-z])", re.I)
_LONE_TABLE_SUFFIXES = (".csv", ".tsv", ".smi", *SDF_SUFFIXES)
_OPTIONAL_PARTS = (
    *("split/*/*", "*split*.json", "raw/*"),
    *(f"{below}*_{part}.txt" for below in ("", "*/") for part in ("labels", "attributes")),
)


def table_at(path: Path) -> Path | None:
    """The table of molecules that a path is or holds; None if it has graphs instead."""
    if not path.is_dir():
        return path if suffix_of(path) in TABLE_SUFFIXES else None
    if _is_tu(path):
        return None
    tables = (
        sorted(path.glob("mapping/mol.csv*"))
        or _files(path, ".csv", ".tsv")
        or _files(path, *_LONE_TABLE_SUFFIXES)
    )
    if not tables and graph_files(path):
        return None
    if len(tables) != 1:
        found = f"the tables {listing([t.name for t in tables])}" if tables else "none of these"
        raise FormatError(
            "a folder must hold a TU data set, OGB's mapping/mol.csv.gz, one table of SMILES or "
            f"files of graphs, and this one has {found}"
        )
    return tables[0]


def graph_files(path: Path) -> list[Path]:
    """The files of graphs in a folder other than a TU data set's; by name, with g2 before g10."""
    if not path.is_dir() or _is_tu(path):
        return []
    files = _files(path, *READERS.keys() - {*TABLE_SUFFIXES, ".zip"})
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


def own_split(path: Path) -> Path | None:
    if not path.is_dir():
        return None
    found = [p for p in sorted(path.glob("split/*")) if p.is_dir()] or [
        file for file in _files(path, ".json") if "split" in file.name.lower()
    ]
    if len(found) > 1:
        names = listing([str(p.relative_to(path)) for p in found])
        raise ArgumentError(f"there are several splits: {names}. Choose one with {option('split')}")
    return found[0] if found else None


def optional_parts(path: Path) -> list[Path]:
    """The files of a data set's folder that not every command opens, such as its split."""
    return [file for pattern in _OPTIONAL_PARTS for file in path.glob(pattern)]


def ogb_metric(table: Path, targets: Sequence[str]) -> str | None:
    """Average precision for the OGB sets that use it, known by their folder or their targets."""
    mapping = table.absolute().parent
    is_ranked = _RANKED_BY_PRECISION.match
    if mapping.name == "mapping" and (
        is_ranked(mapping.parent.name) or all(map(is_ranked, targets))
    ):
        return "average_precision"
    return None


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """For a zip of molecules, a temporary folder with its tables and splits; else the path."""
    with ExitStack() as stack:
        if suffix_of(path) == ".zip" and not path.is_dir():
            scratch = stack.enter_context(TemporaryDirectory())
            if _extract(path, folder := Path(scratch, path.stem.strip(".") or "data")):
                try:
                    with blaming(top := _below_wrappers(folder)):
                        yield top
                except QLogicError as error:
                    message = str(error).replace(str(folder), str(path))
                    raise type(error)(message) from error.__cause__
                return
    yield path


def _extract(path: Path, folder: Path) -> bool:
    """Whether the zip holds tables, and no TU data set. If so, they are now in the folder."""
    content = BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            if any(name.lower().endswith("_a.txt") for name in archive.namelist()):
                return False
            members = list(filter(_is_wanted, archive.infolist()))
            check_unpacked(sum(member.file_size for member in members), path.stat().st_size)
            # zipfile bounds the output of two methods alone, should a declared size be a lie.
            if any(m.compress_type > zipfile.ZIP_DEFLATED or m.flag_bits & 1 for m in members):
                raise FormatError("this is encrypted or packed in an unusual way; unpack it first")
            archive.extractall(folder, members)
    except QLogicError:
        raise
    except (NotImplementedError, ValueError) as error:
        raise FormatError(f"cannot be unpacked: {error}") from error
    return bool(members)


def _below_wrappers(folder: Path) -> Path:
    """A zip often holds one folder, which holds the data."""
    only, *others = folder.iterdir()
    is_wrapper = not others and only.is_dir() and only.name != "mapping"
    return _below_wrappers(only) if is_wrapper else folder


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    """Not OGB's own featurization, which is large, nor the shadows that macOS adds."""
    name = PurePosixPath(member.filename)
    is_data = suffix_of(Path(name.name)) in (*TABLE_SUFFIXES, ".json") and not member.is_dir()
    return (
        is_data and not name.name.startswith(".") and name.parent.name not in ("raw", "processed")
    )


def _is_tu(folder: Path) -> bool:
    return any(folder.glob("*_[Aa].txt")) or any(folder.glob("*/*_[Aa].txt"))


def _files(folder: Path, *suffixes: str) -> list[Path]:
    visible = (file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$")))
    return [file for file in visible if suffix_of(file) in suffixes]
