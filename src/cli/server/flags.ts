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

export function wholeNumberUpTo(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${max}.`);
  };
}

export function parseOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give an address with no path, such as https://holdpoint.example.com.");
}
