import { StarterSetName } from "../../contract/policy-editing.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";
import { hasStarterSet } from "../../rules/policy/editing.ts";
import { STARTER_SETS } from "../../rules/policy/starter-sets.ts";
import { FoldedForm, Group, RowAction } from "../manage/controls.tsx";
import { useValues } from "../manage/submission.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field } from "../ui/field.tsx";
import { Row, Rows, Section } from "../ui/panel.tsx";
import { VERBATIM } from "./frame.tsx";

export function StarterSets({ action, rules }: { action: string; rules: ToolPolicy }) {
  const values = useValues(action);
  const missing = StarterSetName.options.filter((set) => !hasStarterSet(rules, set));
  return (
    <Section title="Starter sets">
      <div class="with-replay">
        <Rows>
          {StarterSetName.options.map((set) => (
            <Row title={STARTER_SETS[set].title} detail={STARTER_SETS[set].description}>
              {missing.includes(set) ? (
                <RowAction action={`${action}/${set}`} verb="Add" of={STARTER_SETS[set].title} />
              ) : (
                <Badge tone="good">Added</Badge>
              )}
            </Row>
          ))}
        </Rows>
      </div>
      <p class="hint aside">Each comes with rules that still ask about secrets and risky options.</p>
      <div class="aside">
        <FoldedForm
          summary="Add them for one folder only"
          action={action}
          buttons={<Button>Add for this folder</Button>}
        >
          <Group legend="Sets">
            {StarterSetName.options.map((set) => (
              <Choice
                label={STARTER_SETS[set].title}
                name="starterSets"
                value={set}
                checked={values.has("starterSets", set)}
              />
            ))}
          </Group>
          <Field
            label="Folder"
            hint="They allow nothing that names a file outside it."
            name="folder"
            value={values.text("folder")}
            placeholder="/home/ada/shop"
            required
            {...VERBATIM}
          />
        </FoldedForm>
      </div>
    </Section>
  );
}
