// Prints Stryker's mutants of a file as JSON. mutants.py runs this where Stryker is installed.
import { readFileSync } from "node:fs";
import { Instrumenter } from "@stryker-mutator/instrumenter";

const name = process.argv.at(-1);
const silent = { debug() {}, info() {}, warn() {}, isDebugEnabled: () => false };
const file = { name, content: readFileSync(name, "utf8"), mutate: true };
const options = { plugins: null, excludedMutations: [], ignorers: [] };
const { mutants } = await new Instrumenter(silent).instrument([file], options);
console.log(JSON.stringify(mutants));
