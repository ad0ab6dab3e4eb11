import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A TCP proxy in front of a fake service on loopback. While it hangs it takes all that is sent and passes
 * nothing on, and a connection that has lost anything stays silent for good.
 */
export async function hangingProxy(serviceUrl) {
  const url = new URL(serviceUrl);
  const servicePort = Number(url.port);
  const silent = new Set();
  let hangs = false;

  const server = createServer((client) => {
    const service = connect(servicePort, "127.0.0.1");
    const passingTo = (socket) => (data) => {
      if (hangs) silent.add(client);
      if (!silent.has(client)) socket.write(data);
    };
    client.on("data", passingTo(service)).on("close", () => {
      silent.delete(client);
      service.destroy();
    });
    service.on("data", passingTo(client)).on("close", () => silent.has(client) || client.end());
    for (const socket of [client, service]) socket.on("error", () => {}).unref();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  url.port = server.address().port;
  return {
    url: url.href.replace(/\/$/, ""),
    hang() {
      hangs = true;
    },
    recover() {
      hangs = false;
    },
    /** How many silent connections the other side still holds open. */
    hanging: () => silent.size,
  };
}
