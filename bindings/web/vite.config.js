import { defineConfig } from 'vite';

export default defineConfig({
  root: 'page',
  // Relative URLs work in any directory of any static server.
  base: './',
  build: { outDir: '../build/site', emptyOutDir: true, modulePreload: false },
  worker: { format: 'es' },
  preview: { host: '127.0.0.1' },
});
