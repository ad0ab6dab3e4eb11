import { raw } from "hono/html";
import type { Child, JSX, PropsWithChildren } from "hono/jsx";
import { escapeText } from "../text/code.ts";

interface Labelled {
  label: Child;
  hint?: Child;
  /** Keeps the label for screen readers only. */
  hideLabel?: boolean;
}

function Label({ label, hint, hideLabel, children }: PropsWithChildren<Labelled>) {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label>
        <span class={hideLabel ? "visually-hidden" : "label"}>{label}</span>
        {children}
      </label>
      {hint && <p class="hint">{hint}</p>}
    </div>
  );
}

export function Field({ label, hint, hideLabel, ...input }: Labelled & JSX.IntrinsicElements["input"]) {
  return (
    <Label {...{ label, hint, hideLabel }}>
      <input type="text" {...input} />
    </Label>
  );
}

type TextAreaProps = Labelled & JSX.IntrinsicElements["textarea"] & { value?: string };

export function TextArea({ label, hint, hideLabel, value, ...rest }: TextAreaProps) {
  return (
    <Label {...{ label, hint, hideLabel }}>
      <textarea rows={2} dir="auto" {...rest}>
        {/* The parser drops one leading line break, so a value that starts with its own keeps it. */}
        {value && raw(`\n${escapeText(value)}`)}
      </textarea>
    </Label>
  );
}

type SelectProps = Labelled & JSX.IntrinsicElements["select"] & { options: [value: string, label: string][] };

export function Select({ label, hint, hideLabel, options, value, ...rest }: SelectProps) {
  return (
    <Label {...{ label, hint, hideLabel }}>
      <select {...rest}>
        {options.map(([option, text]) => (
          <option value={option} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </Label>
  );
}

type ChoiceProps = { label: Child; hint?: Child; mark?: Child } & JSX.IntrinsicElements["input"];

/** A checkbox, or with `type="radio"` a radio, whose whole row is its target. */
export function Choice({ label, hint, mark, ...input }: ChoiceProps) {
  return (
    <label class="choice">
      <input type="checkbox" {...input} />
      <span>
        <span class="choice-name">
          <bdi class="label">{label}</bdi> {mark}
        </span>
        {hint && (
          <span class="hint" dir="auto">
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}
