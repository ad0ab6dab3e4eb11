import type { ComponentProps, ReactNode } from "react";
import type { Action } from "../rules/card/actions.ts";
import type { Said, Tone } from "../rules/card/outcome.ts";
import { type Parts, useHoldpoint } from "./context.ts";
import { useEffect, useRef } from "./react.ts";
import { Written } from "./text.tsx";
import type { CardState } from "./use-card.ts";

type Children = { children: ReactNode };

export const Button: Parts["Button"] = ({ tone, ...rest }) => (
  <button type="button" className="hp-button" data-tone={tone} {...rest} />
);

export const Notice: Parts["Notice"] = ({ tone, children }) => (
  <div className="hp-notice" data-tone={tone}>
    {children}
  </div>
);

export const Badge = ({ tone, children }: Children & { tone?: Tone }) => (
  <span className="hp-badge" data-tone={tone}>
    {children}
  </span>
);

export const Hint = ({ children }: Children) => children && <p className="hp-hint">{children}</p>;

export const Prompt = ({ text }: { text: string }) => (
  <p className="hp-prompt" dir="auto">
    <Written text={text} />
  </p>
);

export const Actions = ({ children }: Children) => <div className="hp-actions">{children}</div>;

export const Answers = ({ said }: { said: Said[] }) =>
  said.map(({ label, text }, index) => (
    <dl key={index}>
      <dt>
        <Written text={label} />
      </dt>
      <dd>
        <Written text={text} />
      </dd>
    </dl>
  ));

/** It opens when `open` turns true, and only the reader closes it. */
export function Fold({ label, open, children }: Children & { label?: string; open?: boolean }) {
  const ref = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (open && ref.current) ref.current.open = true;
  }, [open]);
  return (
    <details ref={ref}>
      <summary>{label}</summary>
      <div className="hp-stack">{children}</div>
    </details>
  );
}

export const Field = ({ label, children }: Children & { label: ReactNode }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
  <label className="hp-field">
    <span>{label}</span>
    {children}
  </label>
);

interface TextProps extends ComponentProps<"textarea"> {
  state: CardState;
  name: string;
  label: ReactNode;
  /** What it holds until the reader changes it. */
  original?: string;
}

/** One field of the draft. The box has no name, so that a host's own form around it sends none of it. */
export const TextBox = ({ state, name, label, original = "", ...rest }: TextProps) => (
  <Field label={label}>
    <textarea
      dir="auto"
      value={state.draft.get(name) ?? original}
      onChange={({ target }) => state.write(name, target.value)}
      {...rest}
    />
  </Field>
);

interface ActionProps {
  state: CardState;
  action: Pick<Action, "label" | "tone"> & { name: Parameters<CardState["act"]>[0] };
  fields?: Record<string, string>;
}

export function ActionButton({ state, action: { name, label, tone }, fields }: ActionProps) {
  const { Button } = useHoldpoint();
  return (
    <Button
      type="button"
      tone={tone}
      aria-disabled={state.busy}
      onClick={({ currentTarget }) => {
        // The button is about to go, and would take the keyboard's place with it.
        currentTarget.closest("article")?.focus({ preventScroll: true });
        state.act(name, fields);
      }}
    >
      <Written text={label} />
    </Button>
  );
}
