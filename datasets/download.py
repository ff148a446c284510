"""Files from publishers. Nothing reaches the cache until it is whole and checked."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from augbench.datasets.errors import Unavailable
from augbench.datasets.limits import refuse_if_input_too_large
from augbench.datasets.source import Locations

CONNECT_SECONDS = 4.0
SILENCE_SECONDS = 30.0


def download(url: str, target: Path, sha256: str | None, locations: Locations) -> None:
    """Save `url` as `target`, or raise `Unavailable` with the cause as a clause."""
    if locations.offline:
        raise Unavailable("AUGBENCH_OFFLINE forbids downloads")
    server = urlsplit(url).netloc
    if server in locations.unreachable:
        raise Unavailable(f"{server} did not answer")

    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=(CONNECT_SECONDS, SILENCE_SECONDS))
    try:
        pooch.retrieve(url, sha256, fname=target.name, path=target.parent, downloader=downloader)
    except (requests.ConnectionError, requests.Timeout) as error:
        locations.unreachable.add(server)
        raise Unavailable(f"{server} did not answer") from error
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "")
        raise Unavailable(f"{server} answered with error {status}") from error
    except requests.RequestException as error:
        raise Unavailable(f"the download from {server} broke off") from error
    except ValueError as error:
        raise Unavailable(f"{server} sent a {target.name} with the wrong checksum") from error
    except OSError as error:
        raise Unavailable(f"the cache {locations.cache} cannot be written") from error


def unzip(archive: Path, stems: tuple[str, ...], folder: Path) -> None:
    """Put the members with these stems, from any depth and from inner zips, into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, content in _members(archive, stems, depth=2):
            (folder / name).write_bytes(content)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unavailable(f"{archive.name} is not a whole, unlocked zip file") from error


def _members(
    archive: Path | io.BytesIO, stems: tuple[str, ...], depth: int
) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            path = PurePosixPath(member.filename)
            is_inner = path.suffix == ".zip" and depth > 0 and not path.name.startswith(".")
            if member.is_dir() or not (is_inner or path.stem in stems):
                continue
            refuse_if_input_too_large(path.name, member.file_size)
            if is_inner:
                yield from _members(io.BytesIO(opened.read(member)), stems, depth - 1)
            else:
                yield path.name, opened.read(member)
