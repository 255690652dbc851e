"""Git's answers, whatever the user's settings and names are."""

import pytest

from axiom_daemon.git import history, own_commits, stored, trailers
from axiom_daemon.git.errors import GitError


def test_the_check_of_a_signature_is_not_read_as_part_of_a_commit(repo):
    repo.write(".axiom/a.md", "a")
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "--message", "Work", "--trailer", "Axiom-Decision: Use Zod")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n x\n -----END SSH SIGNATURE-----"
    signed = repo.git("cat-file", "commit", "HEAD").replace("\n\n", f"\n{signature}\n\n", 1)
    commit = repo.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=f"{signed}\n")
    repo.git("update-ref", "HEAD", commit)
    repo.git("config", "log.showSignature", "true")
    root = str(repo.project)
    assert "a.md" in history.ever_committed_names(root, ".axiom")
    assert history.commits_after(root, "") == [f"{commit[:7]} Work"]
    assert [each.short_hash for each in trailers.commits_with(root, "Axiom-Decision")] == [commit[:7]]


def test_a_commits_branch_is_found_though_a_tag_has_its_name(repo):
    repo.commit()
    repo.git("tag", "main")
    assert own_commits.branch_made_on(str(repo.project), repo.git("rev-parse", "HEAD")) == "main"


def test_a_failure_names_the_subcommand_and_not_an_option_before_it(box):
    with pytest.raises(GitError, match="`git ls-files` failed"):
        stored.left_out(str(box.project), ".")
    with pytest.raises(GitError, match="`git ls-tree` failed"):
        stored.in_commit(str(box.project), "HEAD", ".")
