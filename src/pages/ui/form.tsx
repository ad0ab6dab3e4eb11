import type { Child, JSX, PropsWithChildren } from "hono/jsx";
import { randomChars } from "../../rules/ids.ts";

type Props = JSX.IntrinsicElements["form"] & {
  action: string;
  /** What the reply replaces. With none, it must be a redirect or empty. */
  replaces?: string;
  /** A name under which what is typed survives a reload. */
  draft?: string;
  /** The action stores the form's `key` for good, so a lost reply is retried however long that takes. */
  retries?: boolean;
};

/** Makes a form that is submitted twice act once. A `Form` has its own. */
export const FormKey = () => <input type="hidden" name="key" value={randomChars(24)} />;

/** Posted by htmx, so that a refusal appears in it and nothing typed is lost. It works without script too. */
export function Form({ action, replaces, draft, retries, children, ...rest }: PropsWithChildren<Props>) {
  return (
    <form
      class="stack"
      method="post"
      action={action}
      hx-post={action}
      hx-target={replaces}
      hx-swap={replaces ? "outerHTML" : "none"}
      hx-sync="this:drop"
      data-draft={draft}
      data-retries={retries ? "" : undefined}
      {...rest}
    >
      <FormKey />
      {children}
    </form>
  );
}

/** A form's buttons, under the place where its refusal appears. Every `Form` has one. */
export function Actions({ notice, children }: PropsWithChildren<{ notice?: Child }>) {
  return (
    <>
      <div class="form-notice">{notice}</div>
      <div class="actions">{children}</div>
    </>
  );
}
