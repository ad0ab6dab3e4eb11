// The test pool's entry. Importing the Worker from outside src/ gives it the bundle that the tests use.
export * from "../../src/index.ts";
export { default } from "../../src/index.ts";
