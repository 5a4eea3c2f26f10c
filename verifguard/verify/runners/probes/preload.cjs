// Loaded into every node process of a run. A process that is a test runner is started again under the relay.
"use strict";
const fs = require("fs");
const path = require("path");

const { env, argv, execArgv, execPath } = process;
const script = argv[1] || "";
const RUNNER_SCRIPT = /(?:^|\/)(?:\.bin|bin|vitest)\/_?(jest|vitest|mocha)(?:\.[cm]?js)?$/;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|json|vue|svelte)$/;

function readJson(...segments) {
  return JSON.parse(fs.readFileSync(path.join(...segments), "utf8"));
}

// `node a.test.js` runs its tests too. A script that calls node:test's `run` is a runner of its own.
function isStandaloneTestFile() {
  if (argv.length !== 2 || env.NODE_TEST_CONTEXT) return false;
  if (!fs.statSync(script, { throwIfNoEntry: false })?.isFile()) return false;
  const source = fs.readFileSync(script, "utf8");
  return /\b(?:from|require\()\s*["']node:test["']/.test(source) && !/\brun\s*\(/.test(source);
}

// Returns the runner's name, its program and its arguments, or null if this process is not a runner.
function detectRunner() {
  if (execArgv.includes("--test")) return ["node:test", [execPath], [...execArgv, ...argv.slice(1)]];
  const match = RUNNER_SCRIPT.exec(script);
  if (match) return [match[1], [execPath, ...execArgv, script], argv.slice(2)];
  return isStandaloneTestFile() ? ["node:test", [execPath], [...execArgv, "--test", script]] : null;
}

function runUnderRelay([runner, program, runnerArguments]) {
  const [python, ...relayArguments] = readJson(env.VERIFGUARD_PLAN, "plan.json").relay;
  relayArguments.push(runner, String(program.length), ...program, ...runnerArguments);
  process.exit(require("child_process").spawnSync(python, relayArguments, { stdio: "inherit" }).status ?? 1);
}

// Each file is reported as it loads, since runners kill their workers.
function observeForeignImports(settings) {
  const { appendFileSync } = fs;
  function report(location) {
    let file = String(location);
    if (file.startsWith("file:///")) file = require("url").fileURLToPath(file);
    const isInWorktree = settings.worktrees.some((worktree) => file.startsWith(worktree + path.sep));
    const isProjectSource = SOURCE_FILE.test(file) && !file.includes("/node_modules/");
    if (isInWorktree && isProjectSource && path.dirname(file) !== settings.probes_directory) {
      appendFileSync(settings.imports_file, file + "\n");
    }
  }

  // The project's own node may predate this function.
  require("module").registerHooks?.({
    resolve(specifier, context, nextResolve) {
      const resolution = nextResolve(specifier, context);
      report(resolution.url);
      return resolution;
    },
  });
  // jest and vitest bypass node's loaders, and read each module themselves.
  for (const [owner, name] of [[fs, "readFileSync"], [fs.promises, "readFile"]]) {
    owner[name] = new Proxy(owner[name], {
      apply(read, receiver, parameters) {
        if (typeof parameters[0] === "string") report(parameters[0]);
        return Reflect.apply(read, receiver, parameters);
      },
    });
  }
}

// node:test starts a process for each file, and has no option that excludes files.
if (env.VERIFGUARD_SELECTION && env.NODE_TEST_CONTEXT) {
  const { isFileSelected } = require("./selection.cjs");
  // A process that the test starts inherits NODE_TEST_CONTEXT, and must run.
  delete env.VERIFGUARD_SELECTION;
  if (!isFileSelected(script)) process.exit(0);
}

if (env.VERIFGUARD_PLAN && require("worker_threads").isMainThread) {
  const runner = detectRunner();
  if (runner) runUnderRelay(runner);
  const shimEntry = path.join(env.VERIFGUARD_PLAN, "bin") + path.delimiter;
  if (env.PATH && !env.PATH.includes(shimEntry)) env.PATH = shimEntry + env.PATH;
}

if (env.VERIFGUARD_SITE) observeForeignImports(readJson(env.VERIFGUARD_SITE, "settings.json"));
