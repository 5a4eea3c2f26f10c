// Written by `verifguard init --agent opencode`. It passes OpenCode's events to `git verifguard-hook`.
import { spawn } from "node:child_process";

// Resolves to { feedback, notice }: text for the agent and text for the person.
function runHook(event, payload) {
  return new Promise((resolve) => {
    const child = spawn("git", ["verifguard-hook", "agent", "opencode", event], { cwd: payload.cwd });
    const output = { stdout: "", stderr: "" };
    child.stdout.on("data", (chunk) => (output.stdout += chunk));
    child.stderr.on("data", (chunk) => (output.stderr += chunk));
    child.on("error", (error) => resolve({ notice: `verifguard: ${error.message}` }));
    child.on("close", () => {
      try {
        resolve(JSON.parse(output.stdout));
      } catch {
        // A teammate who lacks verifguard is told so, and is not locked out.
        resolve({ notice: `verifguard: nothing was checked. ${output.stderr}` });
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });
}

// `host` hides the differences between the plugin APIs of OpenCode 1 and 2.
function createGuard(host) {
  const runningStops = new Set();

  async function sendEvent(event, sessionID, fields = {}) {
    let session = await host.getSession(sessionID);
    const isSubagent = Boolean(session.parentID);
    while (session.parentID) session = await host.getSession(session.parentID);
    const payload = { session_id: session.id, cwd: host.directory, ...fields };
    if (isSubagent) payload.agent_id = sessionID;
    if (isSubagent && event === "stop") event = "subagent-stop";
    const response = await runHook(event, payload);
    if (response.notice) await host.showNotice(session.id, response.notice);
    return response.feedback;
  }

  async function judgeStop(sessionID) {
    const feedback = await sendEvent("stop", sessionID);
    if (feedback) await host.continueSession(sessionID, feedback);
  }

  return {
    recordPrompt: (sessionID, prompt) => sendEvent("prompt", sessionID, { prompt }),
    recordInterrupt: (sessionID) => sendEvent("interrupt", sessionID),
    async checkToolCall(sessionID, tool_name, tool_input) {
      const feedback = await sendEvent("tool", sessionID, { tool_name, tool_input });
      if (feedback) throw new Error(feedback);
    },
    async checkToolResult(sessionID, tool_name, tool_input) {
      if (!/edit|write|patch|bash|shell/.test(tool_name)) return "";
      return sendEvent("post-tool", sessionID, { tool_name, tool_input });
    },
    startStop(sessionID) {
      const stop = judgeStop(sessionID).catch(console.error);
      runningStops.add(stop);
      stop.finally(() => runningStops.delete(stop));
    },
    // OpenCode does not wait for event handlers, but it does wait for a plugin's cleanup.
    waitForStops: () => Promise.all(runningStops),
  };
}

async function setUpVersion1({ client, directory }) {
  const guard = createGuard({
    directory,
    getSession: async (id) => (await client.session.get({ path: { id } })).data ?? { id },
    showNotice: (id, message) => client.tui.showToast({ body: { message, variant: "warning", duration: 60_000 } }),
    continueSession: (id, text) =>
      client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } }),
  });
  const interruptedSessions = new Set();
  return {
    async "chat.message"({ sessionID }, { parts }) {
      interruptedSessions.delete(sessionID);
      const typedParts = parts.filter((part) => part.type === "text" && !part.synthetic);
      await guard.recordPrompt(sessionID, typedParts.map((part) => part.text).join("\n"));
    },
    "tool.execute.before": ({ sessionID, tool }, { args }) => guard.checkToolCall(sessionID, tool, args),
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const feedback = await guard.checkToolResult(sessionID, tool, args);
      if (feedback) result.output += `\n\n${feedback}`;
    },
    async event({ event: { type, properties } }) {
      if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        interruptedSessions.add(properties.sessionID);
        await guard.recordInterrupt(properties.sessionID);
      } else if (type === "session.idle" && !interruptedSessions.has(properties.sessionID)) {
        guard.startStop(properties.sessionID);
      }
    },
    dispose: guard.waitForStops,
  };
}

async function setUpVersion2(context) {
  const directory = context.location?.directory;
  // OpenCode 1 also calls this, with a context that has no tool hooks.
  if (!context.tool?.hook) return;
  const guard = createGuard({
    directory,
    getSession: (sessionID) => context.session.get({ sessionID }),
    showNotice: (sessionID, text) => context.session.synthetic({ sessionID, text, description: text, resume: false }),
    continueSession: (sessionID, text) => context.session.synthetic({ sessionID, text }),
  });
  // A plugin receives the events of every project that the server has open.
  const ownSessions = new Set();
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    ownSessions.add(sessionID);
    await guard.recordPrompt(sessionID, prompt.text);
  });
  await context.tool.hook("execute.before", ({ sessionID, tool, input }) => {
    ownSessions.add(sessionID);
    return guard.checkToolCall(sessionID, tool, input);
  });
  await context.tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return;
    const text = await guard.checkToolResult(call.sessionID, call.tool, call.input);
    if (!text) return;
    let content = call.result.content ?? [];
    if (typeof content === "string") content = [{ type: "text", text: content }];
    call.result = { ...call.result, content: [...content, { type: "text", text }] };
  });

  const subscription = new AbortController();
  async function handleEvents() {
    for await (const { type, data } of context.event.subscribe({ signal: subscription.signal })) {
      if (!ownSessions.has(data?.sessionID)) continue;
      if (type === "session.execution.succeeded") guard.startStop(data.sessionID);
      if (type === "session.execution.interrupted" || type === "session.execution.failed") {
        await guard.recordInterrupt(data.sessionID);
      }
    }
  }
  handleEvents().catch(console.error);
  return async () => {
    subscription.abort();
    await guard.waitForStops();
  };
}

export default { id: "verifguard", server: setUpVersion1, setup: setUpVersion2 };
