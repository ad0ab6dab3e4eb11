import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const clients = { claude, codex, gemini, opencode };
export type ClientName = keyof typeof clients;
