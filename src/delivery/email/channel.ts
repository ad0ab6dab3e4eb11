import { Problem } from "../../contract/errors.ts";
import { fingerprint } from "../../rules/ids.ts";
import { askUrl } from "../../rules/links.ts";
import type { AskNotice } from "../../rules/notice.ts";
import { senderOf } from "../../rules/smtp.ts";
import { DAY, MINUTE, SECOND } from "../../rules/time.ts";
import type { Channel, Recipient, Result } from "../channel.ts";
import { isCurrent } from "../news.ts";
import { wordingOf } from "../wording.ts";
import { type Content, type Item, render } from "./content.tsx";
import { codeFor, type LinkPurpose } from "./links.ts";
import { EMAIL, readServer, unsealServer } from "./server.ts";
import { sendMail } from "./smtp.ts";

/** An address's `config`. */
export interface Mailbox {
  confirmedAt: number | null;
  /** When its link stops confirming it. */
  confirmBy: number;
}

/** What an action tells an address's courier. Either one also ends its wait for a failing server. */
export type Signal = "confirm" | "retry";

const SKIPPED: Result = { kind: "skipped" };
const CONFIRMATION_QUEUED = "confirmation";

const linkTo = ({ env, origin, destination }: Recipient, purpose: LinkPurpose) =>
  `${origin}/email/${purpose}/${codeFor(env, purpose, destination.id)}`;

/** `key` names the mail, so that a second copy after a lost reply has the same Message-ID. */
async function send(recipient: Recipient, key: string, content: Content, threads: string[] = []) {
  const { env, destination } = recipient;
  const server = await readServer(env);
  if (!server) throw new Problem("unavailable", "No mail server is connected.");
  const from = senderOf(server.from);
  const idOf = (name: string) => `<${name}@${from.address.split("@")[1]}>`;
  const unsubscribeUrl = linkTo(recipient, "unsubscribe");
  return sendMail(await unsealServer(env, server), {
    ...render(content),
    from,
    to: { name: "", address: destination.address },
    messageId: idOf(fingerprint(`${destination.id}:${key}`, 24)),
    references: threads.map(idOf),
    headers: {
      "Auto-Submitted": "auto-generated",
      "List-Unsubscribe": { prepared: true, value: `<${unsubscribeUrl}>` },
      "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    },
  });
}

function confirmationFor(recipient: Recipient): Content {
  const body = `${recipient.identity.actor.name} wants mail at this address when an agent needs them.`;
  const link = { label: "Confirm this address", url: linkTo(recipient, "confirm") };
  return {
    subject: "Confirm your address for Holdpoint",
    items: [{ title: "Is this your address?", body, link }],
    footer: "The link works for a day. If this was not you, do nothing: no other mail will be sent.",
  };
}

function testFor(recipient: Recipient): Content {
  const link = { label: "Open the inbox", url: `${recipient.origin}/` };
  return {
    subject: "A test from Holdpoint",
    items: [{ title: "Holdpoint", body: "Mail reaches this address.", link }],
    footer: "",
    unsubscribeUrl: linkTo(recipient, "unsubscribe"),
  };
}

async function itemFor(recipient: Recipient, notice: AskNotice): Promise<Item | null> {
  const words = notice.ask.content.kind !== "note" && (await wordingOf(notice, recipient.identity.actor));
  if (!words || !(await isCurrent(recipient, notice))) return null;
  const title =
    notice.type === "ask.rerouted" && notice.escalated ? `Escalated: ${words.title}` : words.title;
  return { ...words, title, link: { label: "Open the card", url: askUrl(recipient.origin, notice.ask.id) } };
}

async function sendBurst(recipient: Recipient, notices: AskNotice[]): Promise<Result> {
  const byAsk = new Map<string, { notice: AskNotice; item: Item }>();
  for (const notice of notices.toSorted((a, b) => a.at - b.at)) {
    const item = await itemFor(recipient, notice);
    if (item) byAsk.set(notice.ask.id, { notice, item });
  }
  const told = [...byAsk.values()];
  const first = told[0]?.item;
  if (!first) return SKIPPED;
  const content = {
    subject: told.length > 1 ? `${told.length} asks are waiting for you` : `${first.title}: ${first.body}`,
    items: told.map(({ item }) => item),
    footer: "A reply to this mail decides nothing.",
    unsubscribeUrl: linkTo(recipient, "unsubscribe"),
  };
  const sessions = new Set(told.map(({ notice }) => notice.ask.session.id));
  return send(recipient, told.map(({ notice }) => notice.id).join(), content, [...sessions]);
}

export const emailChannel: Channel = {
  name: EMAIL,
  lanes: 1,
  retryPolicy: { longestDelay: 15 * MINUTE, giveUpAfter: 3 * DAY },
  keepsCopies: false,
  whenGone: "delete",
  // Each ask is read from its session, and one invocation may make only so many calls.
  burst: { gatherFor: 5 * SECOND, most: 40 },
  pace: () => ({ burst: 10, interval: MINUTE }),

  async deliver(recipient, message, others = []) {
    const { confirmedAt, confirmBy } = recipient.destination.config as Mailbox;
    if (confirmedAt === null) {
      const wanted = message.type === "errand" && Date.now() < confirmBy;
      return wanted ? send(recipient, message.id, confirmationFor(recipient)) : SKIPPED;
    }
    if (message.type === "test") return send(recipient, message.id, testFor(recipient));
    return "ask" in message ? sendBurst(recipient, [message, ...others]) : SKIPPED;
  },

  async receive({ state, queue }, signal) {
    if ((signal as Signal) !== "confirm" || state.get(CONFIRMATION_QUEUED)) return;
    state.set(CONFIRMATION_QUEUED, true, { keepFor: MINUTE });
    queue("confirm");
  },
};
