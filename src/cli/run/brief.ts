import { basename } from "node:path";
import { MARKER_INSTRUCTION } from "../../rules/markers.ts";

const PLACE = "{brief}";
/** Linux refuses one argument of 128 KiB. */
const ARGUMENT_BYTES = 100_000;

/** What the command is told: how to ask, and then the task's own brief. */
export function composeBrief(task: string, taskBrief: string, secretNames: string[]): string {
  const secrets = `A person has provided these environment variables. Never print them: ${secretNames.join(", ")}.`;
  const parts = [
    `# Task ${task}`,
    "When you need a person to decide something, do not guess. Do what you can without it, then end your reply with one line for each decision, in plain text and in this form:",
    MARKER_INSTRUCTION,
    "You will be run again with the answers. Do not ask again what is answered below.",
    ...(secretNames.length > 0 ? [secrets] : []),
    taskBrief,
  ];
  return parts.join("\n\n").replaceAll("\0", "");
}

/** In a script, the brief is read at run time and never pasted, so nothing in it can be taken for code. */
function placeInScript(script: string, reader: string): string {
  const read = `$(${reader})`;
  const spelling = { "": `"${read}"`, '"': read, "'": `'"${read}"'` };
  let quote: keyof typeof spelling = "";
  let placed = "";
  for (let at = 0; at < script.length; at++) {
    const char = script.charAt(at);
    if (script.startsWith(PLACE, at)) {
      placed += spelling[quote];
      at += PLACE.length - 1;
    } else if (char === "\\" && quote !== "'") {
      placed += char + script.charAt(++at);
    } else {
      if (char === quote) quote = "";
      else if (quote === "" && (char === '"' || char === "'")) quote = char;
      placed += char;
    }
  }
  return placed;
}

/** Where the script is in `sh -c SCRIPT`, even behind `env` or `timeout`. It is -1 if there is none. */
function scriptIndex(command: string[]): number {
  const shell = command.findIndex((word) => /^(ba|da|z|k|a)?sh$/.test(basename(word)));
  const flag = shell < 0 ? -1 : command.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return flag < 0 ? -1 : flag + 1;
}

/** The command with the brief in place of each `{brief}`. One too long for an argument is pointed to instead. */
export function placeBrief(command: string[], brief: string, file: string): string[] {
  const pointer = "Your brief is too long to give here. Before anything else, read all of the file";
  const fits = Buffer.byteLength(brief) <= ARGUMENT_BYTES;
  const script = scriptIndex(command);
  return command.map((word, at) => {
    if (at === script)
      return placeInScript(word, fits ? 'cat "$HOLDPOINT_BRIEF"' : `echo ${pointer} "$HOLDPOINT_BRIEF"`);
    return word.replaceAll(PLACE, () => (fits ? brief : `${pointer} ${file}`));
  });
}
