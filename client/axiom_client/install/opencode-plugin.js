// Written by `axiomctl init`. OpenCode has no command hooks, so this passes its callbacks to Axiom's.
import { spawnSync } from "node:child_process";

const launcher = "LAUNCHER";
const RUN_LAUNCHER =
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands it
  'trap "set -- $1 $2; command . \\"\\${0%/*}/mend.sh\\"; exit 0" 0; if [ -r "$0" ]; then . "$0"; fi';
const TIMEOUT_MS = 20000;

/** The sessions that OpenCode runs in one folder, with a method for each of its callbacks. */
class Sessions {
  constructor(directory) {
    this.directory = directory;
    this.parents = new Map();
    // OpenCode builds the system prompt anew for each request, so each session's briefing is kept here.
    this.briefings = new Map();
    this.lastTexts = new Map();
  }

  /** Run Axiom's hook and return its reply, which is empty if the hook gave none. */
  runHook(moment, id, fields = {}) {
    const input = JSON.stringify({ session_id: id, parent_id: this.parents.get(id), cwd: this.directory, ...fields });
    const result = spawnSync("/bin/sh", ["-c", RUN_LAUNCHER, launcher, "opencode", moment], {
      input,
      timeout: TIMEOUT_MS,
    });
    try {
      return JSON.parse(result.stdout) ?? {};
    } catch {
      return {};
    }
  }

  isSubagent(id) {
    return this.parents.has(id);
  }

  start(id, source) {
    const moment = this.isSubagent(id) ? "subagent-start" : "session-start";
    const { context } = this.runHook(moment, id, { source });
    this.briefings.set(id, context ?? "");
  }

  endTurn(id) {
    const moment = this.isSubagent(id) ? "subagent-end" : "turn-end";
    this.runHook(moment, id, { last_assistant_message: this.lastTexts.get(id) });
    this.lastTexts.delete(id);
  }

  end(id) {
    const wasStarted = this.briefings.delete(id);
    if (wasStarted && !this.isSubagent(id)) {
      this.runHook("session-end", id);
    }
  }

  endAll() {
    for (const id of [...this.briefings.keys()]) {
      this.end(id);
    }
  }

  onMessage({ sessionID }, { message, parts }) {
    if (!this.briefings.has(sessionID)) {
      this.start(sessionID, "startup");
    }
    const typedParts = parts.filter((part) => part.type === "text" && !part.synthetic);
    const prompt = typedParts.map((part) => part.text).join("\n");
    const { context } = this.runHook("prompt", sessionID, { prompt });
    if (context && parts.length > 0) {
      const id = `${parts.at(-1).id}a`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    }
  }

  addBriefing({ sessionID }, { system }) {
    const briefing = this.briefings.get(sessionID);
    if (briefing) {
      system.push(briefing);
    }
  }

  beforeTool({ tool, sessionID, callID }, { args }) {
    const { deny } = this.runHook("pre-tool", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
    if (deny) {
      throw new Error(deny);
    }
  }

  afterTool({ tool, sessionID, callID, args }, result) {
    const response = { output: result?.output, exit: result?.metadata?.exit, is_error: result?.isError };
    const call = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: response };
    const { context } = this.runHook("post-tool", sessionID, call);
    if (!context || !result) {
      return;
    }
    if (Array.isArray(result.content)) {
      result.content.push({ type: "text", text: context });
    } else {
      result.output += `\n\n${context}`;
    }
  }

  rememberText({ sessionID }, { text }) {
    this.lastTexts.set(sessionID, text);
  }

  beforeCompacting({ sessionID }) {
    this.runHook("pre-compact", sessionID);
  }

  onEvent({ type, properties }) {
    const id = properties?.sessionID ?? properties?.info?.id;
    if (type === "session.created" && properties.info.parentID) {
      this.parents.set(id, properties.info.parentID);
    } else if (type === "session.compacted") {
      this.start(id, "compact");
    } else if (type === "session.deleted") {
      this.end(id);
    } else if (type === "session.idle" && this.briefings.has(id)) {
      this.endTurn(id);
    }
  }
}

/** Return the callbacks that OpenCode runs for the sessions in a folder. */
export async function Axiom({ directory }) {
  const sessions = new Sessions(directory);
  process.once("exit", () => sessions.endAll());
  return {
    dispose: async () => sessions.endAll(),
    "chat.message": async (input, output) => sessions.onMessage(input, output),
    "experimental.chat.system.transform": async (input, output) => sessions.addBriefing(input, output),
    "tool.execute.before": async (input, output) => sessions.beforeTool(input, output),
    "tool.execute.after": async (input, output) => sessions.afterTool(input, output),
    "experimental.text.complete": async (input, output) => sessions.rememberText(input, output),
    "experimental.session.compacting": async (input) => sessions.beforeCompacting(input),
    event: async ({ event }) => sessions.onEvent(event),
  };
}
