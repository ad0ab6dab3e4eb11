import { runInPlace } from "../../bin/launcher.js";
import { progress } from "./terminal.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
/** What Node 22 has in place of `setGlobalProxyFromEnv`. */
const FLAG = "--use-env-proxy";

const variable = (name: string): string =>
  (process.env[name.toLowerCase()] || process.env[name] || "").trim();

/** Null for none, or for one that Node cannot use. As for curl, no scheme means HTTP. */
function proxyIn(name: string): URL | null {
  const value = variable(name);
  if (value === "") return null;
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // The value is not shown, since it may hold a password.
  progress(`holdpoint: ${name} is not used, since it is not an http:// or https:// address.`);
  return null;
}

/** Has Node send this process's requests through the proxy that the environment names, if it names one. */
export async function useProxy(): Promise<void> {
  const proxies = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  if (proxies.every((proxy) => proxy === null) || variable("NO_PROXY") === "*") return;
  // A proxy on another machine cannot reach a server on this one.
  const isRemote = proxies.some((proxy) => proxy && !LOOPBACK.includes(proxy.hostname));
  const settings = {
    http_proxy: proxies[0]?.href ?? "",
    https_proxy: proxies[1]?.href ?? "",
    no_proxy: [variable("NO_PROXY"), ...(isRemote ? LOOPBACK : [])].filter(Boolean).join(","),
  };
  const http: object = process.getBuiltinModule("node:http");
  if ("setGlobalProxyFromEnv" in http && typeof http.setGlobalProxyFromEnv === "function") {
    http.setGlobalProxyFromEnv(settings);
  } else if (!process.allowedNodeEnvironmentFlags.has(FLAG)) {
    progress(
      `holdpoint: Node ${process.versions.node} cannot use a proxy. Install Node 22.21 or 24.5, or later.`,
    );
  } else if (!process.execArgv.includes(FLAG)) {
    const args = [FLAG, "--disable-warning=UNDICI-EHPA", ...process.execArgv, ...process.argv.slice(1)];
    runInPlace(process.execPath, args, { env: { ...process.env, ...settings } });
    // This process exits with that one.
    await new Promise(() => {});
  }
}
