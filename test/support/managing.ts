import { expect } from "vitest";

/** Posts a form, and opens the page that it leads to. */
export async function submit(visitor, path, fields) {
  const reply = await visitor.post(path, fields);
  expect(reply.status, reply.text).toBe(303);
  return { ...(await visitor.get(reply.location)), path: reply.location };
}

export const secretOn = ({ html }, prefix) => new RegExp(`${prefix}_[\\w+/=]{30,}`).exec(html)?.[0];

const ENTITIES = { amp: "&", quot: '"', lt: "<", gt: ">", "#39": "'" };
const unescaped = (text) => text?.replace(/&(amp|quot|lt|gt|#39);/g, (_, name) => ENTITIES[name]);
const attribute = (tag, name) => unescaped(new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1]);

function valueOfControl(control) {
  if (control.startsWith("<textarea")) return unescaped(control.replace(/<[^>]*>\n?/g, ""));
  if (control.startsWith("<select"))
    return attribute((/<option[^>]* selected/.exec(control) ?? /<option[^>]*/.exec(control))[0], "value");
  if (!/ type="(checkbox|radio)"/.test(control)) return attribute(control, "value") ?? "";
  return / checked/.test(control) ? (attribute(control, "value") ?? "on") : undefined;
}

/** A form as a page drew it. `with` gives what a browser would send once these fields were changed. */
export function formOn({ html }, action) {
  const form = html
    .split("<form")
    .find((part) => part.includes(` action="${action}"`))
    .split("</form>")[0];
  const fields = [...form.matchAll(/<input[^>]*>|<(select|textarea).*?<\/\1>/gs)].map(([control]) => [
    attribute(control, "name"),
    valueOfControl(control),
  ]);
  return {
    with: (changed) => [
      ...fields.filter(([name, value]) => value !== undefined && !(name in changed)),
      ...Object.entries(changed).flatMap(([name, values]) => [values].flat().map((value) => [name, value])),
    ],
  };
}

/** Presses the button of a confirmation that a form came back with. */
export function confirm(visitor, shown, action) {
  const [, confirmed] = /name="confirmed" value="(\w+)"/.exec(shown.html);
  return visitor.post(action, formOn(shown, action).with({ confirmed }));
}
