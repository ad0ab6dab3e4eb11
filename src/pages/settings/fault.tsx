import { Notice } from "../ui/notice.tsx";

/** Where a script says why its button did not work. */
export const Fault = () => (
  <div data-fault hidden>
    <Notice tone="danger" />
  </div>
);
