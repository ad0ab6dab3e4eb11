import { z } from "zod";
import { MODALS, type Modal, type Values } from "../card/modals.ts";

const WithId = z.object({ id: z.string() });
const Option = z.object({ value: z.string() });

const Command = z.object({
  command: z.string(),
  text: z.string().default(""),
  team_id: z.string(),
  user_id: z.string(),
  user_name: z.string().optional(),
});

const interaction = { team: WithId, user: WithId };

const Press = z.object({
  ...interaction,
  type: z.literal("block_actions"),
  trigger_id: z.string().optional(),
  channel: WithId.optional(),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string() })]),
});

const Input = z.object({
  value: z.string().nullish(),
  selected_option: Option.nullish(),
  selected_options: z.array(Option).nullish(),
});

const Submission = z.object({
  ...interaction,
  type: z.literal("view_submission"),
  view: z.object({
    callback_id: z.enum(MODALS),
    private_metadata: z.string(),
    state: z.object({ values: z.record(z.string(), z.record(z.string(), Input)) }),
  }),
});

/** What a person did in Slack. */
export type Gesture = { teamId: string; userId: string } & (
  | { kind: "command"; verb: string; rest: string; userName: string }
  | {
      kind: "press";
      askId: string;
      button: string;
      triggerId?: string | undefined;
      channelId?: string | undefined;
    }
  | { kind: "submission"; askId: string; modal: Modal; values: Values }
);

function givenIn({ value, selected_option: one, selected_options: many }: z.infer<typeof Input> = {}) {
  return {
    text: value ?? undefined,
    chosen: (many ?? (one ? [one] : [])).map((option) => Number(option.value)),
  };
}

/** Null for anything that is not of our concern, such as the press of a link. */
export function readGesture(raw: unknown): Gesture | null {
  const payload = z.union([Command, Press, Submission]).safeParse(raw).data;
  if (!payload) return null;
  if ("command" in payload) {
    // Pasting from a page can bring the formatting of code with it.
    const [verb = "", rest = ""] = payload.text.replaceAll("`", "").trim().split(/\s+/);
    const { team_id: teamId, user_id: userId, user_name: userName = userId } = payload;
    return { kind: "command", teamId, userId, userName, verb: verb.toLowerCase(), rest };
  }
  const who = { teamId: payload.team.id, userId: payload.user.id };
  if (payload.type === "block_actions") {
    const [{ action_id: button, value: askId }] = payload.actions;
    if (button === "link") return null;
    return {
      ...who,
      kind: "press",
      askId,
      button,
      triggerId: payload.trigger_id,
      channelId: payload.channel?.id,
    };
  }
  const { callback_id: modal, private_metadata: askId, state } = payload.view;
  const values = Object.entries(state.values).map(([id, inputs]) => [id, givenIn(inputs[id])]);
  return { ...who, kind: "submission", askId, modal, values: Object.fromEntries(values) };
}
