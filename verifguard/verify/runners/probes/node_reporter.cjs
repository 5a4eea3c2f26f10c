// A node:test reporter: one line of JSON for each test or suite that ends.
"use strict";
const path = require("path");

const MAX_STDERR_LENGTH = 8000;

module.exports = async function* report(events) {
  const titles = [];
  const stderrByFile = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") {
      const file = path.resolve(data.file);
      stderrByFile.set(file, ((stderrByFile.get(file) || "") + data.message).slice(-MAX_STDERR_LENGTH));
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error } = data.details;
    const cause = error?.cause || error;
    const skipReason = typeof data.skip === "string" ? data.skip : "";
    yield JSON.stringify({
      file: data.file,
      titles: [...titles.slice(0, data.nesting), data.name],
      isSuite: data.details.type === "suite",
      isSkipped: Boolean(data.skip),
      isTodo: Boolean(data.todo),
      failureType: error ? error.failureType || "failed" : "",
      detail: cause ? String(cause.stack || cause) : skipReason,
      stderr: error ? stderrByFile.get(data.file) || "" : "",
    }) + "\n";
  }
};
