import { z } from "zod";
import { issueKey, listKeys, revokeKey } from "../../actions/credentials.ts";
import { mintGuestLink } from "../../actions/guests.ts";
import { Credential, KeyInput } from "../../contract/access.ts";
import { GuestLink, GuestLinkInput } from "../../contract/guest.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { endpoint, guestKeyEndpoint } from "../endpoint.ts";

const managers = "the agent's operator, or an admin (`admin`).";

export const guestRoutes = [
  endpoint(
    {
      method: "post",
      path: "/v1/agents/{id}/guest-keys",
      id: "createGuestKey",
      summary: "Make a key that mints links for an agent's guests",
      access: managers,
      body: KeyInput,
      statuses: [201],
      reply: z.object({ credential: Credential, key: z.string() }),
    },
    (context, { params, body }) => issueKey(context, params.id, body.label, "guest"),
  ),
  endpoint(
    {
      method: "get",
      path: "/v1/agents/{id}/guest-keys",
      id: "listGuestKeys",
      summary: "List an agent's guest keys",
      access: managers,
      query: PageQuery,
      reply: pageOf(Credential),
    },
    (context, { params, query }) => listKeys(context, params.id, query, "guest"),
  ),
  endpoint(
    {
      method: "delete",
      path: "/v1/agents/{id}/guest-keys/{keyId}",
      id: "revokeGuestKey",
      summary: "Revoke a guest key, and every link that it made",
      access: managers,
      reply: Credential,
    },
    (context, { params }) => revokeKey(context, params.id, params.keyId),
  ),
  guestKeyEndpoint(
    {
      method: "post",
      path: "/v1/guest-links",
      id: "createGuestLink",
      summary: "Make a link and a token for one guest",
      access: "a guest key (hpg_).",
      body: GuestLinkInput,
      statuses: [201],
      reply: GuestLink,
    },
    (minter, { body }) => mintGuestLink(minter, body),
  ),
];
