function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => `${row[column]}`.length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => `${cell}`.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

const RATIOS = [
  ["socketVsFloor", "Cycles/s over the socket", "the floor", "at least", 0.6],
  ["socketWakeVsFloor", "Answer to wake over the socket, p50", "the floor", "at most", 1.5],
  ["runningVsWorkflows", "Cycles/s in running sessions", "Workflows", "at least", 2.5],
  ["newVsWorkflows", "Cycles/s with a new session each", "Workflows", "at least", 1.5],
  ["wakeVsFloor", "Answer to wake, p50", "the floor", "at most", 2],
  ["wakeVsWorkflows", "Answer to wake, p50", "Workflows", "at most", 1],
];

const HEADINGS = [
  "Cycles/s, running",
  "Cycles/s, new",
  "Wake p50, ms",
  "Wake p95, ms",
  "CPU ms, running",
  "CPU ms, new",
];
const MOST_ROWS = { running: 25, new: 35 };

function* targets(results) {
  const { figures, rows, parked, scale } = results;
  for (const [key, measure, other, bound, target] of figures ? RATIOS : []) {
    const met = bound === "at least" ? results[key] >= target : results[key] <= target;
    yield [measure, `${results[key]}× ${other}`, `${bound} ${target}×`, met];
  }
  for (const [session, { total, objects, alarms, d1 }] of Object.entries(rows ?? {})) {
    yield [
      `Rows written by a cycle, ${session} session`,
      `${total} (object ${objects}, alarms ${alarms}, D1 ${d1})`,
      `at most ${MOST_ROWS[session]}`,
      total <= MOST_ROWS[session],
    ];
  }
  if (results.disk) {
    const { objects, d1, total } = results.disk.atRest;
    yield [
      "Disk for an ask with no session",
      `${total} bytes (object ${objects}, D1 ${d1})`,
      "under 10 KB",
      total < 10_000,
    ];
  }
  if (parked) {
    const { waits, woke, shed, peakGigabytes } = parked;
    yield [
      `${waits} parked waits`,
      `${woke} woke, ${peakGigabytes} GB, ${shed} shed`,
      "all, in 1 GB",
      woke === waits && peakGigabytes <= 1,
    ];
  }
  for (const [name, { small, large, ratio }] of Object.entries(scale?.times ?? {})) {
    yield [
      `${name}, ${scale.large} settled asks against ${scale.small}`,
      `${ratio}× (${large} ms, ${small} ms)`,
      "at most 1.5×",
      ratio <= 1.5,
    ];
  }
}

export function report(results) {
  const peers = Object.entries(results.figures ?? {}).map(([name, figures]) => [
    name,
    ...Object.values(figures).map((figure) => figure ?? ""),
  ]);
  const verdicts = [...targets(results)].map((row) => [...row.slice(0, 3), row[3] ? "met" : "MISSED"]);
  return [
    ...(peers.length > 0 ? [table([["", ...HEADINGS], ...peers])] : []),
    table([["Measure", "Result", "Target", ""], ...verdicts]),
  ].join("\n\n");
}
