import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { listen } from "./listener.ts";
import { checkMessage, checkModal, textOf } from "./slack-limits.ts";

const TRIGGER_LIFETIME = 3000;
const BURST = 5;

/** Resolves to the first truthy result. */
export async function until(check) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Never true: ${check}`);
}

/** What a person sees of a message or a modal. */
function drawn({ text, blocks = [] }) {
  const buttons = blocks.flatMap((block) => (block.type === "actions" ? block.elements : []));
  return {
    fallback: text,
    blocks,
    text: blocks.length > 0 ? textOf(blocks) : text,
    buttons,
    labels: buttons.map(({ text }) => text.text),
  };
}

/** Slack on loopback: its Web API with the documented limits, signed requests, and Socket Mode. */
export async function startSlack() {
  const readyAt = new Map();
  const triggers = new Map();
  const acknowledgements = new Map();
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(sockets, "listening");
  sockets.on("connection", (socket) => {
    fake.connections++;
    socket.on("message", (data) => {
      const { envelope_id, payload = null } = JSON.parse(data);
      acknowledgements.set(envelope_id, { status: 200, body: payload });
    });
    socket.send(JSON.stringify({ type: "hello" }));
  });

  function conversation(name) {
    if (name.startsWith("U")) return `D${name}`;
    const id = fake.channels.get(name.replace("#", "")) ?? name;
    if (id.startsWith("D") || [...fake.channels.values()].includes(id)) return id;
    throw new Error("channel_not_found");
  }

  /** A short burst, and then one message a second. */
  function throttle(channel) {
    const at = Math.max(readyAt.get(channel) ?? 0, Date.now() - BURST * 1000);
    if (at > Date.now()) throw Object.assign(new Error("ratelimited"), { status: 429 });
    readyAt.set(channel, at + 1000);
  }

  const methods = {
    "auth.test": () => ({ team: "Acme", team_id: fake.teamId, user_id: "UBOT" }),
    "apps.connections.open": () => ({
      url: `ws://127.0.0.1:${sockets.address().port}/?ticket=${randomUUID()}`,
    }),
    "chat.postMessage"(given) {
      const channel = conversation(given.channel);
      checkMessage(given);
      throttle(channel);
      const ts = `1700000000.${String(fake.messages.length).padStart(6, "0")}`;
      fake.messages.push({ ...given, ...drawn(given), channel, ts });
      return { channel, ts };
    },
    "chat.update"(given) {
      const message = fake.messages.find(({ channel, ts }) => channel === given.channel && ts === given.ts);
      if (!message) throw new Error("message_not_found");
      checkMessage(given);
      Object.assign(message, drawn(given));
    },
    "chat.postEphemeral"(given) {
      checkMessage(given);
      fake.ephemerals.push({ ...given, channel: conversation(given.channel) });
    },
    "views.open"({ trigger_id, view }) {
      if (!(Date.now() - triggers.get(trigger_id) <= TRIGGER_LIFETIME)) throw new Error("expired_trigger_id");
      triggers.delete(trigger_id);
      checkModal(view);
      fake.modals.set(trigger_id, { ...view, ...drawn(view) });
    },
  };

  const api = await listen((request, body, response) => {
    const method = request.url.split("/").at(-1);
    const given = Object.fromEntries(new URLSearchParams(String(body)));
    for (const name of ["blocks", "view"]) if (given[name]) given[name] = JSON.parse(given[name]);
    const call = { method, channel: given.channel, at: Date.now() };
    fake.calls.push(call);
    const reply = (status, json, retryAfter) =>
      response
        .writeHead(status, {
          "content-type": "application/json",
          ...(status === 429 && { "retry-after": retryAfter }),
        })
        .end(JSON.stringify(json));
    try {
      const token = method === "apps.connections.open" ? fake.appToken : fake.botToken;
      if (request.headers.authorization !== `Bearer ${token}`) throw new Error("invalid_auth");
      if (!methods[method]) throw new Error("unknown_method");
      fake.trouble(method, given);
      reply(200, { ok: true, ...methods[method](given) });
    } catch ({ message, status = 200, retryAfter = 1 }) {
      call.error = message;
      reply(status, { ok: false, error: message.split(":")[0] }, retryAfter);
    }
  });

  async function byHttp(type, payload, { secret = fake.signingSecret, age = 0 }) {
    const isCommand = type === "slash_commands";
    const body = String(new URLSearchParams(isCommand ? payload : { payload: JSON.stringify(payload) }));
    const timestamp = Math.floor(Date.now() / 1000) - age;
    const response = await fetch(`${fake.serverUrl}/slack/${isCommand ? "commands" : "interactions"}`, {
      method: "POST",
      headers: {
        "content-type": "application/x-www-form-urlencoded",
        "x-slack-request-timestamp": String(timestamp),
        "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex")}`,
      },
      body,
    });
    return { status: response.status, body: JSON.parse((await response.text()) || "null") };
  }

  async function bySocket(type, payload) {
    const socket = await until(() =>
      [...sockets.clients].findLast(({ readyState, OPEN }) => readyState === OPEN),
    );
    const envelope_id = randomUUID();
    socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload: true }));
    return until(() => acknowledgements.get(envelope_id));
  }

  const fake = {
    /** For `HOLDPOINT_SLACK_API`. */
    url: `${api.url}/api`,
    teamId: "T1",
    botToken: `xoxb-${randomUUID()}`,
    appToken: `xapp-${randomUUID()}`,
    signingSecret: randomUUID(),
    /** Where events are posted. Without one, they go down the newest socket. */
    serverUrl: null,
    /** The channels that the app is in: their ids by name. */
    channels: new Map(),
    messages: [],
    ephemerals: [],
    /** By the trigger that opened each. */
    modals: new Map(),
    calls: [],
    connections: 0,
    /** Sees each call first. It may throw an error code, with a `status` and a `retryAfter`. */
    trouble: (_method, _given) => {},

    /** Sends an event, and resolves to its acknowledgement: `{status, body}`. */
    send(payload, signing = {}) {
      const type = payload.command ? "slash_commands" : "interactive";
      triggers.set(payload.trigger_id, Date.now());
      return fake.serverUrl ? byHttp(type, payload, signing) : bySocket(type, payload);
    },

    openSockets: () => sockets.clients.size,
    dropSockets() {
      for (const socket of sockets.clients) socket.terminate();
    },
    askToReconnect() {
      for (const socket of sockets.clients)
        socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    },
    /** The Web API refuses connections until `up`. */
    down: api.down,
    up: api.up,
    async close() {
      fake.dropSockets();
      sockets.close();
      await api.down();
    },
  };
  return fake;
}
