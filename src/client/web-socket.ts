interface Sent {
  request: { path: string };
  socket: { unref(): void };
}

interface Channels {
  subscribe(name: string, listener: (sent: Sent) => void): void;
  unsubscribe(name: string, listener: (sent: Sent) => void): void;
}

const CHANNEL = "undici:client:sendHeaders";

/**
 * Opens a WebSocket with headers, or throws in a runtime that cannot.
 *
 * Node's has no `unref`, so it would hold the process open, even after `close()` if the other end has hung.
 * Its TCP socket has one, and Node publishes that on a diagnostics channel.
 */
export function openWebSocket(url: URL, headers: Record<string, string>) {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): unknown } };
  const channels = process?.getBuiltinModule?.("node:diagnostics_channel") as Channels | undefined;
  // Two clients may be opening the same address at once.
  const connections: Sent["socket"][] = [];
  const listener = ({ request, socket }: Sent) => {
    if (request.path === url.pathname + url.search) connections.push(socket);
  };
  const stopListening = () => channels?.unsubscribe(CHANNEL, listener);
  // On a connection that is already open, the constructor itself sends the headers.
  channels?.subscribe(CHANNEL, listener);
  try {
    const socket: WebSocket = Reflect.construct(WebSocket, [url.href, { headers }]);
    for (const event of ["open", "error", "close"] as const) socket.addEventListener(event, stopListening);
    socket.addEventListener("open", () => {
      for (const connection of connections) connection.unref();
    });
    return { socket, isUnreferenced: () => connections.length > 0 };
  } catch (error) {
    stopListening();
    throw error;
  }
}
