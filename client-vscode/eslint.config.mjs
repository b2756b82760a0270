import js from "@eslint/js";
import typescript from "typescript-eslint";

const browser = ["document", "location", "addEventListener", "scrollTo", "CustomEvent", "Event", "URLSearchParams"];

export default [
  { ignores: ["client-vscode/{build,bundled,dist}/"] },
  js.configs.recommended,
  { files: ["server/**/*.js"], languageOptions: { globals: Object.fromEntries(browser.map((name) => [name, false])) } },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["**/*.ts"],
    languageOptions: {
      parserOptions: { project: ["tsconfig.json", "webview/tsconfig.json"], tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe"] }] },
      ],
    },
  },
];
