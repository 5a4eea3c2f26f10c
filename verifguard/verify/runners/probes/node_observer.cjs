// Loaded into each node process of a test run. Records which test files the changed production code reads.
const fs = require("node:fs");
const path = require("node:path");
const { syncBuiltinESMExports } = require("node:module");
const { fileURLToPath } = require("node:url");

const MAX_STACK_DEPTH = 30;

function install() {
  const settings = JSON.parse(fs.readFileSync(process.env.VERIFGUARD_OBSERVE, "utf8"));
  const root = process.env.VERIFGUARD_OBSERVE_ROOT;
  const testPaths = new Set(settings.test_paths);
  const callerPaths = new Set([...settings.test_paths, ...settings.production_paths]);
  const { appendFileSync } = fs;

  function getRelativePath(file) {
    const name = String(file);
    return path.relative(root, name.startsWith("file:") ? fileURLToPath(name) : name);
  }

  function getStack() {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = MAX_STACK_DEPTH;
    const { stack } = new Error();
    Error.stackTraceLimit = stackTraceLimit;
    return String(stack);
  }

  function recordRead(file) {
    const openedPath = getRelativePath(file);
    if (!testPaths.has(openedPath)) return;
    for (const [, callerFile, line] of getStack().matchAll(/(?:\(|at )((?:file:\/\/)?\/[^\n]*?):(\d+):\d+\)?$/gm)) {
      const callerPath = getRelativePath(callerFile);
      if (callerPaths.has(callerPath)) {
        appendFileSync(settings.log_path, `${JSON.stringify(["read", openedPath, callerPath, Number(line)])}\n`);
        return;
      }
    }
  }

  const readers = [[fs, "readFileSync"], [fs, "readFile"], [fs, "createReadStream"], [fs.promises, "readFile"]];
  for (const [owner, name] of readers) {
    owner[name] = new Proxy(owner[name], {
      apply(read, receiver, args) {
        if (typeof args[0] === "string" || args[0]?.href) recordRead(args[0]);
        return Reflect.apply(read, receiver, args);
      },
    });
  }
  syncBuiltinESMExports();
}

if (process.env.VERIFGUARD_OBSERVE && process.env.VERIFGUARD_OBSERVE_ROOT) install();
