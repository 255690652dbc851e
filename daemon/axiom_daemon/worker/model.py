"""Loading the embedding model: from the cache if it is there, and only otherwise from the network."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from axiom_daemon.worker.messages import Progress

_REPORT_SECONDS = 0.25


def load(name: str, cache: str, report: Callable[[Progress], None]) -> Any:
    """Load the model from a folder, or by its Hugging Face name. `report` is told how a download is going."""
    from sentence_transformers import SentenceTransformer  # Takes seconds, during which the caller reports "loading".

    folder = os.path.expanduser(name)
    if os.path.isabs(folder):
        return SentenceTransformer(folder, device="cpu", local_files_only=True)
    try:
        return SentenceTransformer(name, device="cpu", cache_folder=cache, local_files_only=True)
    except (OSError, ValueError, TypeError):  # Absent, or cut short by a stop in mid-download.
        _require_hub(name)
    download_folder = Path(cache, "models--" + name.replace("/", "--"), "blobs")
    with _reporting_download(download_folder, report):
        return SentenceTransformer(name, device="cpu", cache_folder=cache)


@contextlib.contextmanager
def _reporting_download(folder: Path, report: Callable[[Progress], None]) -> Iterator[None]:
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REPORT_SECONDS):
            report(Progress("downloading", downloaded_bytes=_bytes_in(folder)))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _require_hub(name: str) -> None:
    """Fail at once where there is no network. The loader would retry each of a dozen files for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    repository = name if "/" in name else f"sentence-transformers/{name}"
    try:
        get_hf_file_metadata(hf_hub_url(repository, "config.json"), timeout=30)
    except Exception as error:
        cause = first_line_of(error) or type(error).__name__
        raise OSError(f"it is not in the model cache, and could not be downloaded ({cause})") from error


def first_line_of(error: Exception) -> str:
    """Return the first line of an error's message. The model's libraries go on for paragraphs."""
    return str(error).strip().partition("\n")[0]


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:
        return 0
