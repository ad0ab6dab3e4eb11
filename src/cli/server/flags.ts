import { InvalidArgumentError, Option } from "commander";

export interface ServeFlags {
  port: number;
  host: string;
  data: string;
  publicUrl?: string;
  allowPrivateWebhooks?: boolean;
  askRate?: number;
  json?: boolean;
}

export function dataOption(): Option {
  return new Option("--data <dir>", "the folder that holds everything the server stores")
    .env("HOLDPOINT_DATA")
    .default(".holdpoint");
}

export function parseOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give an address with no path, such as https://holdpoint.example.com.");
}
