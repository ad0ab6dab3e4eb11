import { z } from "zod";
import { addPasskey, beginPasskey, listPasskeys, removePasskey } from "../../actions/passkeys.ts";
import { Passkey, PasskeyInput } from "../../contract/passkey.ts";
import { pageOf } from "../../contract/values.ts";
import { endpoint } from "../endpoint.ts";

const self = "a member (`admin`).";

export const passkeyRoutes = [
  endpoint(
    {
      id: "createPasskeyOptions",
      method: "post",
      path: "/v1/me/passkeys/options",
      summary: "Get the WebAuthn options for making a passkey",
      access: self,
      reply: z.looseObject({ challenge: z.string() }),
    },
    async (context) => ({ ...(await beginPasskey(context)) }),
  ),
  endpoint(
    {
      id: "addPasskey",
      method: "post",
      path: "/v1/me/passkeys",
      summary: "Add the passkey that was made from those options",
      access: self,
      body: PasskeyInput,
      statuses: [201],
      reply: Passkey,
    },
    (context, { body }) => addPasskey(context, body),
  ),
  endpoint(
    {
      id: "listPasskeys",
      method: "get",
      path: "/v1/me/passkeys",
      summary: "List one's own passkeys",
      access: "a member.",
      reply: pageOf(Passkey),
    },
    async (context) => ({ items: await listPasskeys(context), next: null }),
  ),
  endpoint(
    {
      id: "removePasskey",
      method: "delete",
      path: "/v1/me/passkeys/{id}",
      summary: "Remove a passkey",
      access: self,
      reply: Passkey,
    },
    (context, { params }) => removePasskey(context, params.id),
  ),
];
