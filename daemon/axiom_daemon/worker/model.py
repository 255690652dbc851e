"""Loading the embedding model: from the cache if it is there, and only otherwise from the network."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from axiom_daemon.worker.messages import Progress

_REPORT_SECONDS = 0.25


def load(name: str, cache: str, report: Callable[[Progress], None]) -> Any:
    from sentence_transformers import SentenceTransformer  # Takes seconds, during which the caller reports "loading".

    if os.path.isabs(folder := os.path.expanduser(name)):
        return SentenceTransformer(folder, device="cpu", local_files_only=True)
    stored = Path(cache, "models--" + name.replace("/", "--"))
    try:
        return SentenceTransformer(name, device="cpu", cache_folder=cache, local_files_only=True)
    except (OSError, ValueError, TypeError):  # Absent, or cut short by a stop in mid-download.
        _require_hub(name)
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REPORT_SECONDS):
            report(Progress("downloading", downloaded_bytes=_size(stored / "blobs")))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return SentenceTransformer(name, device="cpu", cache_folder=cache)
    finally:
        finished.set()
        watcher.join()


def _require_hub(name: str) -> None:
    """Fail at once where there is no network. The loader would retry each of a dozen files for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(
            hf_hub_url(name if "/" in name else f"sentence-transformers/{name}", "config.json"), timeout=30
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise OSError(f"it is not in the model cache, and could not be downloaded ({cause})") from error


def _size(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except FileNotFoundError:
        return 0
