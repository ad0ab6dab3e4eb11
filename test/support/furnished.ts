import { listen } from "./listener.ts";

/** A server on loopback that notes each request's path, and replies 500 under /down and 201 elsewhere. */
export async function localReceiver() {
  const paths = [];
  const { url } = await listen((request, _body, response) => {
    paths.push(request.url);
    response.writeHead(request.url.startsWith("/down") ? 500 : 201).end();
  });
  return { url, paths };
}

/** Fills a server with something for each management page to show, and returns those pages by name. */
export async function furnish(server, [agentName, memberName, otherName]) {
  const ben = await server.addMember(memberName);
  await server.addMember(otherName, { role: "admin" });
  const idle = await server.addAgent(otherName, { review: "questions", questionsEnabled: false });
  const toolPolicy = [
    { tool: "Bash", arguments: { command: "npm test" }, verdict: "allow" },
    { tool: `mcp__${agentName}__delete_*`, verdict: "deny" },
    { tool: "Read", verdict: "allow" },
    {
      name: otherName,
      tool: "Bash",
      when: [{ path: "command", op: "command", value: ["git push *", `${agentName} *`] }],
      verdict: "ask",
    },
  ];
  const agent = await server.addAgent(agentName, {
    responders: [ben.id],
    defaultExpiresIn: 7200,
    toolPolicy,
  });
  const { url } = await localReceiver();
  await server.request("POST", "/v1/webhooks", {
    url: `${url}/resume`,
    events: ["task.resume"],
    agentId: agent.id,
  });
  const { webhook } = (await server.request("POST", "/v1/webhooks", { url: `${url}/down/${agentName}` }))
    .body;
  await server.request("POST", `/v1/agents/${agent.id}/keys`, { label: otherName });
  await server.request("POST", "/v1/me/credentials", { label: otherName });
  await agent.request("POST", "/v1/sessions", {
    name: "run-41",
    title: "Upgrade the billing client",
    task: "PROJ-118",
  });
  await agent.request("POST", "/v1/sessions", {
    name: "run-42",
    title: `Release 4.2 for ${memberName}`,
    task: "PROJ-123",
  });
  const question = {
    session: "run-42",
    question: "Which database should the new service use?",
    options: ["Postgres", "SQLite"],
  };
  const ask = (await agent.request("POST", "/v1/asks", question)).body;
  await server.request("POST", `/v1/webhooks/${webhook.id}/test`);
  for (const [index, command] of ["cargo build", "cargo build -q", "git push", "git push"].entries()) {
    const tool = { name: "Bash", arguments: { command } };
    const { id } = (await agent.request("POST", "/v1/asks", { kind: "approval", tool, session: `s${index}` }))
      .body;
    await server.request("POST", `/v1/asks/${id}/answer`, { action: "approve" });
  }
  await agent.request("POST", "/v1/tools/classify", { name: "Read", arguments: {}, record: true });
  const tabs = (base, names) => names.map((name) => [name, `${base}/${name}`]);
  const pages = Object.fromEntries([
    ["agents", "/agents"],
    ["agent", `/agents/${agent.id}`],
    ["idle", `/agents/${idle.id}`],
    ...tabs(`/agents/${agent.id}`, ["connect", "policy", "settings"]),
    ...tabs(`/agents/${agent.id}`, ["policy/rules/new", "policy/json"]),
    ["workspace policy", "/settings/policy"],
    ["calls", "/agents/calls"],
    ["account", "/settings"],
    ...tabs("/settings", ["notifications", "webhooks", "members", "groups", "workspace", "audit", "health"]),
    ["webhook", `/settings/webhooks/${webhook.id}`],
    ["member", `/settings/members/${ben.id}`],
  ]);
  return { pages, agent, ask };
}
