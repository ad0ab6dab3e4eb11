import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Fetch } from "../../client/options.ts";

/** As much of `fetch` as the SDK needs. Loading Node's own takes longer than all else that a hook does. */
export const lightFetch: Fetch = async (url, { method, headers, body, signal }) => {
  const { request } = process.getBuiltinModule(url.startsWith("https:") ? "node:https" : "node:http");
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers, signal }, resolve)
      // An abort's error names only itself, and not the reason.
      .on("error", (error) => reject(signal.aborted ? signal.reason : error))
      .end(body);
  });
  const status = response.statusCode ?? 0;
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => response.headers[name]?.toString() ?? null },
    body: null,
    text: () => text(response),
  };
};
