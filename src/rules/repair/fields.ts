import { type FieldError, invalid } from "../../contract/errors.ts";
import { isObject } from "../is-object.ts";
import { ValueBudget } from "../many-values.ts";
import { folded, shownKey } from "./spellings.ts";

const WARNINGS_SHOWN = 50;

/** A field's own name, then the other names that callers give it. */
export type Spellings = readonly [string, ...string[]];

/** A value, with its path as the caller wrote it and its path in the repaired ask. */
export interface Field {
  value: unknown;
  written: string;
  repaired: string;
}

export const pathTo = (parent: string, key: string | number) => (parent ? `${parent}.${key}` : `${key}`);

/** What one repair has to tell its caller. */
export class Report {
  readonly #warnings: string[] = [];
  readonly #writtenPaths = new Map<string, string>();
  #unshown = 0;
  /** One for the whole repair, which also reads objects that were sent as strings. */
  readonly #budget = new ValueBudget();

  get warnings(): string[] {
    return this.#unshown ? [...this.#warnings, `${this.#unshown} more fields were ignored.`] : this.#warnings;
  }

  warn(path: string, message: string): void {
    if (this.#warnings.length < WARNINGS_SHOWN) this.#warnings.push(`${path}: ${message}`);
    else this.#unshown++;
  }

  keysOf(object: Record<string, unknown>, path: string): string[] {
    return this.#budget.keysOf(object, path);
  }

  trace(field: Field): Field {
    if (field.written !== field.repaired) this.#writtenPaths.set(field.repaired, field.written);
    else this.#writtenPaths.delete(field.repaired);
    return field;
  }

  asWritten({ path, message }: FieldError): FieldError {
    return { path: this.#writtenPaths.get(path) ?? path, message };
  }
}

/** One object of a caller's, read by any spelling of its keys. A null is a field left out. */
export class Fields {
  readonly report: Report;
  readonly #object: Record<string, unknown>;
  readonly #written: string;
  readonly #repaired: string;
  readonly #unread: Set<string>;
  readonly #keys = new Map<string, string>();
  #bareKey: string | undefined;

  constructor({ value, written, repaired }: Field, report: Report, unread?: Set<string>) {
    if (!isObject(value)) throw invalid(written, "Must be a JSON object.");
    this.report = report;
    this.#object = value;
    this.#written = written;
    this.#repaired = repaired;
    this.#unread = unread ?? new Set(report.keysOf(value, written).filter((key) => value[key] != null));
    for (const key of this.#unread) this.#keys.set(folded(key), key);
  }

  /** Bare text where an object belongs, read as that object's main field. */
  static ofText(text: Field, key: string, report: Report): Fields {
    const fields = new Fields({ ...text, value: { [key]: text.value } }, report);
    fields.#bareKey = key;
    return fields;
  }

  /** The same object, for fields that belong further down in the repaired ask. */
  movedTo(repaired: string): Fields {
    return new Fields({ value: this.#object, written: this.#written, repaired }, this.report, this.#unread);
  }

  get isRoot(): boolean {
    return this.#written === "";
  }

  get unread(): string[] {
    return [...this.#unread];
  }

  peek(spellings: Spellings): unknown {
    const key = this.#keyFor(spellings);
    return key === undefined ? undefined : this.#object[key];
  }

  has(spellings: Spellings): boolean {
    return this.#keyFor(spellings) !== undefined;
  }

  take(spellings: Spellings): Field {
    const key = this.#keyFor(spellings);
    if (key !== undefined) this.#unread.delete(key);
    const name = key === undefined ? spellings[0] : shownKey(key);
    return this.report.trace({
      value: key === undefined ? undefined : this.#object[key],
      written: name === this.#bareKey ? this.#written : pathTo(this.#written, name),
      repaired: pathTo(this.#repaired, spellings[0]),
    });
  }

  /** For a name that callers also use for data of their own, which stays unread. */
  takeIf(name: string, isOurs: (value: unknown) => boolean): unknown {
    return isOurs(this.peek([name])) ? this.take([name]).value : undefined;
  }

  warnOfUnread(what: string): void {
    for (const key of this.#unread) {
      this.report.warn(pathTo(this.#written, shownKey(key)), `Ignored, since ${what} does not use it.`);
    }
  }

  #keyFor(spellings: Spellings): string | undefined {
    if (this.#unread.size === 0) return undefined;
    for (const spelling of spellings) {
      const key = this.#unread.has(spelling) ? spelling : this.#keys.get(foldedSpelling(spelling));
      if (key !== undefined && this.#unread.has(key)) return key;
    }
    return undefined;
  }
}

/** Holds our own spellings alone, so it stays small. */
const foldedSpellings = new Map<string, string>();

function foldedSpelling(spelling: string): string {
  const known = foldedSpellings.get(spelling) ?? folded(spelling);
  foldedSpellings.set(spelling, known);
  return known;
}
