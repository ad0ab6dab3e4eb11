import { raw } from "hono/html";
import type { Json } from "../../contract/values.ts";
import { diffBlock, hasInvisible, patchBlock, readableJson } from "../text/code.ts";
import { Code, Exact } from "../text/prose.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";

type Fields = Record<string, Json>;

const COMMAND_KEYS = ["command", "cmd", "script"];
const EDIT_KEYS = [
  ["old_string", "new_string"],
  ["oldString", "newString"],
  ["old_str", "new_str"],
  ["old_text", "new_text"],
  ["oldText", "newText"],
] as const;
const MOST_LAID_OUT = 50;
const FITS_A_LINE = 80;

const isFields = (value: Json): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function asCommand(value: Json | undefined): string | undefined {
  if (typeof value === "string") return value;
  const isWords = Array.isArray(value) && value.every((word) => typeof word === "string");
  return isWords ? value.map(shellWord).join(" ") : undefined;
}

export function commandOf(args: Json): string | undefined {
  return isFields(args) ? COMMAND_KEYS.map((key) => asCommand(args[key])).find(Boolean) : undefined;
}

function editIn(fields: Fields): { from: string; to: string; html: string } | undefined {
  for (const [from, to] of EDIT_KEYS) {
    const [before, after] = [fields[from], fields[to]];
    const html = typeof before === "string" && typeof after === "string" && diffBlock(before, after);
    if (html) return { from, to, html };
  }
  return undefined;
}

function Value({ name, value }: { name: string; value: Json }) {
  const command = COMMAND_KEYS.includes(name) && asCommand(value);
  if (command) return <Code text={command} kind="command" />;
  if (typeof value === "string" && value !== "") {
    if (/^(@@ |\*\*\* Begin Patch|diff --git )/m.test(value)) return <>{raw(patchBlock(value))}</>;
    return value.length > FITS_A_LINE || value.includes("\n") ? (
      <Code text={value} />
    ) : (
      <Exact text={value} />
    );
  }
  if (name === "edits" && Array.isArray(value) && value.length > 0 && value.length <= MOST_LAID_OUT) {
    return (
      <div class="stack">
        {value.map((edit) => (
          <Arguments value={edit} />
        ))}
      </div>
    );
  }
  const json = readableJson(value);
  return json.includes("\n") || json.length > FITS_A_LINE ? <Code text={json} /> : <Exact text={json} />;
}

/** Each argument appears exactly once, in the agent's order. A layout changes how it looks, never whether. */
function Arguments({ value }: { value: Json }) {
  const entries = isFields(value) ? Object.entries(value) : [];
  if (!isFields(value) || entries.length > MOST_LAID_OUT) return <Code text={readableJson(value)} />;
  if (entries.length === 0) return <p class="hint">No arguments.</p>;
  const edit = editIn(value);
  return (
    <dl class="arguments">
      {entries
        .filter(([name]) => name !== edit?.to)
        .map(([name, argument]) => (
          <div>
            <dt>
              <Exact text={name === edit?.from ? `${name} → ${edit.to}` : name} />
            </dt>
            <dd>{name === edit?.from ? raw(edit.html) : <Value name={name} value={argument} />}</dd>
          </div>
        ))}
    </dl>
  );
}

function holdsInvisible(value: Json): boolean {
  if (typeof value === "string") return hasInvisible(value);
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([name, inner]) => hasInvisible(name) || holdsInvisible(inner));
}

/** A tool call's whole arguments, laid out for reading. */
export function Call({ args }: { args: Json }) {
  return (
    <div class="call">
      {holdsInvisible(args) && (
        <Notice tone="warn">This call holds invisible characters. Each is shown by its code.</Notice>
      )}
      <Arguments value={args} />
      <Disclosure summary="Raw JSON">
        <Code text={readableJson(args)} />
      </Disclosure>
    </div>
  );
}
