import { once } from "node:events";
import { createServer, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";

export interface Addresses {
  /** Where this machine reaches the server. */
  localUrl: string;
  /** Where people reach it. */
  url: string;
}

const LOOPBACK_OF_WILDCARD: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export function addressesOf(host: string, port: number, publicUrl?: string): Addresses {
  const origin = (name: string) => new URL(`http://${isIPv6(name) ? `[${name}]` : name}:${port}`).origin;
  const loopback = LOOPBACK_OF_WILDCARD[host];
  const local = loopback ?? host;
  return { localUrl: origin(local), url: publicUrl ?? origin((loopback && networkAddress()) ?? local) };
}

function networkAddress(): string | undefined {
  return Object.entries(networkInterfaces())
    .filter(([name]) => !/^(docker|br-|veth|virbr)/.test(name))
    .flatMap(([, addresses]) => addresses ?? [])
    .find(({ family, internal }) => family === "IPv4" && !internal)?.address;
}

export function isLoopback(url: string): boolean {
  return /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(new URL(url).hostname);
}

/** Tries the address before workerd does, whose own account of a failure is a stack trace. */
export async function checkCanListen(host: string, port: number): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), "listening");
  } catch (cause) {
    throw new Error(whyNot((cause as NodeJS.ErrnoException).code, host, port), { cause });
  }
  await once(probe.close(), "close");
}

function whyNot(code: string | undefined, host: string, port: number): string {
  if (code === "EADDRINUSE") return `Port ${port} is already in use on ${host}. Free it, or change --port.`;
  if (code === "EACCES") return `This user may not listen on port ${port}. Give a --port above 1023.`;
  return `Cannot listen on ${host} (${code}). Give --host an address of this machine, or 0.0.0.0 for all.`;
}
