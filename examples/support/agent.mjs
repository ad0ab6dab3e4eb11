// The shop's support agent, scripted. It asks a customer what went wrong, and then for a refund.
//
//   HOLDPOINT_URL=… HOLDPOINT_KEY=… node examples/support/agent.mjs cust_42
import { Holdpoint } from "holdpoint";

const guest = process.argv[2] ?? "cust_42";
const hp = new Holdpoint();

const reply = await hp.ask({
  guest,
  context: "Sorry to hear about order **A-1042**. Two quick questions, and we will put it right.",
  questions: [
    { id: "fault", question: "What went wrong?", options: ["It arrived damaged", "It never came"] },
    {
      id: "remedy",
      question: "What would you like?",
      allowOther: false,
      options: [
        { label: "A refund", description: "€42.00, back to your card" },
        { label: "A replacement", description: "It ships tomorrow" },
      ],
    },
  ],
});
await reply.confirm();

if (reply.ask.outcome.answers?.remedy.labels[0] === "A refund") {
  // The shop's policy decides who approves: a member, or the customer if its rule routes to "guest".
  const refund = hp.guard("refund", ({ order }) => console.log(`Refunded ${order}`), {
    title: "Refund €42.00 to your card",
    guest,
  });
  await refund({ order: "A-1042", cents: 4200 });
}
