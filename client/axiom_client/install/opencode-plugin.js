// Written by `axiomctl init`. OpenCode has no command hooks, so this passes its callbacks to Axiom's.
import { spawnSync } from "node:child_process";

const launcher = "LAUNCHER";
const TIMEOUT_MS = 20000;

export const Axiom = async ({ directory }) => {
  const parents = new Map();
  // OpenCode builds the system prompt anew for each request, so each session's briefing is kept here.
  const briefings = new Map();
  const lastTexts = new Map();

  const send = (moment, id, fields = {}) => {
    const input = JSON.stringify({ session_id: id, parent_id: parents.get(id), cwd: directory, ...fields });
    const script = 'if [ -r "$0" ]; then . "$0"; fi';
    const result = spawnSync("/bin/sh", ["-c", script, launcher, "opencode", moment], { input, timeout: TIMEOUT_MS });
    try {
      return JSON.parse(result.stdout) ?? {};
    } catch {
      return {};
    }
  };
  const start = (id, source) => {
    briefings.set(id, send(parents.has(id) ? "subagent-start" : "session-start", id, { source }).context ?? "");
  };
  const end = (id) => {
    if (briefings.delete(id) && !parents.has(id)) send("session-end", id);
  };
  const endAll = () => [...briefings.keys()].forEach(end);
  process.once("exit", endAll);

  return {
    dispose: async () => endAll(),
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!briefings.has(sessionID)) start(sessionID, "startup");
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const { context } = send("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (context && parts.length) {
        const id = `${parts.at(-1).id}a`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
      }
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (briefings.get(sessionID)) system.push(briefings.get(sessionID));
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { deny } = send("pre-tool", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const response = { output: result?.output, exit: result?.metadata?.exit, is_error: result?.isError };
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: response };
      const { context } = send("post-tool", sessionID, call);
      if (context && Array.isArray(result?.content)) result.content.push({ type: "text", text: context });
      else if (context && result) result.output += `\n\n${context}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => void lastTexts.set(sessionID, text),
    "experimental.session.compacting": async ({ sessionID }) => void send("pre-compact", sessionID),
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "session.created" && properties.info.parentID) parents.set(id, properties.info.parentID);
      if (type === "session.compacted") start(id, "compact");
      if (type === "session.deleted") end(id);
      if (type === "session.idle" && briefings.has(id)) {
        send(parents.has(id) ? "subagent-end" : "turn-end", id, { last_assistant_message: lastTexts.get(id) });
        lastTexts.delete(id);
      }
    },
  };
};
