import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { X2jOptions } from "fast-xml-parser";
import type { TestResult } from "../../domain/tests.ts";
import { findFiles } from "./files.ts";
import { torn } from "./results.ts";
import type { Run } from "./runner.ts";

interface Element {
  $name?: string;
  $classname?: string;
  $file?: string;
  $status?: string;
  $message?: string;
  "#text"?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

export interface TestCase extends TestResult {
  classname: string;
  suites: string[];
}

const OPTIONS: X2jOptions = {
  ignoreAttributes: false,
  attributeNamePrefix: "$",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
};

function explain({ $message: message = "", "#text": text = "" }: Element): string {
  return text.startsWith(message) || message === "collection failure" ? text : `${message}\n${text}`;
}

function casesIn(suite: Element, suites: string[], file: string): TestCase[] {
  const own = (suite.testcase ?? []).map((element): TestCase => {
    const problem = element.failure?.[0] ?? element.error?.[0];
    // CTest marks a disabled test by this attribute alone.
    const skipped = element.skipped || /^(disabled|notrun)$/.test(element.$status ?? "");
    return {
      file: element.$file ?? file,
      name: element.$name ?? "",
      status: problem ? "fail" : skipped ? "skip" : "pass",
      message: problem && explain(problem),
      classname: element.$classname ?? "",
      suites,
    };
  });
  const nested = (suite.testsuite ?? []).flatMap((inner) =>
    casesIn(inner, inner.$name ? [...suites, inner.$name] : suites, inner.$file ?? file),
  );
  return [...own, ...nested];
}

/** The test cases of a JUnit XML file: "torn" if it is not well formed, "other" if it is some other XML. */
export function readCases(path: string): TestCase[] | "torn" | "other" {
  // Loaded here, since most runs never see XML.
  const { XMLParser, XMLValidator }: typeof import("fast-xml-parser") = createRequire(import.meta.url)(
    "fast-xml-parser",
  );
  const xml = readFileSync(path, "utf8");
  if (XMLValidator.validate(xml) !== true) return "torn";
  try {
    const document: Element = new XMLParser(OPTIONS).parse(xml);
    if (!document.testsuites && !document.testsuite) return "other";
    return (document.testsuites ?? [document]).flatMap((suites) => casesIn(suites, [], ""));
  } catch {
    return "torn";
  }
}

function toResult({ classname, suites, name, ...test }: TestCase): TestResult {
  // Producers name the suite in the class, in the enclosing elements, or in both.
  const inClass = classname && !(classname === "test" && suites.length > 0);
  const parents = (inClass ? [classname] : suites).filter((parent) => parent !== name && parent !== test.file);
  return { ...test, name: [...parents, name].join(" > ") };
}

/** Reads the JUnit files that the command itself wrote into $SLIPWAY_REPORTS. */
export function readJunit({ reports }: Run): TestResult[] | undefined {
  const files = findFiles(reports, /\.xml$/, true).map(readCases);
  const junit = files.filter((cases) => cases !== "other");
  return junit.length > 0 ? junit.flatMap((cases) => (cases === "torn" ? torn("") : cases.map(toResult))) : undefined;
}
