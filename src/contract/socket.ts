import { z } from "zod";
import { Receipt } from "./decision.ts";
import { limits } from "./limits.ts";
import { Name } from "./values.ts";

export const SocketQuery = z.object({
  session: Name.meta({ description: "The session's name. It need not exist yet." }),
});

/** The sender's own number for a message, which the reply repeats. */
export const MessageId = z.number().int().min(0);

const message = <Type extends string>(type: Type) => z.strictObject({ id: MessageId, type: z.literal(type) });

const Wait = message("wait").extend({ askId: z.string().max(64) });
const Events = message("events").extend({
  after: z.number().int().min(0).default(0),
  limit: z.number().int().min(1).max(limits.pageSize).default(limits.pageSize),
  peek: z.boolean().default(false),
});

export const SocketMessage = z.discriminatedUnion("type", [
  message("ask").extend({ key: Name.optional(), ask: z.unknown().optional() }),
  Wait,
  Events,
  message("receipt").extend({ askId: Wait.shape.askId, ...Receipt.shape }),
  message("abort"),
]);
export type SocketMessage = z.output<typeof SocketMessage>;
export type SocketInput = z.input<typeof SocketMessage>;

/** A message whose reply may be a long time coming. */
export type SocketWait = z.output<typeof Wait | typeof Events>;

/** The status and the body that the same request would have over HTTP. */
export interface SocketReply {
  /** Null if the message's own could not be read. */
  id: number | null;
  status: number;
  body: unknown;
  /** In seconds, as the `Retry-After` header. */
  retryAfter?: number;
}
