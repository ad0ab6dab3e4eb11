import { invalid } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { Field, Select } from "../ui/field.tsx";
import { Group } from "./controls.tsx";
import { field, type Values } from "./submission.tsx";

const UNITS = new Map([
  ["days", 86_400],
  ["hours", 3600],
  ["minutes", 60],
  ["seconds", 1],
]);

/** In the largest unit that it is a whole number of. */
export function deadlineValues(seconds: number | null): [string, string][] {
  if (seconds === null) return [["unit", "hours"]];
  const [unit, size] = [...UNITS].find(([, size]) => seconds % size === 0) ?? ["seconds", 1];
  return Object.entries({ deadline: String(seconds / size), unit });
}

/** Half the world writes a decimal comma. */
export const numberIn = (text: string): number => Number(text.replace(/,(\d{1,2})$/, ".$1"));

export function readDeadline(form: URLSearchParams): number | null {
  const amount = field(form, "deadline");
  if (amount === "") return null;
  const seconds = Math.round(numberIn(amount) * (UNITS.get(field(form, "unit")) ?? Number.NaN));
  if (seconds >= 1 && seconds <= limits.deadlineSeconds) return seconds;
  throw invalid(
    "deadline",
    "Default deadline: Give a number between 1 second and 30 days, or leave it empty.",
  );
}

export function DeadlineField({ values, otherwise }: { values: Values; otherwise: string }) {
  const hint = `For questions and approvals that set none. An expiry is never a yes. ${otherwise}`;
  return (
    <Group legend="Default deadline" hint={hint}>
      <div class="pair">
        <Field
          label="Amount"
          hideLabel
          name="deadline"
          inputmode="decimal"
          placeholder="None"
          value={values.text("deadline")}
        />
        <Select
          label="Unit"
          hideLabel
          name="unit"
          value={values.text("unit")}
          options={[...UNITS.keys()].map((unit) => [unit, unit])}
        />
      </div>
    </Group>
  );
}
