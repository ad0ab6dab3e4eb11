import { Pairing, PairingLink, TelegramInput, TelegramStatus } from "../../contract/telegram.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { connectTelegram, disconnectTelegram, newPairingLink, readTelegram } from "../../telegram/actions.ts";
import { listPairings, unpair } from "../../telegram/pairings.ts";
import { endpoint } from "../endpoint.ts";

const admins = "an admin (`admin`).";
const members = "a member (`admin`).";

export const telegramRoutes = [
  endpoint(
    {
      id: "connectTelegram",
      method: "put",
      path: "/v1/telegram",
      summary: "Connect a Telegram bot",
      access: admins,
      body: TelegramInput,
      reply: TelegramStatus,
    },
    (context, { body }) => connectTelegram(context, body),
  ),
  endpoint(
    {
      id: "getTelegram",
      method: "get",
      path: "/v1/telegram",
      summary: "Which bot is connected, and whether it receives updates",
      access: "a member.",
      reply: TelegramStatus,
    },
    (context) => readTelegram(context),
  ),
  endpoint(
    {
      id: "disconnectTelegram",
      method: "delete",
      path: "/v1/telegram",
      summary: "Disconnect the bot, and undo every pairing",
      access: admins,
      reply: TelegramStatus,
    },
    (context) => disconnectTelegram(context),
  ),
  endpoint(
    {
      id: "createTelegramPairing",
      method: "post",
      path: "/v1/telegram/pairings",
      summary: "Make a one-time link that pairs a chat with me",
      access: members,
      statuses: [201],
      reply: PairingLink,
    },
    (context) => newPairingLink(context),
  ),
  endpoint(
    {
      id: "listTelegramPairings",
      method: "get",
      path: "/v1/telegram/pairings",
      summary: "List my paired chats",
      access: members,
      query: PageQuery,
      reply: pageOf(Pairing),
    },
    (context, { query }) => listPairings(context, query),
  ),
  endpoint(
    {
      id: "deleteTelegramPairing",
      method: "delete",
      path: "/v1/telegram/pairings/{id}",
      summary: "Unpair a chat",
      access: "its member, or an admin (`admin`).",
      reply: Pairing,
    },
    (context, { params }) => unpair(context, params.id),
  ),
];
