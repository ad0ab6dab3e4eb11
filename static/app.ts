import "./app/copy.ts";
import "./app/forms.ts";
import "./app/keys.ts";
import "./app/live.ts";
import "./app/sending.ts";
import "./app/slips.ts";
import "./app/triage.ts";

if (!document.body.dataset.base) navigator.serviceWorker?.register("/sw.js").catch(() => {});
