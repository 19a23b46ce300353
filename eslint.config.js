import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/"] },
  js.configs.recommended,
  {
    files: ["static/**/*.js"],
    // The files reach phones as written, so their syntax stays within what older ones can read.
    languageOptions: { ecmaVersion: 2021, globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["static/florp/admin/**/*.js"], languageOptions: { ecmaVersion: 2023 } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, document: "readonly" } } },
];
