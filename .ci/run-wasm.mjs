// Runs a test binary for wasm32-unknown-unknown. That target has no output: a failed test traps, and
// the stack trace names it.
import { readFile } from "node:fs/promises";

Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(process.exitCode === 0 ? "test result: ok" : "test result: FAILED");
