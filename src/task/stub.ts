import type { Env } from "../env.ts";
import { type Remote, remote } from "../storage/remote.ts";
import type { TaskObject } from "./object.ts";

export function taskOf(env: Env, taskId: string): Remote<TaskObject> {
  return remote<TaskObject>(env.TASKS, taskId);
}
