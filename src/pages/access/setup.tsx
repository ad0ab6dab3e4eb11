import { Hono } from "hono";
import { setUp } from "../../actions/sign-in.ts";
import { SetupInput } from "../../contract/access.ts";
import { Problem, parse } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { explain } from "../errors.tsx";
import { readForm } from "../form-data.ts";
import { gatePage } from "../respond.tsx";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { FormKey } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { visitFrom, type Web, type WebContext } from "../web.ts";
import { browserGrant, welcome } from "./browser-session.ts";

function setupPage(c: WebContext, name = "", refusal?: Problem): Response {
  return gatePage(
    c,
    { title: "Set up", status: refusal?.body.status, assets: ["setup.js"] },
    <>
      <h1>Set up Holdpoint</h1>
      <p class="muted">This makes you the owner. If there is one already, it signs you in as the owner.</p>
      {refusal && <Notice tone="danger">{explain(refusal)}</Notice>}
      <form class="stack" method="post" action="/setup">
        <FormKey />
        <Field
          label="Your name"
          hint="Shown beside what you decide."
          name="name"
          value={name}
          required
          maxlength={limits.displayNameChars}
          autocomplete="name"
        />
        <Field
          label="Setup token"
          hint="The server's HOLDPOINT_SETUP_TOKEN."
          name="token"
          type="password"
          required
          autocomplete="off"
        />
        <Button tone="primary">Continue</Button>
      </form>
    </>,
  );
}

export const setupRoutes = new Hono<Web>();

setupRoutes.get("/setup", (c) => setupPage(c));

setupRoutes.post("/setup", async (c) => {
  const form = await readForm(c);
  const name = form.get("name")?.trim() ?? "";
  try {
    const input = parse(SetupInput, { name, token: form.get("token")?.trim() ?? "" });
    const { token } = await setUp(visitFrom(c), input, browserGrant(c));
    return c.redirect(welcome(c, token), 303);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return setupPage(c, name, error);
  }
});
