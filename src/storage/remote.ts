import { DurableObject } from "cloudflare:workers";
import { Problem, type ProblemBody } from "../contract/errors.ts";
import type { Env } from "../env.ts";
import { type Packed, pack, unpack } from "../rules/large-calls.ts";
import { awakeObjects } from "./capacity.ts";

type Reply = { value: unknown } | { problem: ProblemBody };
type Method = (...args: unknown[]) => unknown;

/** An object whose methods may throw a `Problem`. Thrown across RPC, it would lose its class. */
export abstract class RemoteObject extends DurableObject<Env> {
  async call(method: string, args: unknown[]): Promise<Reply> {
    try {
      return { value: await (Reflect.get(this, method) as Method).apply(this, args) };
    } catch (error) {
      if (error instanceof Problem) return { problem: error.body };
      throw error;
    }
  }

  async callPacked(method: string, args: Packed): Promise<Packed> {
    return pack(await this.call(method, unpack(args) as unknown[]));
  }
}

export type Remote<Target> = {
  [Name in Exclude<keyof Target, keyof RemoteObject>]: Target[Name] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

const ATTEMPTS = 3;

function isRetryable(error: unknown): boolean {
  if (!(error instanceof Error) || Reflect.get(error, "overloaded")) return false;
  // Self-hosted, this is all that workerd says when the launcher has an object's file locked, to compact it.
  return Reflect.get(error, "retryable") === true || error.message.startsWith("internal error");
}

/** A deploy fails the calls in flight and breaks their stubs, so each attempt takes a new one. */
export async function withStub<Result>(
  namespace: DurableObjectNamespace,
  name: string,
  use: (stub: DurableObjectStub) => Promise<Result>,
): Promise<Result> {
  awakeObjects.hold(name);
  for (let attempt = 1; ; attempt++) {
    try {
      return await use(namespace.getByName(name));
    } catch (error) {
      if (attempt === ATTEMPTS || !isRetryable(error)) throw error;
      await scheduler.wait(attempt * 50);
    }
  }
}

function methodsOf<Target>(call: RemoteObject["call"]): Remote<Target> {
  const get =
    (_target: object, method: string) =>
    async (...args: unknown[]) => {
      const reply = await call(method, args);
      if ("problem" in reply) throw Problem.from(reply.problem);
      return reply.value;
    };
  return new Proxy({}, { get }) as Remote<Target>;
}

/** The object's methods, as calls. They may be retried, so each must be safe to repeat. */
export function remote<Target>(namespace: DurableObjectNamespace, name: string): Remote<Target> {
  return methodsOf(async (method, args) => {
    const packed = pack(args);
    const reply = await withStub(namespace, name, (stub) =>
      (stub as unknown as RemoteObject).callPacked(method, packed),
    );
    return unpack(reply) as Reply;
  });
}

/**
 * The same, for code that runs inside the object. A call to its own stub would be a second, billed request,
 * and workerd dies whole if the object is reset during one.
 */
export function local<Target>(object: RemoteObject, name: string): Remote<Target> {
  awakeObjects.hold(name);
  return methodsOf((method, args) => object.call(method, args));
}
