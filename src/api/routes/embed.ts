import { mintEmbedLink } from "../../actions/embed.ts";
import { EmbedInput, EmbedLink } from "../../contract/embed.ts";
import { endpoint } from "../endpoint.ts";

export const embedRoutes = [
  endpoint(
    {
      id: "createEmbedLink",
      method: "post",
      path: "/v1/sessions/{id}/embed-links",
      summary: "Make a short-lived link that shows one session to one member",
      access: "an entitled member for themselves, or an admin for anyone but the owner (`admin`).",
      body: EmbedInput,
      statuses: [201],
      reply: EmbedLink,
    },
    (context, { params, body }) => mintEmbedLink(context, params.id, body),
  ),
];
