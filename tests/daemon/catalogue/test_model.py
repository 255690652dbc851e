from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.catalogue.sources import built_in_sources


def test_names_are_found_whole_in_any_spelling():
    found = built_in().mentions(words.split_lower("Next.js, styled components and postgres; not Prismatic"))
    assert [technology.name for _, _, technology in found] == ["Next.js", "styled-components", "PostgreSQL"]


def test_the_data_files_refer_only_to_what_they_define():
    catalogue = built_in()
    traits = {key for source in built_in_sources() for key in source.traits}
    assert {trait for hazard in catalogue.hazards.values() for trait in hazard.between} == traits
    for key, role in catalogue.roles.items():
        assert role.role, key
        assert {name for choice in role.choices.values() for name in choice.companions} <= role.choices.keys(), key


def test_traits_are_still_found_after_the_matcher_releases_its_memory():
    matcher = built_in().trait_matcher
    title = "Keep the readings in SQLite"
    found = {matcher.match(title, title, title) for _ in range(200)}
    matcher.release_memory()
    assert found == {matcher.match(title, title, title)}
    assert "sqlite" in found.pop()
