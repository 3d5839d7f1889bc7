import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';

export default defineConfig(
  globalIgnores(['build']),
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'prefer-const': 'error' } },
  { files: ['lib/*.js'], languageOptions: { globals: globals['shared-node-browser'] } },
  { files: ['page/*.js', 'test/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['scripts/*.js', 'test/*.js'], languageOptions: { globals: globals.nodeBuiltin } },
);
