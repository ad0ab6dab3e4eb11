// In each list the more specific comes first, since browsers name their ancestors too.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrom|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Mac: /Macintosh/,
  Windows: /Windows/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

/** A name by which a person will know this browser in a list, such as "Safari on iPhone". */
export function deviceName(userAgent = ""): string {
  const first = (known: Record<string, RegExp>) =>
    Object.keys(known).find((name) => known[name]?.test(userAgent));
  return [first(BROWSERS) ?? "Browser", first(SYSTEMS)].filter(Boolean).join(" on ");
}
