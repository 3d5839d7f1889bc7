// Starts the studio, and gives it the browser's services. Its side is src/bin/normalsmith-studio/platform/web.

import initializeStudio, { startStudio } from '../build/studio/studio.js';
import { DownloadQueue } from './download-queue.js';
import { FileStore } from './file-store.js';
import { TaskWorker } from './task-worker.js';

const getElement = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} message Replaces the studio, or the loading indicator. */
function showOverlay(message) {
  getElement('#message').textContent = message;
  getElement('progress').hidden = true;
  getElement('#overlay').hidden = false;
}

async function compileModule() {
  const response = await fetch(new URL('../build/studio/studio_bg.wasm', import.meta.url));
  if (!response.ok) throw new Error(`cannot load ${response.url}: HTTP status ${response.status}`);
  // Not `compileStreaming`, which fails on a server that does not know the MIME type of WebAssembly.
  return WebAssembly.compile(await response.arrayBuffer());
}

/** @param {WebAssembly.Module} module */
function createHost(module) {
  const files = new FileStore();
  // With a worker each, an image opens during a long export.
  const [decoder, exporter] = [new TaskWorker(module), new TaskWorker(module)];
  const downloads = new DownloadQueue(() => exporter.isBusy);
  const state = { hasUnsavedChanges: false };
  addEventListener('beforeunload', (event) => (state.hasUnsavedChanges || exporter.isBusy) && event.preventDefault());
  return Object.assign(state, {
    files,
    decoder,
    exporter,
    downloads,
    getParameter: (/** @type {string} */ name) => new URLSearchParams(location.search).get(name),
    readStorage: (/** @type {string} */ key) => localStorage.getItem(key),
    writeStorage: (/** @type {string} */ key, /** @type {string} */ text) => localStorage.setItem(key, text),
    announce: (/** @type {string} */ text) => void (getElement('#status').textContent = text),
    showOverlay,
  });
}

try {
  const module = await compileModule();
  await initializeStudio({ module_or_path: module });
  await startStudio(/** @type {HTMLCanvasElement} */ (getElement('canvas')), createHost(module));
  getElement('#overlay').hidden = !getElement('progress').hidden;
  getElement('canvas').focus();
} catch (error) {
  const cause = error instanceof Error ? error.message : error;
  showOverlay(`The studio cannot start: ${cause}\n\nIt needs WebAssembly SIMD, and WebGPU or WebGL 2.`);
}
