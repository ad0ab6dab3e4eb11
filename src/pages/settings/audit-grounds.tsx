import type { Grounds } from "../../rules/audit.ts";
import { safeText } from "../../rules/visible.ts";
import { Answers } from "../card/outcome.tsx";

const LABELS: [keyof Grounds, string][] = [
  ["rule", "Rule"],
  ["standing", "Standing approval"],
  ["route", "Routed to"],
  ["votes", "Approvals"],
];

export const GroundList = ({ grounds }: { grounds: Grounds }) => (
  <Answers
    said={LABELS.flatMap(([name, label]) => (grounds[name] ? { label, text: safeText(grounds[name]) } : []))}
  />
);
