// The service worker, served as /sw.js. It stores no page: what a person may see is decided at each request.
import "./sw/offline.ts";
import "./sw/push.ts";
