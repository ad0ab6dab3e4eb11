import { claude } from "./claude.ts";
import { codex } from "./codex.ts";

export const clients = { claude, codex };
export type ClientName = keyof typeof clients;
