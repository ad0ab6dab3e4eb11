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

function* targets(results) {
  const { figures, rows, parked, scale } = results;
  if (figures) {
    const { runningVsWorkflows, newVsWorkflows, wakeVsWorkflows, wakeVsFloor } = results;
    yield [
      "Cycles/s in running sessions",
      `${runningVsWorkflows}× Workflows`,
      "at least 1.5×",
      runningVsWorkflows >= 1.5,
    ];
    yield [
      "Cycles/s with a new session each",
      `${newVsWorkflows}× Workflows`,
      "at least 1×",
      newVsWorkflows >= 1,
    ];
    yield ["Answer to wake, p50", `${wakeVsWorkflows}× Workflows`, "below 1×", wakeVsWorkflows < 1];
    yield ["Answer to wake, p50", `${wakeVsFloor}× the floor`, "at most 2×", wakeVsFloor <= 2];
  }
  for (const [session, { total, objects, alarms, d1 }] of Object.entries(rows ?? {})) {
    yield [
      `Rows written by a cycle, ${session} session`,
      `${total} (object ${objects}, alarms ${alarms}, D1 ${d1})`,
      "at most 40",
      total <= 40,
    ];
  }
  if (parked) {
    const { waits, woke, shed, peakGigabytes } = parked;
    yield [
      `${waits} parked waits`,
      `${woke} woke, ${peakGigabytes} GB, ${shed} shed`,
      "all, in 1.5 GB",
      woke === waits && peakGigabytes <= 1.5,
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
    ...Object.values(figures),
  ]);
  const verdicts = [...targets(results)].map((row) => [...row.slice(0, 3), row[3] ? "met" : "MISSED"]);
  return [
    ...(peers.length > 0
      ? [table([["", "Cycles/s, running", "Cycles/s, new", "Wake p50, ms", "Wake p95, ms"], ...peers])]
      : []),
    table([["Measure", "Result", "Target", ""], ...verdicts]),
  ].join("\n\n");
}
