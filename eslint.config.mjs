import js from "@eslint/js";

export default [
  { ignores: ["**/*", "!comfyui_fgi_matting/", "!comfyui_fgi_matting/web/", "!comfyui_fgi_matting/web/*.js"] },
  js.configs.recommended,
  // tsc knows the browser's globals, and checks names already.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
