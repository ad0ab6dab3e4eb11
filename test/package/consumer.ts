// A user's program. It is type-checked where only the installed package can be found.
import { Holdpoint } from "holdpoint";

const result = await new Holdpoint().ask({ question: "Which database?", options: ["Postgres", "SQLite"] });

// @ts-expect-error Only an answered question has an answer. Were the types missing, this would pass.
result.answer;

if (result.status === "answered") {
  const answer: string = result.answer;
  console.log(answer);
}
