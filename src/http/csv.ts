import { stringify } from "csv-stringify/sync";
import { download } from "./download.ts";

// Where the list separator is a semicolon or a tab, a spreadsheet starts a cell after one, even inside quotes.
const BEFORE_FORMULA = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

/** One record, in which no cell can run as a formula. */
export const csvLine = (cells: string[]): string =>
  stringify([cells.map((cell) => cell.replace(BEFORE_FORMULA, "$1'"))], {
    quoted: true,
    escape_formulas: true,
    record_delimiter: "windows",
  });

export function csv(rows: AsyncIterable<string[]>, filename: string): Response {
  async function* lines() {
    // Without the byte order mark, Excel does not read it as UTF-8.
    yield "\uFEFF";
    for await (const row of rows) yield csvLine(row);
  }
  return download(lines(), "text/csv", filename);
}
