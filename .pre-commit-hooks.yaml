- id: axiom
  name: Check the staged changes against the project's decisions
  # Uses the installed axiomctl, so that pre-commit does not download PyTorch for each repository.
  language: system
  entry: axiomctl ci --staged
  pass_filenames: false
  always_run: true
