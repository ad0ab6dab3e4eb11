import { resolve } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

const DOCUMENT = "src/api/document.ts";

/** The routes import the objects that they call. Describing the routes runs none of them. */
const load = (name) =>
  name.startsWith("cloudflare:") ? { DurableObject: class {} } : process.getBuiltinModule(name);

async function openApiJson(options) {
  const { outputFiles } = await build({
    ...options,
    entryPoints: [DOCUMENT],
    format: "cjs",
    write: false,
  });
  const module = {};
  compileFunction(outputFiles[0].text, ["module", "require"])(module, load);
  return module.exports.openApiJson();
}

/** An esbuild plugin that swaps the code that makes the OpenAPI document for the document. */
export const prebuiltOpenApi = (options) => ({
  name: "prebuilt-openapi",
  setup({ onLoad }) {
    onLoad({ filter: /document\.ts$/ }, async ({ path }) => {
      if (path !== resolve(DOCUMENT)) return undefined;
      return { contents: `export const openApiJson = () => ${JSON.stringify(await openApiJson(options))};` };
    });
  },
});
