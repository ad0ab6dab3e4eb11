/** A rule for Bash with one `command` condition. */
export const runs = (value, verdict, more = {}) => ({
  tool: "Bash",
  when: [{ path: "command", op: "command", value }],
  verdict,
  ...more,
});

/** An approval for a shell call, in the session "work". */
export const bash = (command, more = {}) => ({
  kind: "approval",
  session: "work",
  tool: { name: "Bash", arguments: { command, ...more } },
});

export const remembering = (offer, duration: string | number = "session") => ({
  action: "approve",
  remember: { offer, for: duration },
});
