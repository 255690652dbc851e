"""Where this user's data, configuration, logs and models live."""

import os
from pathlib import Path

import msgspec
import platformdirs

from axiom_client.files import write_atomically
from axiom_shims.home import DamagedState, make_private_folder, state_file, state_folder


class Folders(msgspec.Struct, frozen=True):
    data: str
    config: str
    logs: str
    models: str

    @property
    def log_file(self) -> Path:
        return Path(self.logs, "axiomd.log")


def model_cache() -> str:
    """The folder where Hugging Face's libraries keep models, by their own rules."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("HF_HUB_CACHE") or os.path.join(os.environ.get("HF_HOME") or f"{cache}/huggingface", "hub")


def current_folders() -> Folders:
    """The recorded choice or, before the first start, the one that this environment would make."""
    try:
        return msgspec.json.decode(Path(state_file("folders.json")).read_bytes(), type=Folders)
    except FileNotFoundError:
        chosen = platformdirs.PlatformDirs("axiom")
        return Folders(chosen.user_data_dir, chosen.user_config_dir, chosen.user_log_dir, model_cache())
    except msgspec.DecodeError as error:
        raise DamagedState("folders.json", "try again, with the XDG variables that you usually have") from error


def settle_folders() -> Folders:
    """Record the choice, so that a daemon started with other variables finds the same database."""
    folders = current_folders()
    for folder in (state_folder(), folders.data, folders.logs):
        make_private_folder(folder)
    record = Path(state_file("folders.json"))
    if not record.exists():
        write_atomically(record, msgspec.json.format(msgspec.json.encode(folders)))
    return folders
