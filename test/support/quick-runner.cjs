// Runs a sample's test files in one process, where `node --test` starts one for itself and one for each file.
const { existsSync, readdirSync, writeFileSync } = require("node:fs");
const { join, resolve } = require("node:path");

const declared = [];
require("node:test").test = (name, body) => declared.push({ name, body });

const inXml = (text) => text.replace(/[<&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const cases = [];

async function attempt(file, name, body) {
  let failure = "";
  try {
    await body();
    if (!name) return;
  } catch (error) {
    console.log(`${file} ${name}: ${error.message}`);
    failure = `<failure>${inXml(error.message)}</failure>`;
    process.exitCode = 1;
  }
  cases.push(`<testcase file="${inXml(file)}" name="${inXml(name)}">${failure}</testcase>`);
}

async function main() {
  const names = existsSync("test") ? readdirSync("test").filter((name) => name.endsWith(".test.js")) : [];
  for (const file of names.map((name) => `test/${name}`)) {
    await attempt(file, "", () => import(resolve(file)));
    for (const { name, body } of declared.splice(0)) await attempt(file, name, body);
  }
  const { SLIPWAY_REPORTS } = process.env;
  if (SLIPWAY_REPORTS) writeFileSync(join(SLIPWAY_REPORTS, "all.xml"), `<testsuite>${cases.join("")}</testsuite>`);
}

main();
