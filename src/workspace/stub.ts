import type { Env } from "../env.ts";
import { WORKSPACE_NAME } from "../outbox/sender.ts";
import { type Remote, remote } from "../storage/remote.ts";
import type { WorkspaceObject } from "./object.ts";

export function workspaceOf(env: Env): Remote<WorkspaceObject> {
  return remote<WorkspaceObject>(env.WORKSPACE, WORKSPACE_NAME);
}
