// LangGraph matches a task's resume values to its interrupts by position, and runs the whole task again at each
// resume. Tools that run side by side in one task would get each other's answers, and one that had run would lose
// its result to the next one's interrupt. So their requests are gathered into one interrupt, and each reply names
// the request that it is for.
import { getConfig, interrupt } from "@langchain/langgraph";
import { sleep } from "../../transport.ts";
import { canonical } from "../shared/keys.ts";
import { isKeyed, type KeyedReplies, type Request } from "./interrupts.ts";

/** Tools that start together reach their guards within this time, unless they do slow work first. */
const GATHER_MS = 10;
/** How long a reply waits for a slow tool, before it is taken to be for a call that has since changed. */
const STRAGGLER_MS = 2000;

/** LangGraph's own record of a task's interrupts. */
interface Scratchpad {
  resume: unknown[];
  interruptCounter: number;
}

/** Gets a reply without an interrupt. `id` tells the request from any other that is just like it. */
export type AskInPlace = (request: Request, id: string) => Promise<unknown>;

interface Waiting {
  request: Request;
  key: string;
  resolve(reply: unknown): void;
  reject(error: unknown): void;
}

/** The reply to a request for a call that is not the one that was decided. */
export const CHANGED = Symbol("changed");

/** One run of one task. */
class TaskRun {
  askInPlace: AskInPlace | undefined;
  readonly #pad: Scratchpad;
  readonly #namespace: string;
  readonly #unused: KeyedReplies["replies"] = [];
  readonly #asked: string[] = [];
  #waiting: Waiting[] = [];
  #position = -1;

  constructor(pad: Scratchpad, namespace: string) {
    this.#pad = pad;
    this.#namespace = namespace;
  }

  /** A retry of the task keeps its scratchpad, and winds the counter back. */
  get retried(): boolean {
    return this.#pad.interruptCounter < this.#position;
  }

  ask(request: Request): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ request, key: canonical(request), resolve, reject }) === 1) void this.#flush();
    });
  }

  async #flush(): Promise<void> {
    await this.#gather();
    const batch = this.#waiting;
    this.#waiting = [];
    try {
      const replies = this.#repliesTo(batch);
      for (const each of batch) each.resolve(replies.get(each));
    } catch (error) {
      for (const each of batch) each.reject(error);
    }
    this.#position = this.#pad.interruptCounter;
  }

  async #gather(): Promise<void> {
    const pad = this.#pad;
    const until = Date.now() + STRAGGLER_MS;
    do {
      await sleep(GATHER_MS);
      while (isKeyed(pad.resume[pad.interruptCounter + 1]))
        this.#unused.push(...interrupt<null, KeyedReplies>(null).replies);
    } while (this.#mayHaveChanged() && Date.now() < until);
  }

  /** A request has no reply, and a reply about the same tool has no request. */
  #mayHaveChanged(): boolean {
    const spare = this.#unused.filter(({ key }) => !this.#waiting.some((each) => each.key === key));
    return this.#waiting.some(
      ({ key, request }) =>
        !this.#unused.some((reply) => reply.key === key) &&
        spare.some(({ tool }) => tool !== undefined && tool === request.name),
    );
  }

  /** Throws LangGraph's interrupt if any request has no reply yet, so that none of the tools runs. */
  #repliesTo(batch: Waiting[]): Map<Waiting, unknown> {
    // If another interrupt has stopped the task already, whatever ran now would lose its result.
    const stopped = this.#pad.interruptCounter >= this.#pad.resume.length;
    const replies = stopped ? new Map<Waiting, unknown>() : this.#match(batch);
    for (const missing = batch.filter((each) => !replies.has(each)); missing.length > 0; ) {
      const requests = missing.map(({ request }) => request);
      // This returns only a value that names no request: one from the caller's own `Command`, or a 0.1.0 checkpoint.
      const bare = interrupt(requests.length === 1 ? requests[0] : { holdpoint: "parallel", requests });
      replies.set(missing.shift() as Waiting, bare);
    }
    return replies;
  }

  #match(batch: Waiting[]): Map<Waiting, unknown> {
    const replies = new Map<Waiting, unknown>();
    for (const each of batch) {
      const at = this.#unused.findIndex(({ key }) => key === each.key);
      if (at >= 0) replies.set(each, this.#unused.splice(at, 1)[0]?.reply);
    }
    for (const each of batch.filter((each) => !replies.has(each))) {
      const { name } = each.request;
      if (name !== undefined && this.#unused.some(({ tool }) => tool === name)) replies.set(each, CHANGED);
      else if (this.askInPlace) replies.set(each, this.askInPlace(each.request, this.#idOf(each)));
    }
    return replies;
  }

  #idOf({ key }: Waiting): string {
    this.#asked.push(key);
    return `${this.#namespace}|${this.#asked.filter((each) => each === key).length}`;
  }
}

const runs = new WeakMap<Scratchpad, TaskRun>();

/** The run of the task that is calling. */
export function currentRun(): TaskRun {
  const config = getConfig();
  const pad: Scratchpad | undefined = config?.configurable?.__pregel_scratchpad;
  if (!pad) throw new Error("Holdpoint can ask only from a node or a tool of a running graph.");
  const known = runs.get(pad);
  const run = known && !known.retried ? known : new TaskRun(pad, config.configurable?.checkpoint_ns);
  runs.set(pad, run);
  return run;
}
