"""Downloads a resource. It appears in its place only when it is whole and its checksum is right."""

import tempfile
from pathlib import Path

import pooch
import requests

from attacks.engine.language.hub import model_folder
from attacks.engine.resources import HUB_MODELS, RESOURCES, Download, resource_place
from attacks.errors import InputError

NAMES = (*RESOURCES, *HUB_MODELS)


def fetch(name: str) -> Path:
    """The path of the resource, which is downloaded unless it is there already."""
    if name in HUB_MODELS:
        return model_folder(HUB_MODELS[name])
    if name not in RESOURCES:
        raise InputError(f'"{name}" is not a resource. Choose from: {", ".join(NAMES)}.')
    resource, place = RESOURCES[name], resource_place(name)
    if not place.exists():
        place.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".fetching-", dir=place.parent) as folder:
            draft = Path(folder, "unpacked")
            for download in resource.downloads:
                resource.unpack(_download(download, Path(folder)), draft)
            draft.replace(place)
    return place


def _download(download: Download, folder: Path) -> Path:
    url, checksum = download
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, checksum, fname=url.rpartition("/")[2], path=folder, progressbar=True))
    except requests.RequestException as error:
        answer = error.response
        reason = "the connection failed" if answer is None else f"the server answered {answer.status_code}"
        raise InputError(f"Cannot download {url}: {reason}.") from error
    except ValueError as error:
        raise InputError(f"{url} has the wrong checksum, so it was damaged or changed. Nothing was kept.") from error
