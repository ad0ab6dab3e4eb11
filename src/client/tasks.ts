import type {
  Comment,
  DueResume,
  Listeners,
  RunInput,
  Task,
  TaskInput,
  TaskQuery,
} from "../contract/task.ts";
import type { Page } from "../contract/values.ts";
import { type CallOptions, type KeyedOptions, randomKey } from "./options.ts";
import { path, type Transport } from "./transport.ts";

export class Tasks {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get(id: string, options: CallOptions = {}): Promise<Task> {
    return this.#transport.send("GET", path`/v1/tasks/${id}`, options);
  }

  /** Describes, completes, cancels or reopens a task, and creates it if need be. */
  update(id: string, body: TaskInput, options: CallOptions = {}): Promise<Task> {
    return this.#transport.send("PUT", path`/v1/tasks/${id}`, { ...options, body });
  }

  list(query: Partial<TaskQuery> = {}, options: CallOptions = {}): Promise<Page<Task>> {
    return this.#transport.send("GET", "/v1/tasks", { ...options, query });
  }

  /** Markdown for the next run: the description, the human answers and people's messages. */
  brief(id: string, options: CallOptions = {}): Promise<string> {
    return this.#transport.send("GET", path`/v1/tasks/${id}/brief.md`, { ...options, as: "text" });
  }

  /** Every question and answer, as Markdown. */
  decisions(id: string, options: CallOptions = {}): Promise<string> {
    return this.#transport.send("GET", path`/v1/tasks/${id}/decisions.md`, { ...options, as: "text" });
  }

  /** `@agent-name` in the text tells that agent's running sessions. */
  comment(id: string, text: string, { key = randomKey(), signal }: KeyedOptions = {}): Promise<Comment> {
    return this.#transport.send("POST", path`/v1/tasks/${id}/comments`, { body: { text }, key, signal });
  }

  /** An admin erases a comment's text from every store. */
  redactComment(id: string, commentId: string, options: CallOptions = {}): Promise<Comment> {
    return this.#transport.send("POST", path`/v1/tasks/${id}/comments/${commentId}/redact`, options);
  }

  /** A member asks for a run, which the agent's worker or webhook takes as it does any resume. */
  requestRun(
    id: string,
    body: RunInput,
    { key = randomKey(), signal }: KeyedOptions = {},
  ): Promise<DueResume> {
    return this.#transport.send("POST", path`/v1/tasks/${id}/runs`, { body, key, signal });
  }

  /** Whether a worker or a webhook would take up a run of this agent. */
  listeners(agentId: string, options: CallOptions = {}): Promise<Listeners> {
    return this.#transport.send("GET", path`/v1/agents/${agentId}/listeners`, options);
  }

  /** A member offers once more the answers that no run took up. */
  runAgain(id: string, options: CallOptions = {}): Promise<Task> {
    return this.#transport.send("POST", path`/v1/tasks/${id}/run-again`, { ...options, once: true });
  }

  /** The agent's unclaimed resumes. With `wait` it waits one poll for some, and rides out any outage. */
  async resumes({ wait = false, signal }: CallOptions & { wait?: boolean } = {}): Promise<DueResume[]> {
    const request = { wait: wait ? this.#transport.pollSeconds : 0, patient: wait, signal };
    return (await this.#transport.send<Page<DueResume>>("GET", "/v1/resumes", request)).items;
  }
}
