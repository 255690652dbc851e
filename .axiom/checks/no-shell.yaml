decision: no-shell
message: Give subprocess a list of arguments.
syntax:
  language: python
  rule:
    any:
      - {kind: keyword_argument, regex: '^shell\s*=\s*True$'}
      - pattern: os.system($$$)
      - pattern: os.popen($$$)
breaks: ['subprocess.run(f"git log {name}", shell=True)', 'os.system(command)']
keeps: ['subprocess.run(["git", "log", name])', 'walk(shell=shell)']
