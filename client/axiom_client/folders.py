"""Where this user's data, configuration, logs and models live."""

import os
from pathlib import Path

import msgspec
import platformdirs

from axiom_client.files import write_atomically
from axiom_shims.home import DamagedState, make_private_folder, state_file, state_folder

_RECORD_NAME = "folders.json"


class Folders(msgspec.Struct, frozen=True):
    """The paths of this user's folders, as `folders.json` records them."""

    data: str
    config: str
    logs: str
    models: str

    @property
    def log_file(self) -> Path:
        return Path(self.logs, "axiomd.log")


def model_cache() -> str:
    """Return the folder where Hugging Face's libraries keep models, by their own rules."""
    if hub_cache := os.environ.get("HF_HUB_CACHE"):
        return hub_cache
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    hugging_face_home = os.environ.get("HF_HOME") or f"{user_cache}/huggingface"
    return os.path.join(hugging_face_home, "hub")


def current_folders() -> Folders:
    """Return the recorded folders or, before the first start, those that this environment gives.

    Raises DamagedState if the record cannot be parsed.
    """
    record = Path(state_file(_RECORD_NAME))
    try:
        return msgspec.json.decode(record.read_bytes(), type=Folders)
    except FileNotFoundError:
        defaults = platformdirs.PlatformDirs("axiom")
        return Folders(defaults.user_data_dir, defaults.user_config_dir, defaults.user_log_dir, model_cache())
    except msgspec.DecodeError as error:
        raise DamagedState(_RECORD_NAME, "try again, with the XDG variables that you usually have") from error


def record_folders() -> Folders:
    """Create and record the folders, so that a daemon started with other variables finds the same database."""
    folders = current_folders()
    for folder in (state_folder(), folders.data, folders.logs):
        make_private_folder(folder)
    record = Path(state_file(_RECORD_NAME))
    if not record.exists():
        write_atomically(record, msgspec.json.format(msgspec.json.encode(folders)))
    return folders
