"""Files: text is decoded however it was saved, and all are written whole or not at all."""

from __future__ import annotations

import codecs
import os
import secrets
import shutil
import tempfile
from pathlib import Path

from geomdepth.errors import InputError

PathLike = str | os.PathLike[str]

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    start = data[:200]
    if start.count(0) * 3 > len(start):
        return ("utf-16-be" if start[0::2].count(0) > start[1::2].count(0) else "utf-16-le",)
    return ("utf-8-sig", "cp1252", "latin-1")


def read_text(path: PathLike) -> str:
    """The file's text, with every line ending as a newline."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path} is not a text file")


def check_writable(path: PathLike) -> None:
    """Raise now the errors that writing would surely raise after a long computation."""
    try:
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a directory")
        if not Path(path).exists() or Path(path).is_file():
            tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def write_bytes(path: PathLike, data: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".geomdepth-{secrets.token_hex(8)}"
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or device cannot be replaced.
            Path(path).write_bytes(data)
            return
        try:
            with open(draft, "xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
