// A rule's route as a form's fields, and back.
import { invalid } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { Route } from "../../contract/route.ts";
import { type Addressee, combinedRoute, normalized } from "../../rules/ask/routing.ts";
import { isSame } from "../../rules/changes.ts";
import { AddresseeChoices } from "../manage/addressees.tsx";
import { numberIn } from "../manage/deadline.tsx";
import { field, parseFields, useRefusal } from "../manage/submission.tsx";
import { Field } from "../ui/field.tsx";
import { Disclosure } from "../ui/panel.tsx";

const LABELS = {
  to: "Only these decide",
  except: "Except",
  quorum: "Approvals needed",
  escalate: "Escalation",
};

const minutesIn = (seconds: number) => String(Number((seconds / 60).toFixed(3)));

function fieldsOf(route: Route | undefined): URLSearchParams {
  const fields = new URLSearchParams({ quorum: String(route?.quorum ?? 1) });
  const add = (name: string, addressees?: string[]) => {
    for (const one of normalized(addressees)) fields.append(name, one);
  };
  add("to", route?.to);
  add("except", route?.except);
  for (const [at, { after, to }] of (route?.escalate ?? []).entries()) {
    fields.set(`after${at}`, minutesIn(after));
    add(`escalate${at}`, to);
  }
  return fields;
}

const STEPS = Array.from({ length: limits.escalations }, (_, at) => at);

export function RouteFields({
  action,
  route,
  choices,
}: {
  action: string;
  route?: Route;
  choices: Addressee[];
}) {
  const values = useRefusal(action)?.typed ?? fieldsOf(route);
  const list = (name: string) => ({ name, choices, ticked: values.getAll(name) });
  const isSet = (at: number) => values.has(`escalate${at}`) || field(values, `after${at}`) !== "";
  return (
    <Disclosure summary="Who decides" open={values.has("to") || values.has("except") || isSet(0)}>
      <AddresseeChoices
        legend={LABELS.to}
        hint="For a rule that asks. With nobody ticked, everyone who answers for the agent may decide."
        {...list("to")}
      />
      <Field
        label={LABELS.quorum}
        hint="From different people. Any one of them can reject."
        name="quorum"
        inputmode="numeric"
        value={field(values, "quorum")}
      />
      <Disclosure summary="Leave someone out" open={values.has("except")}>
        <AddresseeChoices
          legend={LABELS.except}
          hint="They never count, even if they are in a group above."
          {...list("except")}
        />
      </Disclosure>
      {STEPS.slice(0, STEPS.findLastIndex(isSet) + 2).map((at) => (
        <Disclosure summary={isSet(at) ? `Escalation ${at + 1}` : "Add an escalation"} open={isSet(at)}>
          <Field
            label="Minutes after the ask"
            hint="To remove it, empty this and untick everyone."
            name={`after${at}`}
            inputmode="decimal"
            value={field(values, `after${at}`)}
          />
          <AddresseeChoices legend="Also ask" {...list(`escalate${at}`)} />
        </Disclosure>
      ))}
    </Disclosure>
  );
}

function readEscalation(form: URLSearchParams, at: number) {
  const [minutes, to] = [field(form, `after${at}`), form.getAll(`escalate${at}`)];
  if (minutes === "" && to.length === 0) return [];
  const after = Math.round(numberIn(minutes) * 60);
  if (!(after >= 1 && after <= limits.deadlineSeconds))
    throw invalid(`after${at}`, `Escalation ${at + 1}: Give a number of minutes, up to 30 days.`);
  if (to.length === 0) throw invalid(`after${at}`, `Escalation ${at + 1}: Tick whom it adds.`);
  return { after, to };
}

/** A route that means the same as the stored one is kept as it was written. */
export function readRoute(form: URLSearchParams, stored: Route | undefined): Route | undefined {
  if (!form.has("quorum")) return stored;
  const [to, except] = [form.getAll("to"), form.getAll("except")];
  const quorum = Number(field(form, "quorum") || 1);
  const escalate = STEPS.flatMap((at) => readEscalation(form, at));
  const rest = {
    ...(except.length > 0 && { except }),
    ...(quorum !== 1 && { quorum }),
    ...(escalate.length > 0 && { escalate }),
  };
  if (to.length === 0 && Object.keys(rest).length === 0) return undefined;
  if (to.length === 0) throw invalid("to", `${LABELS.to}: Tick someone, or clear the rest of “Who decides”.`);
  const typed = parseFields(Route, { to, ...rest }, LABELS);
  return isSame(meaningOf(typed), meaningOf(stored)) ? stored : typed;
}

function meaningOf(route: Route | undefined) {
  const { to = [], except = [], quorum, escalate = [] } = combinedRoute(route, undefined) ?? {};
  return [to.sort(), except.sort(), quorum, escalate.map((step) => [step.after, step.to.sort()])];
}
