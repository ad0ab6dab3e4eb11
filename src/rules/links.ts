export const askUrl = (origin: string, id: string): string => `${origin}/asks/${id}`;
export const sessionUrl = (origin: string, id: string): string => `${origin}/sessions/${id}`;
export const taskUrl = (origin: string, id: string): string => `${origin}/tasks/${encodeURIComponent(id)}`;
export const signInUrl = (origin: string, code: string): string => `${origin}/sign-in/${code}`;

/** The secret is in the fragment, which a browser sends to no server: not in a request, and not as Referer. */
export const embedUrl = (origin: string, sessionId: string, secret: string): string =>
  `${origin}/embed/${sessionId}#${secret}`;

export const guestUrl = (origin: string, token?: string): string =>
  `${origin}/guest${token ? `#${token}` : ""}`;
