import { Holdpoint } from "../../client/index.ts";
import { hasStarterSet } from "../../rules/policy/editing.ts";
import { STARTER_SETS, type StarterSet } from "../../rules/policy/starter-sets.ts";
import { agentSettings, connectMember, settings } from "../connection.ts";
import { progress } from "../terminal.ts";
import { agrees, isInteractive, saveChange } from "./saving.ts";

export interface OfferFlags {
  starterSets?: StarterSet[];
  json?: boolean;
}

const ALL = Object.keys(STARTER_SETS) as StarterSet[];

/** An offer is not worth keeping anyone waiting for a server that is down. */
const BRIEFLY = { connectSeconds: 0, retrySeconds: 0, timeoutSeconds: 3 };

async function keysAgent(options = {}) {
  const me = await new Holdpoint({ ...agentSettings(), ...options }).me();
  if (me.type !== "agent") throw new Error("HOLDPOINT_KEY is not an agent's key.");
  return me.agent;
}

async function mayChange(url: string, token: string, operatorId: string): Promise<boolean> {
  const me = await new Holdpoint({ url, token, ...BRIEFLY }).me().catch(() => null);
  return (
    me?.type === "member" &&
    me.scope === "admin" &&
    (me.member.role !== "member" || me.member.id === operatorId)
  );
}

async function add(agentId: string, starterSets: StarterSet[], flags: OfferFlags): Promise<void> {
  const folder = process.cwd();
  await saveChange(connectMember(), agentId, { starterSets, folder }, flags, true);
  progress(`Added for ${folder}: ${starterSets.map((set) => STARTER_SETS[set].title).join("; ")}.`);
}

/**
 * The last step of `connect`. A set is added only if the flag names it or the person says yes to it.
 * With neither a flag nor a terminal, the server is not called.
 */
export async function offerStarterSets(flags: OfferFlags): Promise<void> {
  const { url, key, token } = settings();
  const advise = (sets: StarterSet[], page: string) =>
    progress(
      [
        `To be asked less, add starter sets for reading, tests and everyday Git: ${url}${page}`,
        `Or, signed in with --scope admin: holdpoint policy add ${sets.join(" ")} --folder .`,
      ].join("\n"),
    );
  if (flags.starterSets) {
    const { id } = await keysAgent();
    if (token) return add(id, flags.starterSets, flags);
    advise(flags.starterSets, `/agents/${id}/policy`);
    throw new Error("No starter set was added: an agent's key cannot change its own policy.");
  }
  if (!url || !key) return;
  const agent = isInteractive(flags) ? await keysAgent(BRIEFLY).catch(() => null) : null;
  if (!agent) return advise(ALL, "/agents");
  const missing = ALL.filter((set) => !hasStarterSet(agent.toolPolicy, set));
  if (missing.length === 0) return;
  if (!token || !(await mayChange(url, token, agent.operatorId)))
    return advise(missing, `/agents/${agent.id}/policy`);
  progress(
    `\nStarter sets let ${agent.name} work in this folder without asking. Secrets and risky options are still asked.`,
  );
  const chosen: StarterSet[] = [];
  for (const set of missing) {
    const { title, description } = STARTER_SETS[set];
    if (await agrees(`${title}: ${description}\nAllow it?`)) chosen.push(set);
  }
  if (chosen.length > 0) await add(agent.id, chosen, flags);
}
