import { z } from "zod";
import { confirmNews, readNews } from "../../actions/feed.ts";
import { HeardInput, News, NewsQuery } from "../../contract/news.ts";
import { endpoint } from "../endpoint.ts";

export const newsRoutes = [
  endpoint(
    {
      id: "getNews",
      method: "get",
      path: "/v1/news",
      summary: "Read what a session has yet to hear, or wait for some",
      access: "an agent, for its own sessions.",
      query: NewsQuery,
      reply: News,
    },
    (context, { query }) => readNews(context, query.session, query.wait),
  ),
  endpoint(
    {
      id: "confirmNews",
      method: "post",
      path: "/v1/news/heard",
      summary: "Confirm that the news has reached the model",
      access: "an agent, for its own sessions.",
      body: HeardInput,
      reply: z.object({}),
    },
    (context, { body }) => confirmNews(context, body).then(() => ({})),
  ),
];
