import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { isFiller, isPlaceholder } from "./values.ts";

// Left on, it keeps a mark for every rule of every run.
secretLintProfiler.setEnabled(false);

const RULE_PREFIX = "@secretlint/secretlint-rule-";

const config = {
  rules: rules
    // With this rule, the words "secretlint-disable" in a text would switch the check off.
    .filter((rule) => rule.meta.id !== `${RULE_PREFIX}filter-comments`)
    .map((rule) => ({ id: rule.meta.id, rule })),
};

/** Each pattern of the preset needs one of these, so most sentences skip it. */
const MAY_MATCH =
  /[A-Za-z]_|_auth|:\/\/|(?:xox.|xapp|sk|glpat|tskey)-|-----|SG\.|hv[sbr]\.|[A-Za-z0-9/+=]{20}/;

/** Secretlint compares every finding with every other, so it sees a long text a window at a time. */
const WINDOW_CHARS = 8192;
const OVERLAP_CHARS = 2048;

/** The kind of the first credential that secretlint's recommended rules find. */
export async function secretlintFinding(text: string): Promise<string | null> {
  for (
    let start = 0;
    start === 0 || start + OVERLAP_CHARS < text.length;
    start += WINDOW_CHARS - OVERLAP_CHARS
  ) {
    const content = text.slice(start, start + WINDOW_CHARS);
    if (!MAY_MATCH.test(content)) continue;
    const { messages } = await lintSource({
      source: { content, filePath: "text.txt", ext: ".txt", contentType: "text" },
      options: { config, noPhysicFilePath: true },
    });
    const found = messages.find(({ range }) => !isExample(content.slice(range[0], range[1])));
    if (found) return `a credential (${found.ruleId.slice(RULE_PREFIX.length)})`;
  }
  return null;
}

/** The preset also reports `_authToken=<token>`, `xoxb-your-token` and `postgres://app:***@db`. */
function isExample(found: string): boolean {
  const given = /^_authToken=\s*(\S*)|:\/\/[^:]{0,256}:([^@]{0,256})@/.exec(found);
  if (given) return isPlaceholder((given[1] ?? given[2] ?? "").replace(/^["'`]|["'`.,]{1,3}$/g, ""));
  return found.length < 20 || isFiller(found);
}
