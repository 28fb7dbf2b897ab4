// The three providers' wire formats. `read` gives a request's messages as { from: "model" | "user", text }, and
// `events` gives the server-sent events of an answer whose blocks are { text } or { name, namespace, input, id }.
// In a usage, the cached tokens are part of the input.

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

const chat = {
  path: /\/chat\/completions$/,
  read: (body) => ({
    model: body.model,
    effort: body.reasoning_effort,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    messages: body.messages.map(({ role, content }) => ({
      from: role === "assistant" ? "model" : "user",
      text: textOf(content),
    })),
  }),
  events(blocks, { input, cached, output, total }) {
    const calls = blocks.filter(({ name }) => name);
    const delta = {
      role: "assistant",
      content: textOf(blocks).trim() || undefined,
      tool_calls: calls.map(({ id, name, input }, index) => ({
        index,
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      })),
    };
    const usage = {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: total,
      prompt_tokens_details: { cached_tokens: cached },
    };
    return [
      { choices: [{ index: 0, delta }] },
      { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }], usage },
    ];
  },
};

const generate = {
  path: /:streamGenerateContent/,
  read: (body, url) => ({
    model: /models\/([^:]+)/.exec(url)[1],
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    messages: body.contents.map(({ role, parts }) => ({
      from: role,
      text: parts.map((part) => part.text ?? Object.values(part.functionResponse?.response ?? {})).join("\n"),
    })),
  }),
  events(blocks, { input, cached, output, total }) {
    const parts = blocks.map(({ text, id, name, input }) =>
      name ? { functionCall: { id, name, args: input } } : { text },
    );
    const usageMetadata = {
      promptTokenCount: input,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output,
      totalTokenCount: total,
    };
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
  },
};

const namesOf = (tools = []) => tools.flatMap((tool) => (tool.tools ? namesOf(tool.tools) : (tool.name ?? tool.type)));

const responses = {
  path: /\/responses$/,
  read: (body) => ({
    model: body.model,
    effort: body.reasoning?.effort,
    tools: namesOf([body, ...body.input].flatMap(({ tools }) => tools ?? [])),
    messages: body.input.map(({ role, type, content, output }) => ({
      from: role === "assistant" || type?.endsWith("_call") ? "model" : "user",
      text: textOf(content ?? output),
    })),
  }),
  events(blocks, { input, cached, output, total }) {
    const itemOf = ({ text, id, name, namespace, input }) => {
      if (!name) return { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
      return typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, name, input }
        : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) };
    };
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: total,
    };
    const id = `response-${blocks[0].id}`;
    return [
      { type: "response.created", response: { id } },
      ...blocks.flatMap((block) => [
        { type: "response.output_item.added", item: itemOf({ ...block, text: "" }) },
        ...(block.name ? [] : [{ type: "response.output_text.delta", delta: block.text }]),
        { type: "response.output_item.done", item: itemOf(block) },
      ]),
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

export const WIRES = { opencode: chat, gemini: generate, codex: responses };
