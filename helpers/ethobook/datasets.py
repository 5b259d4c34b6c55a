"""The registry of public data sets (`data/datasets/*.toml`) and their downloader."""

import functools
import os
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ethobook.errors import InputError, require_choice
from ethobook.provenance import Provenance, sha256
from ethobook.resources import DATA

FILE_URL = "https://raw.githubusercontent.com/{repository}/{commit}/{path}"
ARCHIVE_URL = "https://github.com/{repository}/archive/{commit}.zip"


@dataclass(frozen=True)
class Dataset:
    """Files in their authors' repository, at a pinned commit."""

    name: str
    study: str
    title: str
    credit: str
    licence: str
    repository: str
    commit: str
    files: dict[str, list[str]]
    """Local path -> [path in the repository, SHA-256]."""
    public: bool = False
    """Whether `data="public"` means this set."""
    archive: bool = False
    """Fetch one archive of the commit: GitHub throttles requests for many small files."""
    loadable: bool = True
    """False for files that only tests read."""


@functools.cache
def registry() -> dict[str, Dataset]:
    """Return every known data set by name."""
    return {
        path.stem: Dataset(name=path.stem, **tomllib.loads(path.read_text("utf-8")))
        for path in sorted((DATA / "datasets").glob("*.toml"))
    }


def of_study(study: str) -> dict[str, Dataset]:
    """Return the data sets that a study can load, by name."""
    return {name: s for name, s in registry().items() if s.study == study and s.loadable}


def resolve(data: str | Path, study: str) -> Dataset | Path | None:
    """Return what a `data` parameter means: a data set, a folder, or None for the simulation."""
    if data == "simulated":
        return None
    own = of_study(study)
    for name, dataset in own.items():
        if data == name or (data == "public" and dataset.public):
            return dataset
    folder = Path(str(data)).expanduser()
    if data == "" or not folder.is_dir():
        raise InputError(
            f"data is {str(data)!r}, which is no folder. Give a folder with an experiment sheet, "
            f"or one of: {', '.join(['simulated', 'public', *own])}."
        )
    return folder.resolve()


def open_dataset(dataset: Dataset) -> tuple[Path, Provenance]:
    """Fetch a data set. Return its folder, and a provenance that credits its authors."""
    folder = fetch(dataset)
    source = (
        f"Public data set {dataset.name}: {dataset.title}. {dataset.credit}; "
        f"github.com/{dataset.repository} at {dataset.commit[:8]}; licence: {dataset.licence}."
    )
    return folder, Provenance(source, files=[folder / name for name in dataset.files])


def fetch(dataset: Dataset | str) -> Path:
    """Return a folder with the data set's verified files, downloading those that are missing.

    The folder that `ETHOBOOK_DATA` names is searched first and never written to. Downloads go to
    `ETHOBOOK_CACHE`, or else the user's cache folder.
    """
    if isinstance(dataset, str):
        require_choice("data set", dataset, registry())
        dataset = registry()[dataset]

    if shared := os.environ.get("ETHOBOOK_DATA"):
        folder = Path(shared).expanduser().resolve() / dataset.name
        absent = _unverified(dataset, folder)
        if not absent:
            return folder
        if changed := [name for name in absent if (folder / name).exists()]:
            raise InputError(
                f"{folder / changed[0]} differs from the published file. Restore it, "
                "or unset ETHOBOOK_DATA to download a fresh copy."
            )

    import pooch
    from filelock import FileLock

    cache = Path(os.environ.get("ETHOBOOK_CACHE") or pooch.os_cache("ethobook")).expanduser()
    folder = cache.resolve() / dataset.name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{dataset.name}.lock"):
        absent = _unverified(dataset, folder)
        if absent and dataset.archive:
            _download_archive(dataset, absent, folder)
        else:
            for name in absent:
                upstream, checksum = dataset.files[name]
                url = FILE_URL.format(path=quote(upstream), **vars(dataset))
                _download(dataset, url, checksum, folder / name)
    return folder


def _unverified(dataset: Dataset, folder: Path) -> list[str]:
    return [
        name
        for name, (_, checksum) in dataset.files.items()
        if not (folder / name).is_file() or sha256(folder / name) != checksum
    ]


def _download_archive(dataset: Dataset, names: list[str], folder: Path) -> None:
    """Verify the members, since the bytes of GitHub's archives are not stable."""
    url = ARCHIVE_URL.format(**vars(dataset))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _download(dataset, url, None, Path(scratch, "commit.zip"))
        try:
            with zipfile.ZipFile(Path(scratch, "commit.zip")) as archive:
                members = {member.partition("/")[2]: member for member in archive.namelist()}
                for name in names:
                    upstream, checksum = dataset.files[name]
                    member = Path(scratch, "member")
                    member.write_bytes(archive.read(members[upstream]))
                    if sha256(member) != checksum:
                        raise _corrupt(dataset, url)
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    member.replace(folder / name)
        except (zipfile.BadZipFile, KeyError) as error:
            raise _corrupt(dataset, url) from error


def _download(dataset: Dataset, url: str, checksum: str | None, target: Path) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    target.parent.mkdir(parents=True, exist_ok=True)
    again = f"`ethobook fetch {dataset.name}` again; finished files are kept"
    try:
        pooch.retrieve(url, checksum, fname=target.name, path=target.parent)
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else None
        if status in (403, 429):
            raise InputError(
                f"The server is limiting downloads (HTTP {status} for {url}). Wait a while and "
                f"run {again}. In a class, share one copy through ETHOBOOK_DATA."
            ) from error
        raise InputError(
            f"The server answered HTTP {status} for {url}. Later, run {again}. "
            "If the files have moved, set ETHOBOOK_DATA to a folder with a copy."
        ) from error
    except requests.RequestException as error:
        raise InputError(
            f"Could not reach {url}. Check your connection and run {again}. "
            'Offline, set ETHOBOOK_DATA to a folder with a copy, or use data="simulated".'
        ) from error
    except ValueError as error:  # pooch's word for a wrong checksum
        raise _corrupt(dataset, url) from error


def _corrupt(dataset: Dataset, url: str) -> InputError:
    return InputError(
        f"The download of {url} is corrupt: it does not match the published checksum, and was "
        f"discarded. Run `ethobook fetch {dataset.name}` again; a proxy may have altered it."
    )
