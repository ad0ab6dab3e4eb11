// Widths are percentages and heights are pixels, so the bars fit any screen while the labels keep their size.
const HEIGHT = 132;
const TOP = 10;
const BASE = TOP + HEIGHT;

export interface Bar {
  label: string;
  /** Shown on hover. */
  title: string;
  /** From the bottom up. Each is drawn in the colour of its class. */
  parts: { kind: string; value: number }[];
}

interface ChartProps {
  description: string;
  bars: Bar[];
  /** Round values for the middle line, smallest first. The top line is twice it. */
  steps: number[];
  format: (value: number) => string;
}

const heightOf = ({ parts }: Bar) => parts.reduce((sum, { value }) => sum + value, 0);

export function BarChart({ description, bars, steps, format }: ChartProps) {
  const highest = Math.max(...bars.map(heightOf));
  const step = steps.find((one) => 2 * one >= highest) ?? Math.ceil(highest / 2);
  const pixels = (value: number) => (value / (2 * step)) * HEIGHT;
  const slot = 100 / bars.length;
  const percent = (slots: number) => `${(slots * slot).toFixed(2)}%`;
  const middle = (bars.length - 1) >> 1;
  const height = BASE + 22;
  return (
    <div class="chart" role="img" aria-label={description}>
      <svg width="46" height={height} aria-hidden="true">
        {[0, step, 2 * step].map((value) => (
          <text x="40" y={BASE - pixels(value) + 4} text-anchor="end">
            {value === 0 ? "0" : format(value)}
          </text>
        ))}
      </svg>
      <svg width="100%" height={height} aria-hidden="true">
        {[TOP, TOP + HEIGHT / 2, BASE].map((y) => (
          <line x1="0" x2="100%" y1={y} y2={y} />
        ))}
        {bars.map((bar, at) => {
          let y = BASE;
          return (
            <g>
              <title>{`${bar.label}: ${bar.title}`}</title>
              {bar.parts
                .filter(({ value }) => value > 0)
                .map(({ kind, value }) => {
                  // One denial among thousands of calls must still show.
                  const size = Math.max(pixels(value), 2);
                  y -= size;
                  return (
                    <rect
                      class={kind}
                      x={percent(at + 0.12)}
                      width={percent(0.76)}
                      y={y.toFixed(1)}
                      height={size.toFixed(1)}
                    />
                  );
                })}
            </g>
          );
        })}
        {bars.length > 1 && (
          <text x="0" y={height - 4}>
            {bars[0]?.label}
          </text>
        )}
        {bars.length > 4 && (
          <text x={percent(middle + 0.5)} y={height - 4} text-anchor="middle">
            {bars[middle]?.label}
          </text>
        )}
        <text x="100%" y={height - 4} text-anchor="end">
          {bars.at(-1)?.label}
        </text>
      </svg>
    </div>
  );
}
