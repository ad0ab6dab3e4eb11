import type { Role } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { Group } from "../manage/controls.tsx";
import { Made } from "../manage/made.tsx";
import type { Values } from "../manage/submission.tsx";
import { Choice, Field } from "../ui/field.tsx";

export const ROLES: Record<Role, string> = { owner: "Owner", admin: "Admin", member: "Member" };

const GIVEN_ROLES = [
  ["member", "Answers their own agents, and those that they respond for."],
  ["admin", "Answers every agent, and manages the workspace."],
] as const;

export function MemberFields({ values, fixedRole }: { values: Values; fixedRole?: boolean }) {
  return (
    <>
      <Field
        label="Name"
        name="name"
        value={values.text("name")}
        required
        maxlength={limits.displayNameChars}
        autocomplete="off"
        dir="auto"
      />
      {!fixedRole && (
        <Group legend="Role">
          {GIVEN_ROLES.map(([role, hint]) => (
            <Choice
              type="radio"
              label={ROLES[role]}
              hint={hint}
              name="role"
              value={role}
              checked={values.has("role", role)}
            />
          ))}
        </Group>
      )}
    </>
  );
}

export const MadeLink = () => (
  <Made from="link" label="sign-in link" qr>
    Send it to them privately, or let them scan it. It works once, within seven days, and is not shown again.
  </Made>
);
