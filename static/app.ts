import "./app/htmx.ts";
import "./app/clock.ts";
import "./app/copy.ts";

if (!document.body.dataset.base) navigator.serviceWorker?.register("/sw.js").catch(() => {});
