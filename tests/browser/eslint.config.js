import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // A test runs in Node.js, and hands functions to the page to run there.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
