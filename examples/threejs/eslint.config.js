import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';

export default defineConfig(
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'prefer-const': 'error' } },
  { files: ['scene.js'], languageOptions: { globals: globals.browser } },
  { files: ['browser.js', 'fixture.js', '*.test.js'], languageOptions: { globals: globals.nodeBuiltin } },
);
