import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** Folders of src/, lowest first. Each may import only from those before it. docs/architecture.md has the same chain. */
export const LAYERS = [
  ...["resources", "kernel", "common", "allocator", "scheduler"].map((folder) => `engine/${folder}`),
  ...["dispatcher", "wording", "system", "hadoop", "files", "simulate"],
  ...["agent", "cluster", "config", "service"].map((folder) => `runtime/${folder}`),
  "cli",
];

const importsOf = (layers) => layers.map((layer) => `**/${layer.split("/").at(-1)}/*`);
const ENGINE = LAYERS.filter((layer) => layer.startsWith("engine/"));
const NODE = { group: ["node:*", "piscina"], message: "This runs outside Node too; see src/engine/platform.ts." };
const forbidImports = (files, ...patterns) => ({ files, rules: { "no-restricted-imports": ["error", { patterns }] } });

export default defineConfig(
  { ignores: ["dist/", "build/", "**/generated/", "**/*.generated.ts"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: "error" } },
  {
    files: ["src/**/*.{ts,cts}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  ...LAYERS.slice(0, -1).map((layer, index) =>
    forbidImports(
      [`src/${layer}/**/*.ts`],
      { group: importsOf(LAYERS.slice(index + 1)) },
      ...(ENGINE.includes(layer) || ["dispatcher", "wording", "hadoop"].includes(layer) ? [NODE] : []),
    ),
  ),
  forbidImports(["src/engine/*.ts"], { group: importsOf(LAYERS) }, NODE),
  forbidImports(["src/runtime/*.ts"], { group: importsOf(LAYERS.filter((layer) => !ENGINE.includes(layer))) }),
  {
    files: ["src/{engine,dispatcher}/**/*.ts"],
    ignores: ["src/engine/platform/**"],
    rules: { "no-restricted-globals": ["error", "Buffer", "process", "setImmediate"] },
  },
  {
    files: ["src/browser/**/*.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            "node:*",
            "**/engine/**",
            ...importsOf(LAYERS.filter((layer) => !ENGINE.includes(layer) && layer !== "wording")),
          ],
        },
      ],
    },
  },
  {
    files: ["src/{browser,playground}/**/*.ts"],
    rules: {
      // Names come from users' files, and must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["assembly/**/*.ts", "test/support/*.ts"],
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
