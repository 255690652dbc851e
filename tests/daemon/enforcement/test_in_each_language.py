"""Decisions in prose about Ruby, Java, Kotlin, C#, PHP and Swift, through the installed hook."""

import pytest

# The title, a file and a text that break it, the commands that do, and commands that do not.
CASES = [
    (
        "Use Faraday, not HTTParty",
        ("a.rb", 'require "httparty"'),
        ["bundle add httparty --version '~> 0.21' -g test"],
        ["gem install httparty", "bundle remove httparty", "bundle add faraday --group httparty"],
    ),
    ("MockK, not Mockito", ("A.kt", "import org.mockito.kotlin.mock"), [], []),
    ("Use AssertJ instead of Truth", ("build.gradle", "testApi 'com.google.truth:truth:1'"), [], []),
    ("Never use `com.acme:wire-old`", ("build.gradle", "api 'com.acme:wire-old:1'"), [], []),
    (
        "Use System.Text.Json, not Newtonsoft.Json",
        ("A.cs", "using Newtonsoft.Json;"),
        [
            "dotnet add package Newtonsoft.Json -v 13",
            "dotnet add 'src/My Api/Api.csproj' package newtonsoft.json",
            "dotnet package add Newtonsoft.Json@13 --project src/Api",
        ],
        ["dotnet remove package Newtonsoft.Json", "dotnet add reference Newtonsoft.Json"],
    ),
    (
        "Use Chronos, not Carbon",
        ("a.php", r"<?php use Carbon\Carbon;"),
        ["composer require --dev nesbot/carbon:^3"],
        ["composer global require nesbot/carbon", "composer remove nesbot/carbon"],
    ),
    (
        "Use URLSession, not Alamofire",
        ("A.swift", "import Alamofire"),
        ["swift package add-dependency https://github.com/Alamofire/Alamofire.git --from 5.0.0"],
        ["swift package update Alamofire"],
    ),
]


def test_a_title_stops_the_code_and_the_installs_of_what_it_rejects(axiom):
    for title, (path, text), installs, others in CASES:
        axiom.add(title, enforcement="required")
        assert axiom.before("Write", {"file_path": path, "content": text}).verdict == "deny", title
        assert [command for command in installs if axiom.bash(command).verdict != "deny"] == []
        assert [command for command in others if axiom.bash(command).verdict != "pass"] == []


def test_an_install_counts_in_the_project_that_it_names(axiom):
    axiom.add("Use NSubstitute, not Moq", paths=("src/Api/**",), enforcement="required")
    assert axiom.bash("dotnet add src/Api/Api.csproj package Moq").verdict == "deny"
    assert axiom.bash("dotnet add src/Old package Moq").verdict == "pass"


@pytest.mark.parametrize("title", ["Keep controllers fat, not slim", "Archive old rows, not discard"])
def test_an_everyday_word_that_names_a_library_bans_nothing(axiom, title):
    assert axiom.add(title).derived.bans == ()
