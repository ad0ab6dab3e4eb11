import { builtinModules } from "node:module";

export const shared = { bundle: true, format: "esm", target: "es2023", logLevel: "warning" };

/** How esbuild bundles code for workerd. */
export const workerOptions = {
  ...shared,
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*", "node:*", ...builtinModules],
  loader: { ".sql": "text" },
  define: { "process.env.NODE_ENV": '"production"' },
};

/** Bundled CommonJS reaches Node's own modules through `require`, which an ES module lacks. */
export const defineRequire = (base) =>
  `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(${base});`;
