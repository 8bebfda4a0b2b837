"""TU data sets by name, downloaded once and then read from a cache."""

import logging
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError
from qlogic.formats.files import blaming

__all__ = ["fetch_tu", "is_tu_name"]

TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"
TIMEOUT_SECONDS = 30


def is_tu_name(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", text) is not None


def fetch_tu(name: str) -> Path:
    """The cached zip of a TU data set. QLOGIC_TU_URL names a mirror, and QLOGIC_CACHE the cache."""
    import pooch
    import requests

    url = f"{(os.environ.get('QLOGIC_TU_URL') or TU_URL).rstrip('/')}/{name}.zip"
    cache = Path(os.environ.get("QLOGIC_CACHE") or pooch.os_cache("qlogic")) / "tu"

    def download(url: str, draft: str, _: Any) -> None:
        # pooch moves the draft into the cache only if this returns.
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, draft, None)
            _check_archive(draft)
        except requests.RequestException as error:
            cause = getattr(error.response, "status_code", type(error).__name__)
            raise FormatError(f"downloading {url} failed ({cause})") from error
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise FormatError(f"{url} is not a whole TU data set: {error}") from error

    pooch.get_logger().addFilter(_is_for_users)
    try:
        with blaming(cache):
            return Path(pooch.retrieve(url, None, f"{name}.zip", cache, downloader=download))
    except FormatError as error:
        cause = str(error).removeprefix(f"{cache}: ") if url in str(error) else error
        raise FormatError(f"there is no file {name}, and as a TU data set: {cause}") from error
    finally:
        pooch.get_logger().removeFilter(_is_for_users)


def _is_for_users(record: logging.LogRecord) -> bool:
    return "known_hash" not in record.getMessage()  # pooch's advice to programmers


def _check_archive(file: str) -> None:
    with zipfile.ZipFile(file) as archive:
        if not any(name.lower().endswith("_a.txt") for name in archive.namelist()):
            raise zipfile.BadZipFile("it has no file NAME_A.txt")
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
