"""A project's own additions to the catalogue: `.axiom/catalogue.toml`."""

import functools

import msgspec
import re2

from axiom_daemon.catalogue.model import Catalogue, Source, built_in, built_in_sources, pattern_options
from axiom_daemon.records.reading import Unreadable, parse_toml

FILE = "catalogue.toml"


@functools.lru_cache(maxsize=8)
def with_additions(text: str) -> Catalogue:
    """The built-in catalogue and the file's additions to it. Raises Unreadable."""
    if not text.strip():
        return built_in()
    try:
        source = msgspec.convert(parse_toml(text), Source)
    except msgspec.ValidationError as error:
        raise Unreadable(f"{str(error).replace('$.', '')}. Mend it.") from error
    for key, role in source.roles.items():
        if not role.role and key not in built_in().roles:
            raise Unreadable(f"`roles.{key}` needs a `role`: what its choices are for.")
    for key, hazard in source.hazards.items():
        if unknown := set(hazard.between) - source.traits.keys() - built_in().traits.keys():
            raise Unreadable(f"`hazards.{key}` names the trait `{unknown.pop()}`. Define it under `traits`.")
    for key, trait in source.traits.items():
        for pattern in (trait.title or "(", trait.text, trait.unless):
            try:
                re2.compile(pattern, pattern_options())
            except re2.error as error:
                raise Unreadable(
                    f"`traits.{key}` has an empty or invalid pattern. Write it in RE2's syntax."
                ) from error
    try:
        return Catalogue((*built_in_sources(), source))
    except re2.error as error:
        raise Unreadable("its patterns are too large together. Simplify them.") from error
