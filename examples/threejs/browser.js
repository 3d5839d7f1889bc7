// Serves this directory and the generated textures on a loopback port, and opens them in headless Chromium.

import { once } from 'node:events';
import { createServer } from 'node:http';

import express from 'express';
import puppeteer from 'puppeteer-core';

const IMPORT_MAP = {
  imports: {
    three: '/node_modules/three/build/three.module.js',
    'three/addons/': '/node_modules/three/examples/jsm/',
  },
};
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify(IMPORT_MAP)}</script>`;

/** @param {string} textureDirectory */
export async function openBrowser(textureDirectory) {
  await using resources = new AsyncDisposableStack();
  const app = express()
    .get('/', (_request, response) => void response.send(PAGE))
    .use(express.static(textureDirectory), express.static(import.meta.dirname));
  const server = resources.use(createServer(app).listen(0, '127.0.0.1'));
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

  const browser = resources.use(
    await puppeteer.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
      pipe: true,
      args: [
        '--use-angle=swiftshader',
        '--enable-unsafe-swiftshader',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
        // Chromium does not start its sandbox as root, as in a container.
        ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ],
    }),
  );
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/`);
  const openResources = resources.move();
  return {
    /** @type {typeof import('./scene.js').renderScene} */
    renderScene: (options) => page.evaluate(async (sent) => (await import('./scene.js')).renderScene(sent), options),
    close: () => openResources.disposeAsync(),
  };
}
