import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** An HTTP server on loopback. `handle(request, body, response)` answers, or leaves the request hanging. */
export async function listen(handle) {
  const server = createServer(async (request, response) => handle(request, await buffer(request), response));
  const open = (port) => once(server.listen(port, "127.0.0.1").unref(), "listening");
  await open(0);
  const { port } = server.address();
  return {
    url: `http://127.0.0.1:${port}`,
    /** Refuses connections until `up`. */
    async down() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
    up: () => open(port),
  };
}
