import { Hono } from "hono";
import { signOut } from "../../actions/credentials.ts";
import { peekAtLink, SPENT_LINK, signIn } from "../../actions/sign-in.ts";
import { Problem } from "../../contract/errors.ts";
import { readForm } from "../form-data.ts";
import { gatePage } from "../respond.tsx";
import { PasskeySignIn } from "../settings/passkeys.tsx";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { FormKey } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { visitFrom, type Web, type WebContext } from "../web.ts";
import { browserGrant, recognise, signedIn, welcome } from "./browser-session.ts";
import { writeCookie } from "./cookies.ts";

function signInPage(c: WebContext, refusal?: string): Response {
  return gatePage(
    c,
    { title: "Sign in", status: refusal ? 401 : 200, assets: ["passkeys.js"] },
    <>
      <h1>Sign in</h1>
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <PasskeySignIn origin={visitFrom(c).origin} />
      <p class="muted">Open your sign-in link in this browser, or paste it here. There are no passwords.</p>
      <form class="stack" method="post" action="/sign-in">
        <FormKey />
        <Field label="Sign-in link" name="link" required autocomplete="off" autocapitalize="none" />
        <Button tone="primary">Sign in</Button>
      </form>
      <p class="hint">
        No link? An admin can make one in Settings. On the server, run <code>holdpoint sign-in-link</code>, or{" "}
        <a href="/setup">use the setup token</a>.
      </p>
    </>,
  );
}

async function spend(c: WebContext, pasted: string): Promise<Response> {
  try {
    const { token } = await signIn(visitFrom(c), pasted, browserGrant(c));
    return c.redirect(welcome(c, token), 303);
  } catch (error) {
    if (!(error instanceof Problem && error.code === "unauthenticated")) throw error;
    return signInPage(c, error.message);
  }
}

export const signInRoutes = new Hono<Web>();

signInRoutes.get("/sign-in", async (c) => ((await recognise(c)) ? c.redirect("/", 303) : signInPage(c)));

// An installed app on iOS keeps its own cookies and opens no links, so a link can be pasted too.
signInRoutes.post("/sign-in", async (c) => spend(c, (await readForm(c)).get("link") ?? ""));

// Mail scanners and link previews open links, so opening one only offers a button.
signInRoutes.get("/sign-in/:code", async (c) => {
  const member = await peekAtLink(visitFrom(c), c.req.param("code"));
  if (!member) return (await recognise(c)) ? c.redirect("/", 303) : signInPage(c, SPENT_LINK);
  return gatePage(
    c,
    { title: "Sign in" },
    <>
      <h1>
        Welcome, <bdi>{member.name}</bdi>
      </h1>
      <p class="muted">This link works once, and signs in the browser that you use it in.</p>
      <form class="stack" method="post">
        <FormKey />
        <Button tone="primary">Sign in</Button>
      </form>
    </>,
  );
});

signInRoutes.post("/sign-in/:code", (c) => spend(c, c.req.param("code")));

signInRoutes.post("/sign-out", signedIn, async (c) => {
  await signOut(c.var.context);
  writeCookie(c, "session", "", 0);
  return c.redirect("/sign-in", 303);
});
