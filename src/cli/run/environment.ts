/** With these, an agent could answer its own asks. */
const CREDENTIALS = ["HOLDPOINT_TOKEN", "HOLDPOINT_SETUP_TOKEN", "HOLDPOINT_SECRET_KEY"];
const MEMBER_TOKEN = /\bhpm_\S{16,}/;
/** A shorter value could be in another variable by chance. */
const TELLING_CHARS = 16;

/** The variables that a supervised command may inherit: none that holds one of those, under whatever name. */
export function inheritable(env: NodeJS.ProcessEnv): [name: string, value: string | undefined][] {
  const values = CREDENTIALS.map((name) => env[name] ?? "").filter(({ length }) => length >= TELLING_CHARS);
  const holdsOne = (text: string) => MEMBER_TOKEN.test(text) || values.some((value) => text.includes(value));
  return Object.entries(env).filter(
    ([name, value = ""]) => !CREDENTIALS.includes(name) && name !== "HOLDPOINT_RESUMED" && !holdsOne(value),
  );
}
