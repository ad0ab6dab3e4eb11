/** Whether `value` is the number that was written, and not a rounding of it. */
export function survivesParsing(written: string, value: number): boolean {
  return Number.isFinite(value) && magnitude(written) === magnitude(String(value));
}

/** One spelling for each decimal magnitude: 1000, 1e3 and 1000.0 are all "1e3". */
function magnitude(number: string): string {
  const [mantissa = "", exponent = "0"] = number.toLowerCase().split("e");
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first < 0) return "0";
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return `${digits.slice(first, end)}e${Number(exponent) + whole.length - end}`;
}
