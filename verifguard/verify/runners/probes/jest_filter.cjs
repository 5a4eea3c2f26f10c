// For jest's --filter. Up to jest 29 it expects objects, and from 30 on plain paths; each ignores the other kind.
"use strict";
const { isFileSelected } = require("./selection.cjs");

module.exports = async (files) => ({ filtered: files.filter(isFileSelected).flatMap((test) => [test, { test }]) });
