decision: parse-in-the-child
message: Add a job under checks/parser, and call it with pool.run.
import-boundary: [ast_grep_py, axiom_daemon.checks.parser.trees, axiom_daemon.checks.parser.syntax]
breaks:
  - {writes: {daemon/axiom_daemon/a.py: from ast_grep_py import SgRoot}}
  - {writes: {daemon/axiom_daemon/checks/a.py: from axiom_daemon.checks.parser import trees}}
keeps: [{writes: {daemon/axiom_daemon/checks/a.py: from axiom_daemon.checks.parser import pool}}]
