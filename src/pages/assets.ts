import { Hono } from "hono";
import { assets } from "./assets.generated.ts";
import { compressionFor } from "./compress.ts";
import type { Web, WebContext } from "./web.ts";

export type AssetName = keyof typeof assets;

/** The address changes with the content, so a browser may keep it for good. */
export const assetUrl = (name: AssetName): string => assets[name].url;

export const CANVAS = { light: "#f6f5f1", dark: "#141412" };

function serve(c: WebContext, name: AssetName, cacheControl: string): Response {
  const { type, encoding, body } = assets[name];
  const headers = { "Content-Type": type, "Cache-Control": cacheControl };
  if (encoding === "base64") return new Response(Buffer.from(body, encoding), { headers });
  return new Response(body, { headers: { ...headers, ...compressionFor(c.req.raw) } });
}

const icon = (name: AssetName, size: number, purpose = "any") => ({
  src: assetUrl(name),
  sizes: `${size}x${size}`,
  type: "image/png",
  purpose,
});

export const assetRoutes = new Hono<Web>();

for (const name of Object.keys(assets) as AssetName[]) {
  assetRoutes.get(assetUrl(name), (c) => serve(c, name, "public, max-age=31536000, immutable"));
}

// A service worker's address sets its scope and names it, so it cannot change.
assetRoutes.get("/sw.js", (c) => serve(c, "sw.js", "no-cache"));
assetRoutes.get("/favicon.ico", (c) => serve(c, "icon-192.png", "public, max-age=86400"));
assetRoutes.get("/robots.txt", (c) => c.text("User-agent: *\nDisallow: /\n"));

assetRoutes.get("/manifest.webmanifest", (c) => {
  const manifest = {
    id: "/",
    name: "Holdpoint",
    short_name: "Holdpoint",
    description: "Where an AI agent stops and a person decides.",
    start_url: "/",
    display: "standalone",
    background_color: CANVAS.light,
    theme_color: CANVAS.light,
    icons: [icon("icon-192.png", 192), icon("icon-512.png", 512), icon("icon-maskable.png", 512, "maskable")],
  };
  return c.body(JSON.stringify(manifest), 200, {
    "Content-Type": "application/manifest+json",
    "Cache-Control": "no-cache",
  });
});
