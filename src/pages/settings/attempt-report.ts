import type { DeliveryAttempt } from "../../contract/delivery.ts";
import { leaveFlash } from "../manage/flash.ts";
import { seeOther } from "../respond.tsx";
import type { WebContext } from "../web.ts";

/** Ends a form that sent something, by saying whether it was taken. */
export function reportAttempt(c: WebContext, path: string, { ok, error }: DeliveryAttempt): Response {
  leaveFlash(c, {
    path,
    text: ok ? "Sent, and accepted." : `It was not accepted. ${error ?? ""}`,
    failed: !ok,
  });
  return seeOther(c, path);
}
