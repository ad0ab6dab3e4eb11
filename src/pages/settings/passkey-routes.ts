import { Hono } from "hono";
import { addPasskey, beginPasskey, beginPasskeySignIn, signInByPasskey } from "../../actions/passkeys.ts";
import { Assertion, NewCredential } from "../../contract/passkey.ts";
import { browserGrant, welcome } from "../access/browser-session.ts";
import { deviceName } from "../access/device.ts";
import { leaveFlash } from "../manage/flash.ts";
import { visitFrom, type Web } from "../web.ts";
import { settingsPath } from "./frame.tsx";
import { forScript, readJson } from "./script-calls.ts";

export const passkeyRoutes = new Hono<Web>();

passkeyRoutes.post(
  "/settings/passkeys/options",
  forScript((c) => beginPasskey(c.var.context)),
);

passkeyRoutes.post(
  "/settings/passkeys/add",
  forScript(async (c) => {
    const credential = await readJson(c, NewCredential);
    await addPasskey(c.var.context, { label: deviceName(c.req.header("User-Agent")), credential });
    const path = settingsPath("account");
    leaveFlash(c, { path, text: "The passkey is added." });
    return { next: path };
  }),
);

passkeyRoutes.post(
  "/sign-in/passkey/options",
  forScript((c) => beginPasskeySignIn(visitFrom(c))),
);

passkeyRoutes.post(
  "/sign-in/passkey/check",
  forScript(async (c) => {
    const { token } = await signInByPasskey(visitFrom(c), await readJson(c, Assertion), browserGrant(c));
    return { next: welcome(c, token) };
  }),
);
