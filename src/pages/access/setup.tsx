import { Hono } from "hono";
import { changeMember } from "../../actions/members.ts";
import { admitOwner, hasOwner } from "../../actions/sign-in.ts";
import { identify } from "../../auth/identity.ts";
import { SetupInput } from "../../contract/access.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { readForm } from "../form-data.ts";
import { RefusalNotice } from "../manage/refusal-notice.tsx";
import { field, parseFields } from "../manage/submission.tsx";
import { gatePage } from "../respond.tsx";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { FormKey } from "../ui/form.tsx";
import { visitFrom, type Web, type WebContext } from "../web.ts";
import { browserGrant, welcome } from "./browser-session.ts";

async function setupPage(c: WebContext, name = "", refusal?: Problem): Promise<Response> {
  const first = !(await hasOwner(visitFrom(c)));
  const fault = refusal?.code === "unauthenticated" ? invalid("token", refusal.message) : refusal;
  return gatePage(
    c,
    { title: "Set up", status: refusal?.body.status, assets: ["setup.js", "manage.js", "manage.css"] },
    <>
      <h1>Set up Holdpoint</h1>
      <p class="muted">
        {first ? "This makes you the owner." : "It has an owner already. This signs you in as them."}
      </p>
      <form class="stack" method="post" action="/setup">
        <FormKey />
        {first && (
          <Field
            label="Your name"
            hint="Shown beside what you decide."
            name="name"
            value={name}
            required
            maxlength={limits.displayNameChars}
            autocomplete="name"
          />
        )}
        <Field
          label="Setup token"
          hint="The server's HOLDPOINT_SETUP_TOKEN."
          name="token"
          type="password"
          required
          autocomplete="off"
        />
        {fault && <RefusalNotice problem={fault} />}
        <Button tone="primary">Continue</Button>
      </form>
    </>,
  );
}

export const setupRoutes = new Hono<Web>();

setupRoutes.get("/setup", (c) => setupPage(c));

setupRoutes.post("/setup", async (c) => {
  const form = await readForm(c);
  const name = field(form, "name");
  try {
    const visit = visitFrom(c);
    const input = parseFields(
      SetupInput,
      { name: name || undefined, token: field(form, "token") },
      { name: "Your name" },
    );
    const { member, token } = await admitOwner(visit, input, browserGrant(c));
    // The page asked for a name, and the owner has been created since it was loaded.
    const owner = name && name !== member.name && (await identify(c.env, token, ["browser"]));
    if (owner) await changeMember({ ...visit, ...owner }, member.id, { name });
    return c.redirect(welcome(c, token), 303);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return setupPage(c, name, error);
  }
});
