import { Hono } from "hono";
import { readAsk } from "../../actions/read-asks.ts";
import { listAddressees, reassignAsk } from "../../actions/routing.ts";
import type { Ask } from "../../contract/ask.ts";
import { invalid } from "../../contract/errors.ts";
import { GUEST, ReassignInput } from "../../contract/route.ts";
import { type Addressee, GUEST_ADDRESSEE } from "../../rules/ask/routing.ts";
import { accessOf } from "../../rules/audience.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import { addresseesInWords } from "../../rules/card/routing.ts";
import { AddresseeChoices } from "../manage/addressees.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { Done } from "../manage/made.tsx";
import { managePage, onSubmit, param, parseFields, useRefusal, type View } from "../manage/submission.tsx";
import { seeOther } from "../respond.tsx";
import { Button } from "../ui/button.tsx";
import { PageHeader, Panel } from "../ui/panel.tsx";
import type { Web } from "../web.ts";

function ReassignForm({ ask: { id, route }, choices }: { ask: Ask; choices: Addressee[] }) {
  const action = `/asks/${id}/reassign`;
  const { to = [], except = [], quorum = 1 } = route ?? {};
  const votes = `It still needs ${quorum} approvals. Those from people whom you leave out stop counting.`;
  return (
    <ManageForm action={action} buttons={<Button tone="primary">Reassign</Button>}>
      <AddresseeChoices
        legend="Who decides"
        hint={`They are notified, and only they can decide it. ${quorum > 1 ? votes : ""}`}
        name="to"
        choices={choices.filter((choice) => !except.includes(choice.id))}
        ticked={
          useRefusal(action)?.typed.getAll("to") ??
          to.filter((one) => !except.includes(one) && choices.some((choice) => choice.id === one))
        }
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const ask = await readAsk(context, param(c));
  if (!refusal && !ask.actions?.includes("reassign")) return seeOther(c, `/asks/${ask.id}`);
  const guest = ask.guest !== undefined && ask.route?.to.includes(GUEST) ? [GUEST_ADDRESSEE] : [];
  return managePage(
    c,
    { title: "Reassign", section: "inbox" },
    refusal,
    <>
      <PageHeader
        title="Reassign"
        detail={<bdi>{headlineOf(ask)}</bdi>}
        back={{ href: `/asks/${ask.id}`, label: "Back to the ask" }}
      />
      <Panel>
        <ReassignForm ask={ask} choices={[...(await listAddressees(context)), ...guest]} />
      </Panel>
    </>,
  );
};

export const reassignRoutes = new Hono<Web>();

reassignRoutes.get("/asks/:id/reassign", (c) => view(c));

reassignRoutes.post(
  "/asks/:id/reassign",
  onSubmit(view, async (c, form) => {
    const { context } = c.var;
    if (!form.has("to")) throw invalid("to", "Choose at least one person or group.");
    const input = parseFields(ReassignInput, { to: form.getAll("to") }, { to: "Who decides" });
    const { id, agent, route } = await reassignAsk(context, param(c), input);
    if (accessOf(context.actor, { agentId: agent.id, route }) !== "none") return seeOther(c, `/asks/${id}`);
    return done(c, `/asks/${id}/reassigned`, `It is for ${addresseesInWords(input.to, route?.names ?? {})}.`);
  }),
);

// Where someone lands who has given away an ask that they may then not read.
reassignRoutes.get("/asks/:id/reassigned", (c) =>
  managePage(
    c,
    { title: "Reassigned", section: "inbox" },
    undefined,
    <>
      <PageHeader title="Reassigned" back={{ href: "/", label: "Inbox" }} />
      <Done />
      <p class="hint">You are not among its people any more, so it has left your inbox.</p>
    </>,
  ),
);
