# Copy this to .github/workflows/axiom.yml, and set the repository variable AXIOM_GIT_URL.
# Make it a required check, and copy CODEOWNERS too, since a pull request can edit this file.
name: Decisions

on: pull_request

permissions:
  contents: read

jobs:
  axiom:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Install Axiom
        run: pipx install --pip-args="--extra-index-url https://download.pytorch.org/whl/cpu" "git+$AXIOM_GIT_URL"
        env:
          AXIOM_GIT_URL: ${{ vars.AXIOM_GIT_URL }}
      - run: axiomctl ci --format github
