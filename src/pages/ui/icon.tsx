const RING = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0Z";

const PATHS = {
  inbox:
    "M3 13h5l1.5 3h5l1.5-3h5M3 13l2.7-7.3A1 1 0 0 1 6.6 5h10.8a1 1 0 0 1 .9.7L21 13v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1Z",
  runs: "M3 12h4l2.5-6.5 5 13L17 12h4",
  tasks: "m3.5 7 2 2L9 5.5M3.5 16.5l2 2L9 15m4-7.5h8M13 17h8",
  agents: "M12 4v3M7 7h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3Zm2.5 5v2m5-2v2",
  settings:
    "M4 7h9m5 0h2M4 17h2m5 0h9M18 7a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0Zm-7 10a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0Z",
  leave: "M10 5H6a1 1 0 0 0-1 1v12a1 1 0 0 0 1 1h4m6-11 4 4-4 4m4-4H10",
  back: "m14 6-6 6 6 6",
  next: "m10 6 6 6-6 6",
  check: "m5 12.5 4.5 4.5L19 7.5",
  cross: "m6.5 6.5 11 11m0-11-11 11",
  dash: "M6 12h12",
  clock: `${RING}M12 7.5V12l3 2`,
  info: `${RING}M12 11v5m0-8v.01`,
  alert: `${RING}M12 8v5m0 3v.01`,
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2.9-1.2 1.6m0 3.2v.01`,
  approval: "m12 3 7.5 3v5.5c0 4.5-3 8-7.5 9.5-4.5-1.5-7.5-5-7.5-9.5V6Zm-3 9 2.2 2.2L15 10",
  assist: `${RING}M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0ZM5.6 5.6l3.6 3.6m5.6 5.6 3.6 3.6m0-12.8-3.6 3.6m-5.6 5.6-3.6 3.6`,
  secret: "M6 11h12a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1Zm2 0V8a4 4 0 0 1 8 0v3",
  note: "M5 5h14a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1h-8l-4 3v-3H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1Z",
  play: "m8 5.5 10 6.5-10 6.5Z",
  copy: "M10 9h9a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1v-9a1 1 0 0 1 1-1Zm5-4a1 1 0 0 0-1-1H5a1 1 0 0 0-1 1v9a1 1 0 0 0 1 1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
