import js from "@eslint/js";
import globals from "globals";

const markupSinks = "/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML|srcdoc)$/";
const message = "Users' text goes into a page only as text.";

export default [
  { ignores: ["**/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${markupSinks}]`, message },
        { selector: "TemplateElement[value.raw=/innerHTML|srcdoc/i]", message },
      ],
    },
  },
];
