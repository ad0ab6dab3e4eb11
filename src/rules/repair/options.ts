import { invalid } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { Name } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";
import { defined, flag, items, optionalText, refuseTooMany, unstringified, word } from "./coerce.ts";
import { type Field, Fields, pathTo, type Report } from "./fields.ts";
import { idsFor } from "./ids.ts";
import { shownKey } from "./spellings.ts";

const LABEL = ["label", "text", "title", "name", "option", "choice", "value"] as const;
const PREVIEW = ["preview", "markdown"] as const;

const RECOMMENDED = /^[([]recommended[)\]]:?|(?:[([]recommended[)\]]|\s[-–—] recommended)$/i;
const INVITATION = /(?:please )?(?:specify|describe|explain|type|enter|write|custom|free[ -]?(?:text|form))/;
const OWN_OTHER = new RegExp(
  `^(?:other|something else)[\\s.…:_,(/–—-]*(?:${INVITATION.source}(?: (?:in|it|below|here|your own|own|answer))*[.…:)]*)?$`,
  "i",
);

interface Draft {
  id: Field;
  label: Field;
  description: Field;
  recommended?: boolean;
}

/** A question's options. The page offers Other itself, so a model's own is left out unless `keepOther`. */
export function repairOptions(list: Field, keepOther: boolean, report: Report): Record<string, unknown>[] {
  const drafts = draftsOf(unstringified(list), report);
  const ids = idsFor(
    drafts.map(({ id }) => id),
    "o",
  );
  const options: Record<string, unknown>[] = [];
  drafts.forEach((draft, at) => {
    const { label, recommended } = readLabel(draft.label);
    if (!keepOther && isShort(label) && OWN_OTHER.test(label)) return;
    // Leaving an option out moves those after it, and a refusal must still name the one that was written.
    const place = pathTo(list.repaired, options.length);
    report.trace({ ...draft.id, repaired: pathTo(place, "id") });
    report.trace({ ...draft.label, repaired: pathTo(place, "label") });
    report.trace({ ...draft.description, repaired: pathTo(place, "description") });
    const description = draft.description.value;
    options.push(defined({ id: ids[at], label, description, recommended: draft.recommended ?? recommended }));
  });
  return options;
}

function draftsOf(list: Field, report: Report): Draft[] {
  if (typeof list.value === "string") {
    if (optionalText(list) === undefined) return [];
    throw invalid(list.written, 'Must be a list, such as ["Yes", "No"].');
  }
  if (!isObject(list.value) || new Fields(list, report).has(["label"])) {
    return items(list, limits.options).map((item) => draftOf(item, report));
  }
  const labelsById = Object.entries(list.value);
  refuseTooMany(list, labelsById.length, limits.options);
  return labelsById.map(([id, value], at) => {
    const item = { value, written: pathTo(list.written, shownKey(id)), repaired: pathTo(list.repaired, at) };
    return { ...draftOf(item, report), id: { ...item, value: id } };
  });
}

function draftOf(item: Field, report: Report): Draft {
  const absent = { ...item, value: undefined };
  if (!isObject(item.value)) return { id: absent, label: item, description: absent };
  const fields = new Fields(item, report);
  const label = fields.take(fields.has(LABEL) ? LABEL : ["label", "description", "id"]);
  const valueIsId =
    fields.has(["value"]) && Name.safeParse(word({ ...item, value: fields.peek(["value"]) })).success;
  const id = fields.take(valueIsId ? ["id", "key", "value"] : ["id", "key"]);
  const described = fields.take(["description", "desc", "detail", "details", "hint", "explanation"]);
  const description = { ...described, value: withPreview(optionalText(described), fields) };
  const recommended = flag(fields.take(["recommended", "isRecommended"])) || undefined;
  fields.warnOfUnread("an option");
  return { id, label, description, recommended };
}

/** Claude's AskUserQuestion may show a sample of each option, which a person needs in order to choose. */
function withPreview(description: unknown, fields: Fields): unknown {
  const preview = fields.peek(PREVIEW);
  if (typeof preview !== "string" || (description !== undefined && typeof description !== "string")) {
    return description;
  }
  const both = description === undefined ? preview : `${description}\n\n${preview}`;
  const most = limits.descriptionChars;
  // A description that is too long by itself is refused, and never cut.
  if (description !== undefined && description.length + "\n\n…".length >= most) return description;
  const fits = both.length <= most;
  const how = fits ? "Shown" : "Cut short, and shown";
  fields.report.warn(fields.take(PREVIEW).written, `${how} as part of the option's description.`);
  return fits ? both : `${both.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

function isShort(label: unknown): label is string {
  return typeof label === "string" && label.length <= 2 * limits.labelChars;
}

function readLabel(field: Field): { label: unknown; recommended: boolean } {
  const label = typeof field.value === "boolean" ? String(field.value) : word(field);
  if (!isShort(label)) return { label, recommended: false };
  const bare = label.trim().replace(RECOMMENDED, "").trim();
  const recommended = bare !== "" && bare !== label.trim();
  return { label: recommended ? bare : label.trim(), recommended };
}
