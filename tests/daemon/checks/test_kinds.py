"""What each kind of check catches and passes. Each case is a check whose own examples say so."""

import re
from importlib import resources
from unittest import mock

import pytest

from axiom_daemon.checks import languages
from axiom_daemon.checks.change import between
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import BY_KIND
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import companion
from axiom_daemon.enforcement.loosening import is_kept
from tests.support.checks import as_check, failures_of

GUIDE = resources.files("axiom_daemon.checks").joinpath("guide.md").read_text()
CASES = {
    "companion: a matching line that is changed, and one that is only formatted": r"""
        paths: 'models.py'
        companion: {when: 'models\.\w+Field\(', with: 'migrations/*.py'}
        breaks:
          - {files: {models.py: 'name = models.CharField()'}, writes: {models.py: 'code = models.CharField()'}}
          - files: {models.py: "class A:\n  a = models.CharField()\nclass B:\n  a = models.TextField()"}
            writes: {models.py: "class A:\n  a = models.TextField()\nclass B:\n  a = models.TextField()"}
        keeps:
          - {files: {models.py: 'name=models.CharField()'}, writes: {models.py: "name = (\n  models.CharField()\n)"}}
          - {files: {models.py: "name = (\n  models.CharField()\n)"}, writes: {models.py: 'name = models.CharField()'}}
          - files: {models.py: "a = models.CharField()\nb = models.TextField()"}
            writes: {models.py: 'b = models.TextField()'}
    """,
    "companion: a group that stays the same": r"""
        companion: {when: 'getenv\("(\w+)"', with: docs/settings.md}
        breaks: [{files: {a.py: 'a = getenv("PORT")'}, writes: {a.py: 'a = getenv("HOST")'}}]
        keeps: [{files: {a.py: 'a = getenv("PORT")'}, writes: {a.py: 'port = getenv("PORT")'}}]
    """,
    "commit: a branch that a remote has already": r"""
        commit: {branch: '^feat/'}
        breaks: [{run: git switch -c release origin/main}, {run: git branch release}]
        keeps: [{run: git checkout -b release origin/release}, {run: git branch --track rel/1 origin/rel/1}]
    """,
    "package: a script with no extension": r"""
        package: {never: [requests, axios]}
        breaks:
          - {writes: {bin/tool: "#!/usr/bin/env python3\nimport requests"}}
          - {writes: {bin/tool: "#!/usr/bin/env -S node --no-warnings\nrequire('axios')"}}
        keeps: [{writes: {bin/tool: "#!/bin/sh\nimport requests"}}, {writes: {NOTES: "import requests"}}]
    """,
    "path: a generator whose output is redirected": r"""
        path: {never_write: 'gen/**', by_hand: true}
        breaks:
          - echo $X > gen/a.ts
          - sed s/a/b/ old.ts > gen/a.ts
          - python -c 'print(1)' > gen/a.ts
          - '{ head -1 a; date; } > gen/a.ts'
          - python -c "p = Path('gen/a.ts'); p.write_text('x')"
        keeps: ['python tools/gen.py > gen/a.ts', 'npx lessc a.less > gen/a.css']
    """,
    "regex: source with a NUL in a string": r"""
        regex: 'as any'
        breaks: [{writes: {a.ts: "const SEP = '\0';\nconst v = x as any;"}}]
        keeps: [{writes: {a.bin: "\0\0\0\0 x as any"}}]
    """,
    "regex: a protected line that is not committed yet": r"""
        regex: {never_remove: 'def test_', never_change: '^ID ='}
        breaks: [{files: {a.py: 'def test_a(): pass'}, run: rm a.py}, {files: {a.py: 'ID = 1'}, run: echo ID = 2 > a.py}]
        keeps: [{writes: {a.py: 'def test_a(): pass'}, run: rm a.py}, {writes: {a.py: 'ID = 1'}, run: echo ID = 2 > a.py}]
    """,
    "regex: a line that is moved and then formatted": r"""
        regex: 'float\('
        breaks: [{files: {a.py: "float(a)"}, writes: {a.py: '', b.py: 'float(b)'}}]
        keeps:
          - {files: {a.py: "x=float(r['a'])"}, writes: {a.py: '', b.py: 'x = float(r["a"])'}}
          - {files: {a.py: "x = float(r.a)"}, writes: {a.py: '', b.py: "x = float(\n    r.a\n)"}}
    """,
    "regex: a file of the example's that is moved or copied": r"""
        paths: 'src/**'
        regex: {never: 'float\(', never_remove: 'def test_'}
        breaks:
          - {files: {a.py: 'float(a)'}, run: cp a.py src/a.py}
          - {files: {a.py: 'float(a)'}, run: mv a.py src/a.py}
        keeps:
          - {files: {src/a.py: 'def test_a(): pass'}, run: git mv src/a.py src/b.py}
          - {files: {src/a.py: 'float(a)'}, run: mv src/a.py src/b.py}
    """,
    "path: a new file may be put right until it is committed": r"""
        path: {never_edit: 'mig/**'}
        breaks: [{writes: {mig/2.sql: a}, run: ['git add -A && git commit -m x', echo b > mig/2.sql]}]
        keeps: [{writes: {mig/2.sql: a}, run: [echo b > mig/2.sql, rm mig/2.sql]}]
    """,
    "path: an exclusion under one key takes nothing from another": r"""
        path: {never_write: 'gen/**', never_create: [x, '!gen/api.ts']}
        breaks: [gen/api.ts]
        keeps: [a.ts]
    """,
    "command: a version to install, a toolchain, and a later task": r"""
        command: [gem install, cargo update, make deploy]
        breaks: [gem install rails --version 7.1, cargo +nightly update, make -j4 build deploy, make deploy -- --help]
        keeps: [gem install --help, gem install --version, make build]
    """,
    "command: the project's own copy of a program": r"""
        command: {never: brew, unless: ./bin/brew}
        breaks: [brew style, /opt/homebrew/bin/brew style]
        keeps: [bin/brew style, cd docs && ../bin/brew style]
    """,
    "must-run: only when added text matches": r"""
        must-run: {run: make lock, when: '^requires'}
        breaks: [{writes: {a.cfg: requires x}}, {run: 'echo requires x > a.cfg && git add -A && git commit -m x && make lock'}]
        keeps:
          - {files: {a.cfg: requires x}, writes: {a.cfg: "requires x\nname"}}
          - {writes: {a.cfg: requires x}, run: make fmt lock}
    """,
    "must-run: a host after -h": r"""
        must-run: {run: [pg_dump, make dump], before: psql}
        breaks: [{run: psql -h db}, {run: [pg_dump -h, psql]}, {run: [make -n dump, psql]}]
        keeps: [{run: [pg_dump -h db, psql -h db]}, {run: psql --help}]
    """,
    "commit: copies of other commits": r"""
        commit: {never_on: main}
        breaks: [{branch: main, run: git cherry-pick f}, {branch: main, run: git revert HEAD}]
        keeps: [{branch: main, run: git cherry-pick --abort}, {branch: main, run: git switch -c f && git revert HEAD}]
    """,
    "regex: code, by default": r"""
        paths: ['*.ts']
        regex: '\bas any\b'
        breaks: ['x as any', 'f(`${x as any}`)', '/* c */ x as any', 'é = "😀"; x as any']
        keeps: ['// as any', '/* as any */', 's = "as any"', 's = `as any`', {writes: {README.md: 'x as any'}}]
    """,
    "regex: a match that starts in code and runs into a string": r"""
        paths: ['*.py']
        regex: 'open\("/tmp'
        breaks: ['open("/tmp/a")']
        keeps: ['# open("/tmp/a")', "'''open(\"/tmp/a\")'''"]
    """,
    "regex: a match that needs a comment's text": r"""
        paths: ['*.py']
        regex: 'log\(.*password'
        breaks: ['log(password)', 'log(password)  # password']
        keeps: ['log(user)  # never the password']
    """,
    "regex: comments, which a docstring is": r"""
        paths: ['*.py']
        regex: {never: TODO, in: comments, unless: 'TODO\(#\d+\)'}
        breaks: ['x = 1  # TODO', "def f():\n    '''TODO'''"]
        keeps: ['# TODO(#1)', 'x = "TODO"', 'TODO = 1']
    """,
    "regex: strings": r"""
        paths: ['*.go']
        regex: {never: 'http://', in: strings}
        breaks: ['var a = "http://a"', 'var a = `http://a`']
        keeps: ['// http://a']
    """,
    "regex: prose, without its samples": r"""
        regex: {never: '\w\(\)', in: [prose, comments]}
        breaks: [{writes: {a.md: 'Call f().'}}, {writes: {a.c: '// f()'}}, {writes: {a.rst: 'f()'}}]
        keeps: [{writes: {a.md: "```\nf()\n```\n"}}, {writes: {a.c: 'int f();'}}]
    """,
    "regex: a document that the paths ask for, over several lines": r"""
        paths: ['**/*.{md,mdx}']
        regex: '\n\n\n'
        breaks: ["a\n\n\nb\n", "a\r\n\r\n\r\nb\r\n"]
        keeps: ["a\n\nb\n"]
    """,
    "regex: languages that only Pygments knows, and markup": r"""
        regex: '(?i)select \*'
        breaks: [{writes: {a.sql: 'SELECT * FROM a'}}, {writes: {a.config: '<a q="select *"/>'}}, {writes: {a.zzz: '# select *'}}]
        keeps: [{writes: {a.sql: "-- select *\nSELECT 'select *'"}}, {writes: {a.config: '<a><!-- select * --></a>'}}]
    """,
    "regex: quotes mean nothing in data": r"""
        paths: ['*.yml']
        regex: ':latest'
        breaks: ['image: a:latest', 'image: "a:latest"']
        keeps: ['# a:latest']
    """,
    "regex: only what is added": r"""
        paths: ['*.js']
        regex: 'console\.log'
        breaks: [{files: {a.js: 'console.log(1)'}, writes: {a.js: 'console.log(1); console.log(2)'}}]
        keeps:
          - {files: {a.js: "f()\nconsole.log(1)"}, writes: {a.js: "console.log(\n  1\n)\nf()"}}
          - {files: {a.js: 'console.log(1)'}, writes: {a.js: '', b.js: 'console.log(1)'}}
    """,
    "regex: a new file must": r"""
        paths: ['src/*.rs']
        regex: {must: '\A// SPDX'}
        breaks: ['fn a() {}', {files: {src/a.rs: '// SPDX'}, writes: {src/a.rs: 'fn a() {}'}}]
        keeps: ["\uFEFF// SPDX\nfn a() {}", '', {files: {src/a.rs: 'fn a() {}'}, writes: {src/a.rs: 'fn b() {}'}}]
    """,
    "regex: a new file must have its own name": r"""
        regex: {must: 'class $name \{|\$name'}
        breaks: [{writes: {A.php: 'class B {'}}]
        keeps: [{writes: {A.php: 'class A {'}}, {writes: {A.php: '$name'}}]
    """,
    "regex: never removed": r"""
        paths: ['tests/**']
        regex: {never_remove: 'def test_'}
        breaks:
          - {files: {tests/a.py: 'def test_a(): pass'}, writes: {tests/a.py: '# def test_a(): pass'}}
          - {files: {tests/a.py: 'def test_a(): pass'}, run: rm tests/a.py}
        keeps:
          - {files: {tests/a.py: 'def test_a(): pass'}, writes: {tests/a.py: 'def test_b(): pass'}}
          - {files: {tests/a.py: 'def test_a(): pass'}, writes: {tests/b.py: 'def test_a(): pass'}, run: rm tests/a.py}
    """,
    "regex: never changed": r"""
        regex: {never_change: SANDBOX}
        breaks: [{files: {a.rs: 'f(SANDBOX);'}, writes: {a.rs: 'g(SANDBOX);'}}]
        keeps: [{files: {a.rs: 'f(SANDBOX);'}, writes: {a.rs: "g();\n  f( SANDBOX );"}}]
    """,
    "syntax: relations, constraints and utils": r"""
        syntax:
          language: py
          rule: {pattern: '$LOG.exception($$$)', not: {inside: {matches: handler, stopBy: end}}}
          constraints: {LOG: {regex: '^(log|logger)$'}}
          utils: {handler: {kind: except_clause}}
        breaks: ['log.exception("a")', 'logger.exception()']
        keeps: ["try: pass\nexcept E: log.exception('a')", 'task.exception()', 's = "log.exception()"']
    """,
    "syntax: a position among siblings": r"""
        syntax: {language: python, rule: {kind: 'true', nthChild: {position: 1, reverse: true}, inside: {kind: argument_list}}}
        breaks: ['f(1, True)']
        keeps: ['f(True, 1)']
    """,
    "syntax: TypeScript's relatives": r"""
        syntax: {language: typescript, rule: {pattern: 'eval($X)'}}
        breaks: [{writes: {a.tsx: '<b>{eval(a)}</b>'}}, {writes: {a.vue: "<script>\neval(a)\n</script>"}}]
        keeps: [{writes: {a.js: 'eval(a)'}}, {writes: {a.vue: '<p>eval(a)</p>'}}, {writes: {a.py: 'eval(a)'}}]
    """,
    "syntax: a relative that the paths ask for": r"""
        paths: ['*.{ts,js}']
        syntax: {language: typescript, rule: {pattern: 'eval($X)'}}
        breaks: [{writes: {a.js: 'eval(a)'}}]
        keeps: [{writes: {a.js: 'evaluate(a)'}}]
    """,
    "command: only through a wrapper": r"""
        command: {never: [pytest, ruff], unless: 'uv run --frozen'}
        breaks: [pytest, 'cd a && python -m pytest', 'uv run ruff', 'uv run --frozen true; ruff .', 'bash -c "ruff ."']
        keeps: ['uv run --frozen pytest', 'uv run --frozen python -m pytest', 'grep ruff a', 'ruff --version']
    """,
    "command: only from a folder": r"""
        command: {never: rspec, unless: bin/rspec}
        breaks: [rspec, bundle exec rspec]
        keeps: [bin/rspec, ./bin/rspec a, 'cd bin && ./rspec', ruby bin/rspec]
    """,
    "command: an option with a joined value": r"""
        command: 'ninja -j'
        breaks: ['ninja -j16', 'ninja a -j "$(nproc)"']
        keeps: ['ninja unit-json', 'ninja && tar -j a']
    """,
    "command: a script by any interpreter": r"""
        command: deploy.sh
        breaks: [./deploy.sh, bash scripts/deploy.sh]
        keeps: [cat deploy.sh]
    """,
    "command: a package's program by any runner": r"""
        command: [tsc, rm]
        breaks: [npx tsc, pnpm exec tsc, pnpm tsc, yarn tsc -p .]
        keeps: [pnpm add tsc, pnpm rm joi, pnpm run typecheck]
    """,
    "command: a regex, with or without the program's folder": r"""
        command: ['/^pytest$/', '/^bin/rake/']
        breaks: [pytest, .venv/bin/pytest, bin/rake]
        keeps: [pytest a.py, rake]
    """,
    "command: output and background": r"""
        command: {never: serve, unless: '/> logs/\S+ &$/'}
        breaks: [serve, 'serve > logs/a', 'serve > a &', 'serve > logs/a; true &']
        keeps: ['serve > logs/a 2>&1 &', 'cd logs && nohup serve > a &', '(serve) > logs/a &']
    """,
    "command: a variable, a place and the changed files": r"""
        command: {never: make test, unless_script: 'TZ=UTC', in: 'web/**', unless_changed: 'core/**'}
        breaks: ['cd web && make test', 'make -C web test']
        keeps: ['cd web && TZ=UTC make test', make test, {writes: {core/a: x}, run: 'cd web && make test'}]
    """,
    "must-run: before a commit and the end": r"""
        paths: ['*.sql']
        must-run: npm run gen
        breaks:
          - {writes: {a.sql: x}}
          - {writes: {a.sql: x}, run: ['git commit -am x', npm run gen]}
          - {writes: {a.sql: x}, run: ['npm run gen; git commit -am x']}
          - {writes: {a.sql: x}, run: ['npm run gen | tail']}
          - {writes: {a.sql: x}, run: ['npm run gen --help']}
          - {writes: {a.sql: x}, run: [npm run gen, 'echo y >> a.sql']}
          - {run: ['npm run gen && echo y >> a.sql && git commit -am x']}
        keeps:
          - {writes: {a.sql: x}, run: ['npm run gen && git add -A && git commit -m x']}
          - {writes: {a.sql: x}, run: [npm run gen, 'echo y >> a.txt', 'git commit -am x']}
          - {writes: {a.txt: x}, run: ['git commit -am x']}
    """,
    "must-run: before a push, in either spelling": r"""
        must-run: {run: npm test, before: push}
        breaks: [{writes: {a: x}, run: ['git commit -am x', git push]}, 'git commit -am x && git push']
        keeps: [{writes: {a: x}, run: ['git commit -am x', npm run test, git push]}, 'git commit -am x']
    """,
    "must-run: after a command, in a folder": r"""
        must-run: {run: make verify, after: make deploy, before: end, in: ops}
        breaks: [{run: make deploy}, {run: ['cd ops && make verify', make deploy]}, {run: [make deploy, make verify]}]
        keeps: [{run: [make deploy, 'cd ops && make verify']}, {run: 'make deploy && make -C ops verify'}, {writes: {a: x}}]
    """,
    "must-run: another tool, before a command": r"""
        must-run: {run: Skill(preflight), before: terraform apply, unless_exists: approved}
        breaks: [{run: terraform apply}, {run: [echo preflight, Skill(other), terraform apply]}]
        keeps: [{run: [Skill(preflight), terraform apply]}, {files: {approved: x}, run: terraform apply}]
    """,
    "companion: a change there, which has something": r"""
        paths: ['views/**']
        companion: {with: 'tests/**', matching: 'visit\(', only_new: true}
        breaks: [{writes: {views/a: x}}, {writes: {views/a: x, tests/a: x}}, {files: {tests/a: 'visit('}, writes: {views/a: x}}]
        keeps: [{writes: {views/a: x, tests/a: 'visit('}}, {files: {views/a: x}, writes: {views/a: y}}]
    """,
    "companion: named for the file": r"""
        paths: ['src/**/*.ts', '!*.test.ts']
        companion: '$dir/$name.test.ts'
        breaks: [{writes: {src/a.ts: x, src/b.test.ts: x}}]
        keeps: [{writes: {'src/[id]/a.ts': x, 'src/[id]/a.test.ts': x}}]
    """,
    "companion: registered there": r"""
        companion: {when: 'flag\("(\S+)"', with: 'conf/*.py', holds: '"$1"'}
        breaks: [{writes: {a.py: 'flag("a.b")', conf/f.py: '"axb"'}}]
        keeps:
          - {files: {conf/f.py: '"a.b"'}, writes: {a.py: 'flag("a.b")'}}
          - {writes: {a.py: '# flag("a.b")'}}
          - {files: {a.py: 'flag("old")'}, writes: {a.py: 'x = flag("old")'}}
    """,
    "companion: held by any file of a folder": r"""
        companion: {when: 'flag\("(\w+)"', with: docs/flags/, holds: '$1'}
        breaks: [{files: {docs/flags/all.md: other}, writes: {a.py: 'flag("beta")'}}]
        keeps: [{files: {docs/flags/all.md: beta}, writes: {a.py: 'flag("beta")'}}]
    """,
    "companion: left out of the commit": r"""
        paths: [api.rs]
        companion: API.md
        breaks: [{writes: {api.rs: x, API.md: x}, run: [git add api.rs, 'git commit -m x']}]
        keeps: [{writes: {api.rs: x, API.md: x}, run: [git add API.md, 'git commit -m x', git add api.rs, 'git commit -m y']}]
    """,
    "companion: apart in a branch": r"""
        paths: ['web/**']
        companion: {never_with: 'api/**'}
        breaks:
          - {writes: {web/a: x, api/a: x}, run: 'git commit -am x'}
          - {writes: {web/a: x, api/a: x}, run: [git add web, 'git commit -m x', git add api, 'git commit -m y']}
        keeps: [{writes: {web/a: x, api/a: x}, run: [git add web, 'git commit -m x']}]
    """,
    "companion: apart in a commit": r"""
        paths: ['web/**']
        companion: {never_with: 'api/**', per: commit}
        breaks: [{writes: {web/a: x, api/a: x}, run: 'git commit -am x'}]
        keeps: [{writes: {web/a: x, api/a: x}, run: [git add web, 'git commit -m x', git add api, 'git commit -m y']}]
    """,
    "commit: the message, however it is given": r"""
        commit: {subject: '^(feat|fix): ', never: '(?i)co-authored-by'}
        breaks:
          - Add it
          - 'git commit --message="Add it" -m "fix: it"'
          - "git commit -F - <<E\nAdd it\nE"
          - "fix: it\n\nCo-Authored-By: A"
          - 'git commit -m "fix: it" --trailer Co-authored-by=A'
        keeps:
          - 'fix: it'
          - "git commit -m \"$(cat <<'E'\nfix: it\n\nMore.\nE\n)\""
          - 'git commit -m "$MESSAGE"'
          - git commit --amend --no-edit
          - 'fixup! Add it'
          - 'Revert "Add it"'
    """,
    "commit: git's own subjects for a merge of several": r"""
        commit: '^fix: '
        breaks: [Merge the two parsers]
        keeps: ["Merge branches 'a' and 'b'", "Merge tags 'a' and 'b'", "Merge commits 'a' and 'b'"]
    """,
    "commit: branches and files": r"""
        commit: {branch: '^(feat|fix)/', never_on: [main, 'release/*'], never_files: [.env]}
        breaks:
          - git switch -c cache
          - git branch cache
          - git worktree add -b cache ../a
          - {branch: release/1, run: 'git commit -m x'}
          - {run: [git checkout -B main, git branch fix/a, 'git commit -m x']}
          - {writes: {web/.env: x}, run: [git add -A, 'git commit -m x']}
        keeps:
          - git branch -d cache
          - {branch: main, run: 'git switch -c fix/a && git commit -m x'}
          - {writes: {.env: x, a: x}, run: [git add a, 'git commit -m x']}
          - {files: {.env: x}, run: [git rm .env, 'git commit -m x']}
    """,
    "path: each way of touching": r"""
        path: {never_write: gen/, never_create: 'tests/*.sql', never_edit: 'migrations/*', never_read: '*.pem'}
        breaks: [gen/a, 'echo x >> gen/a', touch tests/a.sql, cat a.pem, {files: {migrations/1: x}, run: rm migrations/1}]
        keeps: ['cat gen/a', {files: {tests/a.sql: x}, writes: {tests/a.sql: y}}, migrations/2, a.pem]
    """,
    "file-name: only new files": r"""
        file-name: {never: '\.java$', unless: '^legacy/'}
        breaks: [a/A.java, 'make > A.java']
        keeps: [a/A.kt, legacy/A.java, {files: {A.java: x}, writes: {A.java: y}}]
    """,
    "file-name: by what it holds": r"""
        paths: ['*.php']
        file-name: {must: '/Contracts/', containing: '^interface '}
        breaks: [{writes: {a/A.php: "<?php\ninterface A {}"}}]
        keeps: [{writes: {a/Contracts/A.php: "<?php\ninterface A {}"}}, {writes: {a/A.php: "<?php\n/*\ninterface A\n*/"}}]
    """,
    "package: wildcards, and a second of the list": r"""
        package: [joi, yup, '@sentry/*']
        breaks:
          - pnpm add @sentry/node
          - {writes: {a.ts: 'import "@sentry/browser/x"'}}
          - {files: {requirements.txt: joi}, writes: {requirements.txt: "joi\nyup"}}
        keeps: [npm i sentry-like, {writes: {a.ts: 'import "./joi"'}}]
    """,
    "import-boundary: with no paths, the fenced code may use itself": r"""
        import-boundary: 'src/db/internal/**'
        breaks: [{writes: {src/a.ts: 'import "./db/internal/a"'}}]
        keeps: [{writes: {src/db/internal/b.ts: 'import "./a"'}}]
    """,
}
# A call of `f`, or its like, and a comment that mentions one.
CALLS = {
    "bash": ("f $X", "f a", "# f a"),
    "c": ({"kind": "call_expression"}, "int g() { f(1); }", "/* f(1) */"),
    "cpp": ({"kind": "call_expression"}, "int g() { f(1); }", "// f(1)"),
    "csharp": ({"kind": "invocation_expression"}, "f(1);", "// f(1)"),
    "css": ({"kind": "call_expression"}, "a { b: f(1); }", "/* f(1) */"),
    "dart": ({"kind": "arguments"}, "void g() { f(1); }", "// f(1)"),
    "elixir": ("f($X)", "f(1)", "# f(1)"),
    "go": ({"kind": "call_expression"}, "func g() { f(1) }", "// f(1)"),
    "haskell": ({"kind": "apply"}, "g = f 1", "-- f 1"),
    "hcl": ({"kind": "function_call"}, "a = f(1)", "# f(1)"),
    "html": ({"kind": "element"}, "<f>1</f>", "<!-- <f>1</f> -->"),
    "java": ("f($X)", "class A { void g() { f(1); } }", "// f(1)"),
    "javascript": ("f($X)", "f(1)", "// f(1)"),
    "json": ({"kind": "pair"}, '{"f": 1}', "[] // f"),
    "kotlin": ("f($X)", "val a = f(1)", "// f(1)"),
    "lua": ("f($X)", "f(1)", "-- f(1)"),
    "nix": ({"kind": "apply_expression"}, "f 1", "1 # f 1"),
    "php": ({"kind": "function_call_expression"}, "<?php f(1);", "<?php // f(1)"),
    "python": ("f($X)", "f(1)", "# f(1)"),
    "ruby": ("f($X)", "f(1)", "# f(1)"),
    "rust": ("f($X)", "fn g() { f(1); }", "// f(1)"),
    "scala": ("f($X)", "val a = f(1)", "// f(1)"),
    "solidity": ({"kind": "call_expression"}, "contract A { function g() { f(1); } }", "// f(1)"),
    "swift": ("f($X)", "f(1)", "// f(1)"),
    "tsx": ("f($X)", "<b>{f(1)}</b>", "// f(1)"),
    "typescript": ("f($X)", "f(1)", "// f(1)"),
    "yaml": ({"kind": "block_mapping_pair"}, "f: 1", "# f: 1"),
    "zig": ({"kind": "call_expression"}, "const a = f(1);", "// f(1)"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_catches_its_breaks_and_passes_its_keeps(repo, case):
    assert failures_of(repo, CASES[case]) == []


def test_every_language_has_syntax_rules_and_knows_its_comments(box):
    assert CALLS.keys() == set(languages.GRAMMARS) - {"markdown"}
    for grammar, (shape, code, comment) in CALLS.items():
        rule = {"pattern": shape} if isinstance(shape, str) else shape
        paths = [f"*.{languages.usual_extension(grammar)}"]
        examples = {"paths": paths, "breaks": [code], "keeps": [comment]}
        assert failures_of(box, repr({"syntax": {"language": grammar, "rule": rule}, **examples})) == []
        assert failures_of(box, repr({"regex": "f", **examples})) == [], grammar
    heading = "syntax: {language: md, rule: {kind: setext_heading}}\nbreaks: \"A\\n===\\n\"\nkeeps: '# A'"
    assert failures_of(box, heading) == []


def test_the_guide_is_short_and_has_a_working_example_of_each_kind(repo):
    blocks = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
    assert {as_check(block)[1].condition.kind for block in blocks} == BY_KIND.keys() - {"reader"}
    assert [failures_of(repo, block) for block in blocks] == [[]] * len(blocks)
    assert len(GUIDE.encode()) < 8000


FAILURES = {
    "a tree": (
        "syntax: {language: python, rule: {pattern: 'float($X)'}}\nbreaks: 'a: float = 1'\nkeeps: a",
        ["`breaks` example 1 is not caught.", "example.py was parsed as:", "type: type", 'identifier "float"'],
    ),
    "a near miss that is caught": (
        "paths: '*.py'\nregex: float\nbreaks: float(1)\nkeeps: [a, 'floats = 1']",
        ["`keeps` example 2 is caught at example.py:1: `floats = 1`"],
    ),
    "a match in a comment": ("paths: '*.py'\nregex: TODO\nbreaks: '# TODO'\nkeeps: a", ["starts in a comment. `in`"]),
    "a file outside the paths": (
        "paths: src/\nregex: a\nbreaks: {writes: {a.py: a}}\nkeeps: {writes: {b: b}}",
        ["outside"],
    ),
    "no type of file": ("regex: a\nbreaks: a\nkeeps: {writes: {b: b}}", ["Write it as `{writes: {PATH: TEXT}}`"]),
    "the commands": ("command: tsc\nbreaks: 'npm run tsc > a &'\nkeeps: ls", ["read as: `npm run tsc > a &`"]),
    "the imports": ("package: joi\nbreaks: {writes: {a.py: import yup}}\nkeeps: npm i zod", ["a.py uses: yup"]),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failing_example_comes_back_with_what_axiom_saw(box, case):
    text, expected = FAILURES[case]
    (failure,) = failures_of(box, text)
    assert [part for part in expected if part not in failure] == [], failure


def test_a_check_holds_only_within_its_decisions_paths(box):
    text = "paths: '*.py'\nregex: float\nbreaks: float(1)\nkeeps: {writes: {web/a.py: float(1)}}"
    assert failures_of(box, text, decision_paths=("billing/**",)) == []


def test_a_companion_that_many_files_share_is_looked_for_once(box):
    check, _ = as_check("companion: CHANGELOG.md\nbreaks: a\nkeeps: b")
    changed = [between(f"src/{number}.py", None, "x") for number in range(50)]
    list_changed = mock.Mock(return_value=[change.path for change in changed])
    result = companion.missing(CheckSet([check]), changed, list_changed, Context(str(box.project)))
    assert (len(result.breaches), list_changed.call_count) == (50, 1)


def test_a_secret_in_a_companions_name_is_redacted(box):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    check, _ = as_check("companion: {when: 'use (\\w+)', with: 'docs/$1.md'}\nbreaks: a\nkeeps: b")
    changed = [between("a.sh", None, f"use {key}")]
    (breach,) = companion.missing(CheckSet([check]), changed, tuple, Context(str(box.project))).breaches
    assert "docs/" in str(breach)
    assert key not in str(breach)


@pytest.mark.parametrize(
    ("old", "new", "is_as_strict"),
    [
        ("import-boundary: db/**", "import-boundary: [db/**, web/**]", False),
        ("paths: web/\nimport-boundary: db/**", "paths: web/\nimport-boundary: [db/**, ops/**]", True),
        ("paths: '*.md'\nregex: x", "paths: '**'\nregex: x", False),
        ("paths: '*.py'\nregex: x", "paths: '**'\nregex: x", True),
        ("companion: {never_with: mig/**}", "companion: {never_with: [mig/**, src/**]}", False),
    ],
)
def test_a_longer_list_or_wider_paths_may_still_forbid_less(old, new, is_as_strict):
    before, after = (as_check(f"{text}\nbreaks: a\nkeeps: b")[0] for text in (old, new))
    assert is_kept(before, [after]) == is_as_strict
