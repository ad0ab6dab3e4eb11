// The bundle's entry: the app, and what Cloudflare should load at start-up.
import { env } from "cloudflare:workers";
import { type Env, isSelfHosted } from "./env.ts";

export * from "./index.ts";
export { default } from "./index.ts";

// Cloudflare's free plan gives start-up a second of CPU and a request 10 ms, which is less than loading
// any of these takes. Self-hosted there is no such limit, so they load on first use.
if (!isSelfHosted(env as Env)) {
  await Promise.all([
    import("./mcp/server.ts"),
    import("nodemailer"),
    import("@simplewebauthn/server"),
    import("@simplewebauthn/server/helpers"),
  ]);
}
