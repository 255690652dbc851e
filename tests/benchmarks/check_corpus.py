"""500 checks of every kind, and 20,000 files of real code from the installed packages."""

import json
import shutil
from itertools import islice
from pathlib import Path

import yaml

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from tests.benchmarks.corpus import AREAS
from tests.support.sandbox import REPOSITORY

# Calls that teams ban, common and rare. `$$$` stands for any arguments.
PYTHON_CALLS = """
    print eval exec float input breakpoint globals locals vars __import__ compile exit quit time.sleep time.time os.system
    os.popen os.getenv os.chdir os.remove os.path.join os.path.exists sys.exit sys.path.append sys.path.insert pickle.load
    pickle.loads marshal.loads yaml.load json.loads random.random random.choice random.seed hashlib.md5 hashlib.sha1
    datetime.now datetime.utcnow datetime.datetime.now date.today tempfile.mktemp subprocess.call subprocess.Popen
    shutil.rmtree requests.get requests.post urllib.request.urlopen logging.basicConfig logging.info warnings.warn
    traceback.print_exc pdb.set_trace asyncio.get_event_loop threading.Thread uuid.uuid1 copy.deepcopy np.float torch.load
    $X.has_key $X.iteritems $X.assertEquals $X.raw $X.extra $X.executescript $X.fetchall
""".split()
PYTHON_SHAPES = [
    "$X == None",
    "$X != None",
    "$X == True",
    "type($X) == $Y",
    "assert False",
    "raise Exception($X)",
]
SCRIPT_CALLS = """
    console.log console.debug console.trace alert confirm eval setInterval parseInt parseFloat isNaN escape unescape require
    fetch document.write document.querySelector localStorage.getItem localStorage.setItem process.exit JSON.parse
    Math.random Date.now Object.assign Promise.race describe.only it.only it.skip $X.substr $X.forEach $X.bind
""".split()
MARKS = """
    TODO FIXME XXX HACK noqa pylint:.disable type:.ignore pragma:.no.cover eslint-disable ts-ignore ts-nocheck prettier-ignore
    whitelist blacklist master.branch sanity.check dummy lorem.ipsum localhost 127\\.0\\.0\\.1
""".split()
TOOLS = "npm yarn pip poetry make docker kubectl terraform cargo gradle".split()
_MAX_FILE_BYTES = 200_000
_MAX_LINE_BYTES = 1000


def syntax_rules():
    """Each rule's language, and its pattern."""
    python = [f"{name}($$$)" for name in PYTHON_CALLS] + PYTHON_SHAPES
    return [("python", pattern) for pattern in python] + [("javascript", f"{name}($$$)") for name in SCRIPT_CALLS]


def checks():
    """Each check's fields, but for its decision and its examples."""
    for language, pattern in syntax_rules():
        yield {"syntax": {"language": language, "rule": {"pattern": pattern}}}
    for mark in MARKS:
        yield {"regex": {"never": rf"\b{mark}\b", "in": "comments"}}
    for number in range(180):
        area = AREAS[number % len(AREAS)]
        scope = {"paths": [f"services/{area}/**"]} if number % 2 else {}
        yield {"regex": rf"\b(legacy|old)_{area}_{number}\w*\(", **scope}
    for number in range(80):
        tool = TOOLS[number % len(TOOLS)]
        yield {"command": {"never": f"{tool} task-{number}", "unless": f"{tool} task-{number} --safe"}}
    for number in range(120):
        area = AREAS[number % len(AREAS)]
        paths = {"paths": [f"services/{area}/{number}/**"]}
        if number < 30:
            yield {"path": f"services/{area}/generated-{number}/**"}
        elif number < 60:
            yield {"package": [f"{area}-sdk-{number}"]}
        elif number < 75:
            yield {"file-name": {"never": "[A-Z]"}, **paths}
        elif number < 85:
            yield {"import-boundary": f"services/{AREAS[number % 7]}/internal/**", **paths}
        elif number < 100:
            yield {"must-run": f"make generate-{number}", **paths}
        elif number < 112:
            yield {"companion": f"docs/{area}.md", **paths}
        else:
            yield {"commit": {"never": f"(?i)do not merge {number}"}}


def _confined_to(glob, check):
    is_about_code = "syntax" in check or "regex" in check
    return {"paths": [glob]} | check if is_about_code else check


def record(box, count=500):
    """Give each check a required decision, and a file. Of over 500, each part of the tree has the same 500 to itself."""
    base = list(checks())
    assert (len(base), sum("syntax" in check for check in base)) == (500, 100)
    listed = base[:: max(500 // count, 1)]
    if count > 500:
        listed = [_confined_to("services/**", check) for check in listed]
    for part in range(1, count // 500):
        text = json.dumps(base).replace("services/", f"part{part}/services/").replace("task-", f"task-{part}-")
        listed += [_confined_to(f"part{part}/**", check) for check in json.loads(text)]
    drafts = [Draft(title=f"Keep to house rule {number}", enforcement="required") for number in range(len(listed))]
    for decision, check in zip(box.call(AddDecisions(drafts), seconds=3600), listed, strict=True):
        fields = {"decision": decision.id, **check, "breaks": "a", "keeps": "b"}
        box.write(f".axiom/checks/{decision.id}.yaml", yaml.safe_dump(fields))
    assert len(box.json("checks", "list")) == len(listed)


def _is_written_by_hand(path):
    size = path.stat().st_size if path.is_file() else 0
    return 0 < size <= _MAX_FILE_BYTES and max(map(len, path.read_bytes().splitlines())) <= _MAX_LINE_BYTES


def copy_files(root, count):
    """Fill `root/services` with Python and JavaScript, and return their size in bytes."""
    python = sorted(Path(yaml.__file__).parents[1].rglob("*.py"))
    scripts = sorted((REPOSITORY / "tests/clients/node_modules").resolve().rglob("*.js"))
    sources = list(islice(filter(_is_written_by_hand, python), count - count // 4))
    sources = list(islice(filter(_is_written_by_hand, scripts), count - len(sources))) + sources
    assert len(sources) == count, "run tests/run first, to install the packages whose code this copies"
    for number, source in enumerate(sources):
        target = root / f"services/{AREAS[number % len(AREAS)]}/{number // 100}/m{number}{source.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return sum(source.stat().st_size for source in sources)
