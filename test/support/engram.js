import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const cut = (text, bytes) => Buffer.from(text).subarray(0, bytes).toString();
const normal = (text) => text.toLowerCase().split(/\s+/).join(" ");

/** A server with Engram's documented behaviour, on a free port. `refuses(record)` makes a save fail. */
export async function engram({ onTestFinished }, { service = "engram", limit = 2000 } = {}) {
  const sessions = new Set();
  const made = { records: [], refuses: () => false };

  made.save = ({ content: sent, topic_key: key, ...rest }) => {
    const redacted = sent.replace(/<private>.*?<\/private>/gis, "[REDACTED]").trim();
    const content = Buffer.byteLength(redacted) > limit ? `${cut(redacted, limit)}... [truncated]` : redacted;
    const record = { ...rest, content, topic_key: cut(key.toLowerCase(), 120) };
    const near = made.records.filter(({ project, scope }) => project === record.project && scope === record.scope);
    const duplicate = near.find((one) => normal(one.content) === normal(content));
    if (duplicate) return duplicate.id;
    const earlier = near.find((one) => one.topic_key === record.topic_key);
    return earlier ? Object.assign(earlier, record).id : made.records.push({ ...record, id: made.records.length + 1 });
  };

  const search = (query) => {
    const hits = made.records.filter(({ project, title, content }) => {
      const words = wordsOf(`${title} ${content}`);
      return project === query.get("project") && wordsOf(query.get("q")).every((word) => words.includes(word));
    });
    return hits.length ? hits.slice(0, Math.min(20, query.get("limit") ?? 10)) : null;
  };

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/health") return [200, { status: "ok", service }];
    if (pathname === "/search") return [200, search(searchParams)];
    if (request.method === "GET") {
      const record = made.records[pathname.split("/")[2] - 1];
      return record ? [200, record] : [404, { error: "not found" }];
    }
    const body = await json(request);
    if (pathname === "/sessions") return [201, { id: sessions.add(body.id) && body.id }];
    if (!sessions.has(body.session_id) || made.refuses(body)) return [500, { error: "not saved" }];
    return [201, { id: made.save(body), status: "saved" }];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return Object.assign(made, { port: server.address().port });
}
