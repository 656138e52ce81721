// What agentmemory uses of the iii engine, in memory: functions, state and HTTP triggers.
// It prints its port once the routes are in place, and ends when its input closes.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

console.log = console.error;
process.stdin.on("end", () => process.exit()).resume();

const scopes = new Map();
const routes = new Map();

function scope(name) {
  if (!scopes.has(name)) scopes.set(name, new Map());
  return scopes.get(name);
}

// The engine is another process, so nothing that crosses to it is shared.
const copy = (value) => JSON.parse(JSON.stringify(value ?? null));

const functions = new Map(
  Object.entries({
    "state::get": (p) => scope(p.scope).get(p.key),
    "state::set": (p) => scope(p.scope).set(p.key, p.value).get(p.key),
    "state::delete": (p) => scope(p.scope).delete(p.key),
    "state::list": (p) => [...scope(p.scope).values()],
    "state::update": (p) => {
      const value = scope(p.scope).get(p.key) ?? {};
      for (const op of p.ops) value[op.path] = op.value;
      return scope(p.scope).set(p.key, value).get(p.key);
    },
    "stream::set": () => null,
    "stream::send": () => null,
  }),
);

async function call(id, payload) {
  if (!functions.has(id)) throw new Error(`no function ${id}`);
  return copy(await functions.get(id)(copy(payload)));
}

async function answer(incoming) {
  const url = new URL(incoming.url, "http://127.0.0.1");
  const route = routes.get(`${incoming.method} ${url.pathname}`);
  if (!route) return { status_code: 404, body: {} };
  const request = {
    headers: incoming.headers,
    query_params: Object.fromEntries(url.searchParams),
    body: JSON.parse((await text(incoming)) || "null"),
  };
  for (const id of route.config.middleware_function_ids ?? []) {
    const verdict = await call(id, { request });
    if (verdict.action === "respond") return verdict.response;
  }
  return call(route.function_id, request);
}

const server = createServer(async (incoming, outgoing) => {
  const failed = (error) => ({ status_code: 500, body: { error: String(error) } });
  const reply = await answer(incoming).catch(failed);
  outgoing.writeHead(reply.status_code, { "Content-Type": "application/json" });
  outgoing.end(JSON.stringify(reply.body));
});

export const TriggerAction = { Void: () => ({ type: "void" }) };

export function registerWorker() {
  // The worker registers all of its routes before it next yields.
  server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
  return {
    registerFunction: (id, handler) => functions.set(id, handler),
    registerTrigger(trigger) {
      const { http_method, api_path } = trigger.config;
      if (trigger.type === "http") routes.set(`${http_method} ${api_path}`, trigger);
    },
    async trigger({ function_id, payload, action }) {
      const result = call(function_id, payload);
      if (!action) return result;
      result.catch(console.error);
    },
    shutdown: async () => server.close(),
  };
}
