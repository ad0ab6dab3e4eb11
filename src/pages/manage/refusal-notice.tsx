import type { Problem } from "../../contract/errors.ts";
import { explain } from "../errors.tsx";
import { Notice } from "../ui/notice.tsx";
import { Confirmation, Unconfirmed } from "./confirmation.tsx";

/** Each fault names its field, and `static/manage.ts` moves it there. */
function Faults({ problem }: { problem: Problem }) {
  const faults = problem.code === "invalid" && problem.body.errors;
  if (!faults) return <Notice tone="danger">{explain(problem)}</Notice>;
  return (
    <>
      {[...Map.groupBy(faults, ({ path }) => path.split(".")[0])].map(([name, own]) => (
        <div data-field={name}>
          <Notice tone="danger">{[...new Set(own.map(({ message }) => message))].join(" ")}</Notice>
        </div>
      ))}
    </>
  );
}

/** Why a form was turned back. */
export function RefusalNotice({ problem }: { problem: Problem }) {
  return (
    <div class="refusal stack" tabindex={-1} autofocus>
      {problem instanceof Unconfirmed ? <Confirmation of={problem} /> : <Faults problem={problem} />}
    </div>
  );
}
