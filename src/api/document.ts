import { openApiDocument } from "./openapi.ts";
import { endpoints } from "./routes/index.ts";

/** It takes more CPU than a request may use on Cloudflare's free plan, so the build puts its result here. */
export const openApiJson = (): string => JSON.stringify(openApiDocument(endpoints));
