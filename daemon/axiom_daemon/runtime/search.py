"""The embedding worker, with the index that it keeps."""

from axiom_client.folders import Folders
from axiom_daemon.search.indexer import Indexer
from axiom_daemon.search.retrieval import Retriever
from axiom_daemon.settings import Settings
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.supervisor import Worker


class Search:
    """Used on the event loop."""

    def __init__(self, store: Store, settings: Settings, folders: Folders) -> None:
        self.worker = Worker(settings, folders)
        self.indexer = Indexer(store, self.worker)
        self.retriever = Retriever(store, self.worker, self.indexer)
