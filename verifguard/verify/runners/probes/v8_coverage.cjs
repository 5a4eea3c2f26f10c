// Record the lines that a node process executes in the watched files, with V8's block coverage.
// NODE_V8_COVERAGE is not enough: it omits the source maps of scripts that jest and vitest compile themselves.
"use strict";
const { appendFileSync, readFileSync } = require("fs");
const inspector = require("inspector");
const { SourceMap, syncBuiltinESMExports } = require("module");
const path = require("path");
const { fileURLToPath } = require("url");

const INLINE_SOURCE_MAP = /^\/\/# sourceMappingURL=data:application\/json;(?:charset=[\w-]+;)?base64,(\S+)/gm;

const directory = process.env.VERIFGUARD_COVERAGE;
const session = new inspector.Session();

// A session on its own thread answers synchronously.
function callInspector(method, parameters) {
  let response;
  session.post(method, parameters, (error, result) => {
    response = result;
  });
  return response;
}

// One flag for each character of the script. An inner range overrides the ranges that contain it.
function getExecutedOffsets(script, length) {
  const executed = new Uint8Array(length);
  const ranges = script.functions.flatMap((entry) => entry.ranges);
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const range of ranges) executed.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
  return executed;
}

// A function from a zero-based position in the script to a one-based line of the file; null if none is known.
function createLineMapper(source, file) {
  const encodedMap = [...source.matchAll(INLINE_SOURCE_MAP)].at(-1)?.[1];
  if (encodedMap) {
    const sourceMap = new SourceMap(JSON.parse(Buffer.from(encodedMap, "base64").toString()));
    return (row, column) => {
      const entry = sourceMap.findEntry(row, column);
      return entry.generatedLine === row ? entry.originalLine + 1 : 0;
    };
  }
  // Node's type stripping keeps every position, and appends a sourceURL comment.
  const original = readFileSync(file, "utf8").trim();
  const keepsPositions = source.includes(original) || /\n\/\/# sourceURL=\S+\.[cm]?ts\s*$/.test(source);
  return keepsPositions ? (row) => row + 1 : null;
}

function getExecutedLines(script, file) {
  const source = callInspector("Debugger.getScriptSource", { scriptId: script.scriptId })?.scriptSource;
  const mapLine = source && createLineMapper(source, file);
  if (!mapLine) return null;
  const executed = getExecutedOffsets(script, source.length);
  const lines = new Set();
  let offset = 0;
  source.split("\n").forEach((text, row) => {
    for (const word of text.matchAll(/\w+/g)) {
      if (executed[offset + word.index]) lines.add(mapLine(row, word.index));
    }
    offset += text.length + 1;
  });
  lines.delete(0);
  return [...lines];
}

function writeCoverage() {
  const relativePaths = JSON.parse(readFileSync(path.join(directory, "watched.json"), "utf8"));
  for (const script of callInspector("Profiler.takePreciseCoverage")?.result ?? []) {
    const file = script.url.startsWith("file:///") ? fileURLToPath(script.url) : script.url;
    if (!Object.hasOwn(relativePaths, file)) continue;
    callInspector("Debugger.enable");
    const lines = getExecutedLines(script, file);
    if (!lines) continue;
    const record = { test: "", path: relativePaths[file], lines };
    appendFileSync(path.join(directory, "lines.jsonl"), JSON.stringify(record) + "\n");
  }
}

function connectSession() {
  try {
    session.connect();
    return true;
  } catch {
    // The parent process of `node --test` has no inspector, and runs no test.
    return false;
  }
}

if (directory && connectSession()) {
  callInspector("Profiler.enable");
  callInspector("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  process.on("exit", writeCoverage);
  // vitest 5 inlines source maps only if the inspector has a URL, which a session without a port lacks.
  if (process.env.VITEST && !inspector.url()) {
    inspector.url = () => "in-process";
    syncBuiltinESMExports();
  }
  // vitest stops its worker processes with SIGTERM, which skips the exit event.
  if (process.send) {
    const kill = process.kill.bind(process);
    process.once("SIGTERM", () => {
      writeCoverage();
      if (!process.listenerCount("SIGTERM")) kill(process.pid, "SIGTERM");
    });
  }
}
