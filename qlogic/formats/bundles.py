"""The files in a folder or a zip, at any level, behind one interface."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path, PurePosixPath

from qlogic.errors import FormatError
from qlogic.formats.files import blaming, check_unpacked, decode, read_bytes, read_text

__all__ = ["Bundle", "open_bundle"]

# Each file's path inside the bundle, without .gz, and a function that returns its text.
Bundle = dict[PurePosixPath, Callable[[], str]]

_FOLDER_LEVELS = ("*", "*/*", "*/*/*")


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    """Nothing is unpacked until its text is asked for, and nothing is ever written to disk."""
    if path.is_dir():
        files = (file for file in chain(*map(path.glob, _FOLDER_LEVELS)) if file.is_file())
        yield _visible({f.relative_to(path).as_posix(): partial(read_text, f) for f in files})
        return
    try:
        with zipfile.ZipFile(BytesIO(read_bytes(path))) as archive:
            members = archive.infolist()
            check_unpacked(sum(member.file_size for member in members), path.stat().st_size)
            yield _visible({m.filename: partial(_unzip, path, archive, m) for m in members})
    except (NotImplementedError, UnicodeDecodeError) as error:
        raise FormatError(f"cannot be unpacked: {error}") from error


def _visible(files: dict[str, Callable[[], str]]) -> Bundle:
    """Without hidden files, such as the shadow that macOS adds to a zip for each real one."""
    paths = {PurePosixPath(n.replace("\\", "/").removesuffix(".gz")): f for n, f in files.items()}
    return {path: text for path, text in sorted(paths.items()) if not path.name.startswith(".")}


def _unzip(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> str:
    with blaming(path / member.filename.lstrip("/")):
        # zipfile bounds the output of these two methods alone, should the declared size be a lie.
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not plain or member.flag_bits & 1 or member.filename.endswith(".gz"):
            raise FormatError("this is encrypted or packed in an unusual way; unpack the zip first")
        if member.header_offset < 0:
            raise zipfile.BadZipFile("its place in the zip is wrong")
        with archive.open(member) as stream:
            return decode(stream.read(member.file_size + 1))
