from collections import Counter

from axiom_daemon.catalogue.library import LISTED_REGISTRIES, all_libraries, libraries_called
from axiom_daemon.catalogue.model import REGISTRIES
from axiom_daemon.enforcement.naming import PACKAGE_NAME


def test_each_registry_has_a_few_hundred_libraries():
    counts = Counter(library.registry for library in all_libraries())
    assert min(counts[registry] for registry in REGISTRIES) >= 300
    assert min(counts[registry] for registry in LISTED_REGISTRIES) >= 60


def test_every_library_is_well_formed_and_found_under_each_of_its_names():
    for library in all_libraries():
        assert library.topic
        for name in (*library.packages, *library.imports):
            assert PACKAGE_NAME.fullmatch(name.replace(":", "/").replace("\\", "/")), library
        for name in (*library.packages, *library.imports, *library.usual_names):
            assert library in libraries_called(name)
