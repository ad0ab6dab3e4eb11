import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";

const DATABASE_ID = "11111111-2222-3333-4444-555555555555";

/** As much of Cloudflare's API as the real Wrangler needs to deploy one Worker, on loopback. */
export async function startCloudflareApi() {
  const account = { database: null, worker: null, secrets: {}, secretListFails: false };
  const database = () => ({ uuid: DATABASE_ID, name: "holdpoint" });
  const failure = (status, code) => ({ failure: { status, code } });
  const ifDeployed = (result) => (account.worker ? result : failure(404, 10007));

  function query({ sql }) {
    if (/^\s*select/i.test(sql))
      return [{ success: true, results: account.database.prepare(sql).all(), meta: {} }];
    account.database.exec(sql);
    return [{ success: true, results: [], meta: {} }];
  }

  async function upload(form) {
    const metadata = JSON.parse(form.get("metadata"));
    if (!metadata.keep_bindings?.includes("secret_text")) account.secrets = {};
    for (const { type, name, text } of metadata.bindings)
      if (type === "secret_text") account.secrets[name] = text;
    account.worker = { metadata, code: await form.get(metadata.main_module).text() };
    return { id: "holdpoint", deployment_id: DATABASE_ID.replaceAll("-", ""), startup_time_ms: 1 };
  }

  const routes = {
    "GET /d1/database": () => (account.database ? [database()] : []),
    "POST /d1/database": () => {
      account.database = new DatabaseSync(":memory:");
      return database();
    },
    "GET /d1/database/[^/]+": () => (account.database ? database() : failure(404, 7404)),
    "POST /d1/database/[^/]+/query": async (body) => query(await body.json()),
    "GET /workers/scripts/holdpoint/secrets": () =>
      account.secretListFails
        ? failure(403, 10001)
        : ifDeployed(Object.keys(account.secrets).map((name) => ({ name, type: "secret_text" }))),
    "GET /workers/services/holdpoint": () =>
      ifDeployed({ default_environment: { script: { tag: "t", last_deployed_from: "wrangler" } } }),
    "GET /workers/scripts": () => (account.worker ? [{ id: "holdpoint", migration_tag: "v1" }] : []),
    "GET /workers/scripts/holdpoint/settings": () => ifDeployed({ bindings: [] }),
    "GET /workers/scripts/holdpoint/deployments": () => ifDeployed({ deployments: [] }),
    "PUT /workers/scripts/holdpoint": async (body) => upload(await body.formData()),
    "GET /workers/workers/holdpoint": () =>
      ifDeployed({ subdomain: { enabled: true, previews_enabled: true } }),
    "POST /workers/scripts/holdpoint/domains/changeset": () => ({ added: [], updated: [], conflicting: [] }),
    "PUT /workers/scripts/holdpoint/domains/records": () => ({}),
    "GET /workers/subdomain": () => ({ subdomain: "example" }),
    "(GET|POST) /workers/scripts/holdpoint/subdomain": () => ({ enabled: true, previews_enabled: true }),
  };

  const server = createServer(async (request, response) => {
    const call = `${request.method} ${request.url.replace(/^\/accounts\/\w+|\?.*/g, "")}`;
    const body = new Response(await buffer(request), { headers: request.headers });
    const route = Object.keys(routes).find((pattern) => new RegExp(`^${pattern}$`).test(call));
    const result = route ? await routes[route](body) : failure(404, 7003);
    const errors = result.failure ? [{ code: result.failure.code, message: call }] : [];
    response.writeHead(result.failure?.status ?? 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ success: !result.failure, result, errors, messages: [] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLOUDFLARE_API_TOKEN: "not-a-token",
    CLOUDFLARE_ACCOUNT_ID: "account",
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_SEND_ERROR_REPORTS: "false",
  };
  return { account, env, close: () => server.close() };
}
