import { randomUUID } from "node:crypto";
import { until } from "./slack-api.ts";

export { startSlack, until } from "./slack-api.ts";

/** Connects a server that was started with `HOLDPOINT_SLACK_API: slack.url`, by "http" or by "socket". */
export function connectSlack(server, slack, mode = "http") {
  const { botToken, signingSecret, appToken } = slack;
  slack.serverUrl = mode === "http" ? server.url : null;
  return server.request(
    "PUT",
    "/v1/slack",
    mode === "http" ? { botToken, signingSecret } : { botToken, appToken },
  );
}

/** The newest message in a conversation with this in it, once there is one. It changes as it is rewritten. */
export const seenIn = (slack, channel, text) =>
  until(() =>
    slack.messages.findLast((message) => message.channel === channel && message.text.includes(text)),
  );

function stateOf({ element: { type, options, initial_option } }, given) {
  if (!options) return { type, value: given ?? null };
  const optionOf = (label) => options.find(({ text }) => text.text.includes(label));
  if (type === "checkboxes" || type === "multi_static_select")
    return { type, selected_options: (given ?? []).map(optionOf) };
  return { type, selected_option: given ? optionOf(given) : (initial_option ?? null) };
}

/** A person with Slack open. */
export function slackUser(slack, { id = `U${randomUUID().slice(0, 8)}`, teamId = slack.teamId } = {}) {
  const from = () => ({ team: { id: teamId }, user: { id }, trigger_id: randomUUID() });
  const told = () => slack.ephemerals.filter(({ user }) => user === id);

  const user = {
    id,
    messages: () => slack.messages.filter(({ channel }) => channel === `D${id}`),
    sees: (text) => seenIn(slack, `D${id}`, text),
    /** Resolves to a message that only they can see. */
    isTold: (text) => until(() => told().findLast((message) => message.text.includes(text))),

    commandOf(line) {
      const [command, ...words] = line.split(" ");
      return {
        command,
        text: words.join(" "),
        team_id: teamId,
        user_id: id,
        user_name: "ben",
        trigger_id: randomUUID(),
      };
    },

    /** Sends a slash command, and resolves to the reply: in its acknowledgement or, if that was late, in a message. */
    async types(line) {
      const before = user.messages().length;
      const { body } = await slack.send(user.commandOf(line));
      return (body ?? (await until(() => user.messages()[before]))).text;
    },

    pressOf({ buttons, labels, channel, ts }, label) {
      const button = buttons[labels.indexOf(label)];
      if (!button) throw new Error(`No button ${label} among ${labels}`);
      const container = { type: "message", channel_id: channel, message_ts: ts };
      return { ...from(), type: "block_actions", channel: { id: channel }, container, actions: [button] };
    },

    press: (message, label) => slack.send(user.pressOf(message, label)),

    /** Presses a button, and resolves to the modal that it opens. */
    async opens(message, label) {
      const press = user.pressOf(message, label);
      await slack.send(press);
      return until(() => slack.modals.get(press.trigger_id));
    },

    /** Fills in a modal's inputs in order, each with text, a label or a list of labels. Resolves to Slack's next step. */
    async submits({ blocks, callback_id, private_metadata }, ...given) {
      const inputs = blocks.filter(({ type }) => type === "input");
      const values = inputs.map((input, index) => {
        const state = stateOf(input, given[index]);
        if (!input.optional && !(state.value || state.selected_option || state.selected_options?.length))
          throw new Error(`Slack would not submit without ${input.label.text}`);
        return [input.block_id, { [input.element.action_id]: state }];
      });
      const view = { callback_id, private_metadata, state: { values: Object.fromEntries(values) } };
      return (await slack.send({ ...from(), type: "view_submission", view })).body;
    },
  };
  return user;
}

/** A Slack user who is paired with the member. */
export async function pairInSlack(slack, member) {
  const user = slackUser(slack);
  const greeting = await user.types((await member.request("POST", "/v1/slack/pairings")).body.command);
  if (!greeting.startsWith("Paired")) throw new Error(greeting);
  return user;
}
