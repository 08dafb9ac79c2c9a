import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** Folders of src/, lowest first. Each may import only from those before it. */
const layers = [
  "resources",
  "system",
  "kernel",
  "engine",
  "allocator",
  "scheduler",
  "hadoop",
  "agent",
  "cluster",
  "files",
  "simulate",
  "service",
  "cli",
];

export default defineConfig(
  { ignores: ["dist/", "build/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: "error" } },
  {
    files: ["src/**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // The wire carries the protocol's enums as plain numbers.
      "@typescript-eslint/no-unsafe-enum-assignment": "off",
    },
  },
  ...layers.slice(0, -1).map((layer, index) => ({
    files: [`src/${layer}/**/*.ts`],
    rules: {
      "no-restricted-imports": ["error", { patterns: layers.slice(index + 1).map((above) => `**/${above}/*`) }],
    },
  })),
  {
    files: ["src/browser/**/*.ts"],
    rules: {
      "no-restricted-imports": ["error", { patterns: ["node:*", ...layers.map((layer) => `**/${layer}/*`)] }],
      // Names come from users' files, and must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["assembly/**/*.ts"],
    extends: [ts.configs.strict],
    rules: {
      "@typescript-eslint/explicit-function-return-type": "error",
      // In AssemblyScript `x!` is checked at run time, and fields are not narrowed by a null test.
      "@typescript-eslint/no-non-null-assertion": "off",
      // An override must have every parameter of what it overrides.
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      // The rule suggests closures instead, which AssemblyScript does not have.
      "@typescript-eslint/no-this-alias": "off",
    },
  },
);
