"""The six real agent CLIs: each one's set-up as its user would have it, its approval step, and its names for things."""

import json

from tests.support import claude
from tests.support.isolated import MODEL_URL
from tests.support.turns import run_agent

KEY = "not-a-key"


class Agent:
    def __init__(self, box, clients):
        self.box, self.clients, self.program, self.env = box, clients, clients / self.name, {}
        self.configure()
        box.ctl("init", "--host", self.name, "--approve-tools")

    def configure(self):
        """Point it at the scripted model."""

    def approve(self):
        """What `init` leaves to the user."""
        return self

    def put(self, name, content):
        path = self.box.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, prompt, steps=(), **options):
        return run_agent(self.box, [self.program, *self.arguments(prompt)], self.env, steps, **options)


class Claude(Agent):
    name = "claude"
    shell, mcp = staticmethod(claude.shell), staticmethod(claude.mcp)

    def run(self, prompt, steps=(), **options):
        return claude.run_claude(self.box, self.clients, prompt, steps, **options)

    def write(self, path, text):
        return {"tool": "Write", "input": {"file_path": str(path), "content": text}}

    def subagent(self, lane):
        return [claude.subagent(lane)]


class Codex(Agent):
    name = "codex"

    def configure(self):
        self.env = {"SCRIPTED_KEY": KEY}
        self.put(
            ".codex/config.toml",
            'model = "gpt-5.5"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{MODEL_URL}/v1"\n'
            'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n',
        )

    def hooks(self):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.box.project)]}},
        ]
        dialogue = "".join(f"{json.dumps(each)}\n" for each in messages), '"id":2'
        answer = run_agent(self.box, [self.program, "app-server"], self.env, dialogue=dialogue).output
        return json.loads(answer)["result"]["data"][0]["hooks"]

    def approve(self):
        """What `/hooks` stores when the user trusts each one."""
        trusted = [
            f'\n[hooks.state."{each["key"]}"]\ntrusted_hash = "{each["currentHash"]}"\n' for each in self.hooks()
        ]
        with open(self.box.home / ".codex/config.toml", "a") as config:
            config.writelines(trusted)
        return self

    def arguments(self, prompt):
        return ["exec", "--json", "--sandbox", "danger-full-access", prompt]

    def shell(self, command):
        return {"tool": "exec_command", "input": {"cmd": command}}

    def mcp(self, tool, **arguments):
        return {"tool": tool, "namespace": "mcp__axiom", "input": arguments}

    def write(self, path, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return {"tool": "apply_patch", "input": f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"}

    def subagent(self, lane):
        spawn = {"tool": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": f"[[{lane}]] Go."}}
        wait = {"targets": [r"<<agent_id\W+([\w-]{36})>>"], "timeout_ms": 60_000}
        return [spawn, {"tool": "wait_agent", "namespace": "multi_agent_v1", "input": wait}]


class Gemini(Agent):
    name = "gemini"

    def configure(self):
        self.env = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": MODEL_URL}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.put(".gemini/settings.json", settings)

    def approve(self):
        self.put(".gemini/trustedFolders.json", {str(self.box.project): "TRUST_FOLDER"})
        return self

    def arguments(self, prompt):
        return ["-p", prompt, "-m", "gemini-2.5-pro", "-o", "json", "--approval-mode", "yolo"]

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}

    def mcp(self, tool, **arguments):
        return {"tool": f"mcp_axiom_{tool}", "input": arguments}

    def write(self, path, text):
        return {"tool": "write_file", "input": {"file_path": str(path), "content": text}}


class Copilot(Agent):
    name = "copilot"

    def configure(self):
        provider = {"TYPE": "anthropic", "BASE_URL": MODEL_URL, "API_KEY": KEY}
        self.env = {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "claude-sonnet-4.5"}
        # It unpacks itself here, which takes seconds.
        self.env["XDG_CACHE_HOME"] = str(self.clients.parent / ".cache")

    def approve(self):
        self.put(".copilot/config.json", {"trustedFolders": [str(self.box.project)]})
        return self

    def arguments(self, prompt):
        return ["-p", prompt, "--allow-all-tools"]

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run it"}}

    def mcp(self, tool, **arguments):
        return {"tool": f"axiom-{tool}", "input": arguments}

    def write(self, path, text):
        return {"tool": "create", "input": {"path": str(path), "file_text": text}}

    def subagent(self, lane):
        task = {"name": lane, "description": "Side task", "prompt": f"[[{lane}]] Go.", "agent_type": "general-purpose"}
        return [{"tool": "task", "input": task | {"mode": "sync"}}]


class OpenCode(Agent):
    name = "opencode"

    def configure(self):
        switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        self.env = {f"OPENCODE_DISABLE_{each}": "1" for each in switches} | {"npm_config_offline": "true"}
        provider = {"anthropic": {"options": {"baseURL": f"{MODEL_URL}/v1", "apiKey": KEY}}}
        self.put(".config/opencode/opencode.json", {"model": "anthropic/claude-sonnet-4-6", "provider": provider})

    def arguments(self, prompt):
        return ["run", "--format", "json", prompt]

    shell = Copilot.shell

    def mcp(self, tool, **arguments):
        return {"tool": f"axiom_{tool}", "input": arguments}

    def write(self, path, text):
        return {"tool": "write", "input": {"filePath": str(path), "content": text}}

    def subagent(self, lane):
        return [
            {
                "tool": "task",
                "input": {"description": "Side task", "prompt": f"[[{lane}]] Go.", "subagent_type": "general"},
            }
        ]


class Cline(Agent):
    name = "cline"

    def configure(self):
        self.env = {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}
        self.put(".cline/data/settings/global-settings.json", {"telemetryOptOut": True})
        run_agent(self.box, [self.program, "auth", "-p", "anthropic", "-k", KEY, "-m", "claude-sonnet-4-6"], self.env)
        providers = json.loads((self.box.home / ".cline/data/settings/providers.json").read_text())
        providers["providers"]["anthropic"]["settings"]["baseUrl"] = f"{MODEL_URL}/v1"
        self.put(".cline/data/settings/providers.json", providers)

    def arguments(self, prompt):
        return ["--json", "-P", "anthropic", "--act", "--auto-approve", "true", prompt]

    def shell(self, command):
        return {"tool": "run_commands", "input": {"commands": [command]}}

    def mcp(self, tool, **arguments):
        return {"tool": f"axiom__{tool}", "input": arguments}

    def write(self, path, text):
        return {"tool": "editor", "input": {"path": str(path), "new_text": text}}


AGENTS = {each.name: each for each in (Claude, Codex, Gemini, Copilot, OpenCode, Cline)}
