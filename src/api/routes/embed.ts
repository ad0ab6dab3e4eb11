import { followCards } from "../../actions/cards.ts";
import { mintEmbedLink } from "../../actions/embed.ts";
import { Cards, CardsQuery } from "../../contract/cards.ts";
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
  endpoint(
    {
      id: "followCards",
      method: "get",
      path: "/v1/cards",
      summary: "Read the cards that a link shows, or wait for them to change",
      access: "the token of an embed link, or a guest's.",
      embeddable: true,
      forGuests: true,
      query: CardsQuery,
      reply: Cards,
    },
    (context, { query }) => followCards(context, query),
  ),
];
