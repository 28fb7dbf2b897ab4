import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Report } from "./resources.ts";

const bundled = (name: string): string => readFileSync(new URL(`page/${name}`, import.meta.url), "utf8");

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#1f5fbf"/><path d="M5 18h14M6 8l12 7" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>',
);

/**
 * The page, as one file. Only its own script and style can run. With a report in it, it may make no request at all;
 * without one, it may ask the board that served it.
 */
export function pageHtml(report?: Report): string {
  const [script, style] = [bundled("main.js"), bundled("main.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(report ? [] : ["connect-src 'self'", "frame-src 'self'"]),
  ];
  const data = report ? JSON.stringify(report).replaceAll("<", "\\u003c") : "null";
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>slipway</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. <code>slipway report</code> prints the same receipt as text.</noscript>
<div id="page"></div>
<script type="application/json" id="report">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
