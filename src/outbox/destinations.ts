/** D1, and through it the pages and the couriers. */
export const RECORDS = "records";

/** Lists follow within a second, and changes that come this close together share one write. */
export const RECORDS_DELAY = 150;

export const addressOf = (kind: string, id: string): string => `${kind}:${id}`;

export function parseAddress(destination: string): { kind: string; id: string } {
  const colon = destination.indexOf(":");
  return colon < 0
    ? { kind: destination, id: "" }
    : { kind: destination.slice(0, colon), id: destination.slice(colon + 1) };
}
