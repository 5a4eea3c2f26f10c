// Reads the file selection that adapters/javascript.py writes for a partial run.
"use strict";

const selection = JSON.parse(require("fs").readFileSync(process.env.VERIFGUARD_SELECTION, "utf8"));
const onlyFiles = new Set(selection.only);
const skippedFiles = new Set(selection.skipped);

exports.isFileSelected = (file) => (onlyFiles.size > 0 ? onlyFiles.has(file) : !skippedFiles.has(file));
