"""Directories and patterns: the local files that a job is sent, and those saved from it."""

import hashlib
import os
import re
import stat
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import quote

from edgewise._errors import EdgewiseError
from edgewise._job import Job, Output
from edgewise._nodes import Nodes

MAX_FILES = 10_000
_AT_ONCE = 8
_WILDCARD = re.compile(r"[*?]|\[.+]")

Item = TypeVar("Item")
Result = TypeVar("Result")


def several_at_a_time(step: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Returns the results in order. After a failure, the steps that have not begun are dropped."""
    if len(items) < 2:
        return [step(item) for item in items]
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        return list(threads.map(step, items))


def find(place: Path, name: str | None) -> list[tuple[str, Path]]:
    """Returns the files of a file, directory or pattern, each with its name in the job."""
    wild = [at for at, part in enumerate(place.parts) if _WILDCARD.search(part)]
    fixed = len(place.parts) if place.exists() or not wild else wild[0]
    top, pattern = Path(*place.parts[:fixed]), place.parts[fixed:]
    if name is None:
        name = _kept_name(top, bool(pattern))
    if not pattern and not top.is_dir():
        return [(name, top)]

    found = list(islice(_search(top, pattern, top.resolve(strict=True), ()), MAX_FILES + 1))
    if not found:
        raise FileNotFoundError(f"there is no file in or matching {str(place)!r}")
    if len(found) > MAX_FILES:
        raise ValueError(f"{str(place)!r} has more than {MAX_FILES} files; pack them with tar")
    prefix = PurePosixPath(name)
    return sorted({(str(prefix / file.relative_to(top).as_posix()), file) for file in found})


def _kept_name(top: Path, has_pattern: bool) -> str:
    """A path below the current directory keeps its name, so the command can name it as typed."""
    if not top.is_absolute() and ".." not in top.parts:
        return top.as_posix()
    if has_pattern:
        return ""
    return top.resolve().name if top.name == ".." else top.name


def _search(
    path: Path, pattern: tuple[str, ...], root: Path, above: tuple[Path, ...]
) -> Iterator[Path]:
    if not pattern:
        yield from _all_in(path, root, above)
        return
    if pattern[0] == "**":
        yield from _search(path, pattern[1:], root, above)
        if len(pattern) == 1:
            return
    # No wildcard looks through a link, or matches a leading dot.
    if path.is_dir() and not (above and path.is_symlink()):
        rest = pattern if pattern[0] == "**" else pattern[1:]
        for entry in path.iterdir():
            hidden = entry.name.startswith(".") and not pattern[0].startswith(".")
            wildcards = pattern[0].replace("[^", "[!")
            if not hidden and (entry.name == pattern[0] or fnmatchcase(entry.name, wildcards)):
                yield from _search(entry, rest, root, (*above, path.resolve()))


def _all_in(path: Path, root: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = Path(os.path.realpath(path, strict=True))
    if not real.is_relative_to(root):
        raise ValueError(f"{str(path)!r} is a link that leads out of the directory")
    if real.is_file():
        yield path
    elif not real.is_dir():
        raise ValueError(f"{str(path)!r} is not a plain file or a directory")
    elif real in above:
        raise ValueError(f"{str(path)!r} is a link to a directory that holds it")
    else:
        for entry in path.iterdir():
            yield from _all_in(entry, root, (*above, real))


def mode_fields(file: Path, executable: bool) -> dict[str, bool | str]:
    """Gives a mode only if it is unusual, since an older node refuses that field."""
    bits = file.stat().st_mode & 0o777
    fields: dict[str, bool | str] = {}
    if executable or bits & stat.S_IXUSR:
        fields["executable"] = True
    if os.name == "posix" and bits not in (0o644, 0o755):
        fields["mode"] = f"{bits:03o}"
    return fields


def save_all(nodes: Nodes, job: Job, directory: Path) -> list[Path]:
    """Saves every file that a job has produced, with its mode, each whole or not at all."""
    return several_at_a_time(
        lambda made: save(nodes, job, made, _path_of(made, directory)), job.outputs
    )


def _path_of(made: Output, directory: Path) -> Path:
    name = Path(made.name)
    if name.anchor or ".." in name.parts:
        raise EdgewiseError(f"the output {made.name!r} would be saved outside {directory}")
    return directory / name


def save(nodes: Nodes, job: Job, made: Output, target: Path) -> Path:
    """Saves one file with its mode, whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    digest = hashlib.sha256()
    try:
        # Until it has its mode, only its owner can open it.
        draft.touch(0o666 if made.mode is None else 0o600, exist_ok=False)
        with draft.open("wb") as file:
            for block in _read(nodes, job, made):
                digest.update(block)
                file.write(block)
        if digest.hexdigest() != made.sha256:
            raise EdgewiseError(f"the download of {made.name!r} broke off")
        if made.mode is not None:
            draft.chmod(int(made.mode, 8) & 0o777)
        return draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _read(nodes: Nodes, job: Job, made: Output) -> Iterator[bytes]:
    query = {"home": job.home, "tenant": job.tenant}
    began = False
    try:
        # By its checksum, which spares the node reading the whole job for each file.
        for block in nodes.stream("/v1/objects/" + quote(made.sha256, safe=""), query):
            began = True
            yield block
    except EdgewiseError as error:
        # An older node serves only its own objects.
        if began or error.status not in (400, 404):
            raise
        route = f"/v1/jobs/{quote(job.id, safe='')}/outputs/{quote(made.name, safe='')}"
        yield from nodes.stream(route, query)
