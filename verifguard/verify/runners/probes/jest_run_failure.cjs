// Creates a marker file if jest's run fails for a reason other than a test. The canary's failure would hide that.
"use strict";
const fs = require("fs");
const Module = require("module");

const markerPath = process.env.VERIFGUARD_RUN_FAILURE;
// A worker, or a jest that a test starts, must not report.
delete process.env.VERIFGUARD_RUN_FAILURE;

// jest sets its own exit code only in an "exit" listener, so an earlier one comes from a reporter or a teardown.
function recordRunFailure(hasReporterError) {
  if (hasReporterError || process.exitCode) fs.writeFileSync(markerPath, "");
}

// jest exports no dispatcher class, so it is reached through a scheduler that is never used.
async function observeReporters(jestCore) {
  const scheduler = await jestCore.createTestScheduler({ reporters: [] }, {});
  const dispatcherPrototype = Object.getPrototypeOf(scheduler._dispatcher);
  const { hasErrors } = dispatcherPrototype;
  dispatcherPrototype.hasErrors = function () {
    const hasReporterError = hasErrors.call(this);
    recordRunFailure(hasReporterError);
    return hasReporterError;
  };
}

if (markerPath) {
  const load = Module._load;
  let isObserving = false;
  Module._load = function (request, ...parameters) {
    const exports = load.call(this, request, ...parameters);
    if (request === "@jest/core" && exports.createTestScheduler && !isObserving) {
      isObserving = true;
      observeReporters(exports);
    }
    return exports;
  };
  process.on("beforeExit", () => recordRunFailure(false));
}
