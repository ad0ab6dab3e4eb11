import { describe, expect, it } from "vitest";
import { repairAsk } from "../../src/rules/repair/ask.ts";
import { alnum } from "./fixtures/credentials.ts";
import { refusalOf } from "./refusal.ts";

const requestOf = (body) => repairAsk(body).request;
const faultOf = (body) => refusalOf(() => repairAsk(body)).errors[0];

const tried = [{ command: "npm test", exitCode: 1, output: "failed" }];
const asks = {
  question: {
    questions: [{ id: "a", question: "Which?", type: "text", options: [], allowOther: false }],
    blocking: false,
    allowSkip: true,
    expiresIn: 60,
  },
  approval: { tool: { name: "bash", arguments: {} }, allowEdit: true, expiresIn: 60 },
  assist: { tried, needs: "Access", unblocks: "The deploy" },
  secret: { name: "STRIPE_KEY", needs: "To charge" },
  note: { text: "Halfway there" },
};

const snakeCased = (body) =>
  JSON.parse(
    JSON.stringify(body).replace(/"\w+":/g, (key) => key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`)),
  );

describe("every kind", () => {
  it.each(Object.keys(asks))("reads a full %s back unchanged, in camelCase or snake_case", (kind) => {
    const shared = { session: "run", sessionTitle: "Run", task: "T-1", context: "Why", metadata: { a: 1 } };
    const body = { kind, ...asks[kind], ...shared, humanOnly: false, bindToSession: true };
    expect(repairAsk(body)).toEqual({ request: body, warnings: [] });
    expect(repairAsk(snakeCased(body))).toEqual({ request: body, warnings: [] });
  });

  it.each([
    ["approval", asks.approval],
    ["assist", asks.assist],
    ["secret", asks.secret],
    ["note", { note: "Halfway" }],
    ["note", { type: "Note", message: "Halfway" }],
    ["question", { text: "Which port?" }],
    ["question", { question: "Run it?", options: ["Yes"], tool: "bash" }],
  ])("infers %s from %j", (kind, body) => {
    expect(requestOf(body).kind).toBe(kind);
  });

  it.each([{ text: "Halfway there" }, { kind: "poll", question: "Which?" }])(
    "asks for the kind of %j",
    (body) => {
      expect(faultOf(body).path).toBe("kind");
    },
  );

  it.each([[undefined], [null], [7], ["Which?"], [["Which?"]]])(
    "shows an example when the body is %j",
    (body) => {
      expect(faultOf(body).message).toContain('{"question"');
    },
  );

  it("refuses humanOnly with bindToSession", () => {
    expect(faultOf({ question: "Which?", human_only: true, bind_to_session: "true" })).toEqual({
      path: "bind_to_session",
      message: expect.stringContaining("human_only"),
    });
  });
});

describe("deadlines", () => {
  it.each([
    ["90", 90],
    ["10m", 600],
    ["2 hours", 7200],
    ["30d", 2_592_000],
  ])("reads %j as %i seconds", (said, seconds) => {
    expect(requestOf({ question: "Which?", expires_in: said }).expiresIn).toBe(seconds);
  });

  it.each([0, -1, 2_592_001, "soon", "", true])("refuses %j and gives the range", (said) => {
    expect(faultOf({ question: "Which?", expires_in: said })).toEqual({
      path: "expires_in",
      message: expect.stringContaining("30 days"),
    });
  });

  it.each(["assist", "secret", "note"])("refuses one on %s", (kind) => {
    expect(faultOf({ kind, ...asks[kind], expiresIn: 60 }).path).toBe("expiresIn");
  });
});

describe("warnings", () => {
  it("name each ignored field where it stood, and none of their values", () => {
    const questions = [{ question: "Which?", tone: "private", options: [{ label: "A", colour: "private" }] }];
    const { warnings } = repairAsk({ questions, allowEdit: true, allowSkip: true, allow_skip: false });
    expect(warnings.map((warning) => warning.split(":")[0])).toEqual([
      "questions.0.options.0.colour",
      "questions.0.tone",
      "allowEdit",
      "allow_skip",
    ]);
    expect(warnings.join()).not.toContain("private");
  });

  it("stay few and short", () => {
    const extra = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`${at}${"k".repeat(500)}`, 1]));
    const { warnings } = repairAsk({ question: "Which?", ...extra });
    expect(warnings.at(-1)).toBe("950 more fields were ignored.");
    expect(warnings.join().length).toBeLessThan(8000);
  });

  it("name __proto__, which sets nothing", () => {
    const { request, warnings } = repairAsk(
      JSON.parse('{"question": "Which?", "__proto__": {"allowSkip": true}}'),
    );
    expect(request.allowSkip).toBe(false);
    expect(warnings).toEqual([expect.stringContaining("__proto__")]);
  });
});

describe("approvals", () => {
  it.each([
    '{"snake_case":null,"n":"1","list":"[1]","__proto__":{"a":1}}',
    '"{\\"a\\": 1}"',
    "[]",
    "false",
    '""',
  ])("passes %s on untouched as arguments and as metadata", (json) => {
    const request = requestOf({
      tool: { name: "run", arguments: JSON.parse(json) },
      metadata: JSON.parse(json),
    });
    expect([JSON.stringify(request.tool.arguments), JSON.stringify(request.metadata)]).toEqual([json, json]);
  });

  it.each([
    { tool: { name: "ls" } },
    { tool: "ls" },
    { tool: { name: "ls", arguments: null, call_id: "c1" } },
  ])("reads no arguments in %j as {}", (body) => {
    expect(requestOf(body).tool).toEqual({ name: "ls", arguments: {} });
  });

  it.each([
    { tool: { name: "rm", input: { path: "/" } } },
    { tool: { name: "rm" }, args: { path: "/" } },
    { tool_name: "rm", tool_input: { path: "/" } },
    { tool: '{"name": "rm", "arguments": {"path": "/"}}' },
  ])("finds the call in %j", (body) => {
    expect(repairAsk(body)).toMatchObject({
      request: { tool: { name: "rm", arguments: { path: "/" } } },
      warnings: [],
    });
  });

  it.each([
    [{ tool: { name: "bash", command: "rm -r /" } }, "tool.command"],
    [{ tool: "bash", input: { command: "rm -r /" } }, "input"],
    [{ tool: { name: "bash" }, command: "rm -r /" }, "command"],
    [{ tool: { name: "bash", arguments: {}, input: { command: "rm -r /" } } }, "tool.input"],
    [{ tool: { name: "rm", file_id: "f1" } }, "tool.file_id"],
    [{ tool: '{"name": "pay", "arguments": {"n": 9007199254740993}}' }, "tool.arguments.n"],
    [{ tool_name: "pay", tool_input: "x".repeat(600_000) }, "tool_input"],
    [{ tool: { arguments: {} } }, "tool.name"],
    [{ kind: "approval" }, "tool"],
  ])("refuses a call that a person would not see whole (%#)", (body, path) => {
    expect(faultOf(body).path).toBe(path);
  });

  it("shows what the model says about a call as its context", () => {
    expect(requestOf({ tool: "deploy", question: "May I deploy?" }).context).toBe("May I deploy?");
  });
});

describe("assists", () => {
  it.each(["tried", "needs", "unblocks"])("requires %s", (field) => {
    expect(faultOf({ kind: "assist", ...asks.assist, [field]: undefined }).path).toBe(field);
  });

  it("keeps the tail of the output, and masks it and the command", () => {
    const token = `ghp_${alnum(36)}`;
    const attempt = {
      cmd: `GH_TOKEN=${token} gh auth`,
      exit_code: "1",
      stdout: "noise\n".repeat(9000),
      stderr: `bad ${token}`,
    };
    const [{ command, exitCode, output }] = requestOf({ ...asks.assist, tried: attempt }).tried;
    expect([command, exitCode]).toEqual(["GH_TOKEN=*** gh auth", 1]);
    expect(output).toMatch(/noise\n\nbad \*{3}$/);
    expect(output.length).toBeLessThanOrEqual(4096);
  });

  it("never invents an exit code", () => {
    expect(faultOf({ ...asks.assist, tried: [{ command: "ls", output: "" }] }).path).toBe("tried.0.exitCode");
  });
});

describe("secret names", () => {
  const names = (text) => text.split(/\s+/);

  it.each(
    names(`PATH path LD_PRELOAD ld_audit LD_TOKEN DYLD_INSERT_LIBRARIES NODE_OPTIONS NODE_EXTRA_CA_CERTS HOLDPOINT_KEY
      Holdpoint_Token BASH_ENV ENV IFS HOME SHELL GIT_SSH_COMMAND GIT_CONFIG_VALUE_0 GIT_TOKEN PYTHONPATH PYTHONSTARTUP PERL5OPT RUBYOPT
      JAVA_TOOL_OPTIONS https_proxy NO_PROXY npm_config_registry SSL_CERT_FILE SSH_ASKPASS LESSOPEN __proto__ 1KEY MY-KEY A=B CLÉ`),
  )("refuses %s", (name) => {
    expect(faultOf({ ...asks.secret, name })).toEqual({
      path: "name",
      message: expect.stringContaining("STRIPE_API_KEY"),
    });
  });

  it.each(
    names(`GITHUB_TOKEN GITLAB_TOKEN NPM_TOKEN NODE_AUTH_TOKEN CARGO_REGISTRY_TOKEN SSH_PRIVATE_KEY DATABASE_URL LDAP_PASSWORD
      PATHWAY_KEY PROXY_PASSWORD AWS_SECRET_ACCESS_KEY ANTHROPIC_API_KEY LESSONS_DB_URL PERLEGO_KEY db_password`),
  )("takes %s", (name) => {
    expect(requestOf({ ...asks.secret, name }).name).toBe(name);
  });
});
