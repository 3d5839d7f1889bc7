// Drives the studio's page as a user does. Its state is read from the page's live region.

import { mkdirSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { unzipSync } from 'fflate';

import { PACKAGE_DIRECTORY, createDirectory, openBrowser } from './fixture.js';

export const SITE_DIRECTORY = join(PACKAGE_DIRECTORY, 'build/site');
const SCREENSHOT_DIRECTORY = join(PACKAGE_DIRECTORY, 'build/screenshots');
/** A software GPU compiles shaders slowly. */
const TIMEOUT_MS = 1_800_000;
const MAX_FRAME_DELAY_MS = 3000;
const POLL_INTERVAL_MS = 200;

export const WEBGPU_ARGS = ['--enable-unsafe-webgpu', '--enable-features=Vulkan', '--use-vulkan=swiftshader', '--use-webgpu-adapter=swiftshader'];
export const DESKTOP_VIEWPORT = { width: 1280, height: 720 };

/**
 * Resolves when the studio, or the message that replaces it, is shown.
 * @param {{ browserArgs?: string[], query?: string, viewport?: import('puppeteer-core').Viewport }} options
 */
export async function openStudio({ browserArgs = [], query = '', viewport = DESKTOP_VIEWPORT }) {
  await using resources = new AsyncDisposableStack();
  const { browser, url } = resources.use(await openBrowser(SITE_DIRECTORY, browserArgs));
  const downloadPath = createDirectory();
  const context = await browser.createBrowserContext({ downloadBehavior: { policy: 'allow', downloadPath } });
  const page = await context.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  /** @type {string[]} Exceptions, WebGPU's complaints, and requests outside the page's directory. */
  const faults = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => (message.type() === 'error' || /WGSL|Invalid|GL_INVALID/.test(message.text())) && faults.push(message.text()));
  page.on('request', (request) => /^(data|blob):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()));
  await page.setViewport(viewport);
  await page.goto(url + query);
  await page.waitForSelector('#overlay[hidden], progress[hidden]');

  const readOverlay = () => page.evaluate(() => document.querySelector('#overlay:not([hidden]) #message')?.textContent);
  const readStatus = () => page.evaluate(() => document.querySelector('#status')?.textContent ?? '');

  /**
   * @template T
   * @param {() => T | Promise<T>} read
   */
  async function waitUntil(read) {
    for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await setTimeout(POLL_INTERVAL_MS)) {
      const [value, overlay] = [await read(), await readOverlay()];
      if (value) return value;
      if (overlay || faults.length > 0) throw new Error([overlay, ...faults].join('\n'));
    }
    throw new Error(`timeout; the status is: ${await readStatus()}`);
  }

  /** egui reads its input once per frame. */
  const waitForFrames = () => page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

  /** @param {import('puppeteer-core').KeyInput} key */
  async function pressShortcut(key) {
    await page.keyboard.down('Control');
    await page.keyboard.press(key);
    await page.keyboard.up('Control');
    await waitForFrames();
  }

  const openResources = resources.move();
  return {
    page,
    faults,
    readOverlay,
    readStatus,
    waitUntil,
    pressShortcut,
    [Symbol.asyncDispose]: () => openResources.disposeAsync(),

    /** @param {RegExp} pattern Matches the open image's name, a line break, and the current message. */
    waitForStatus: (pattern) => waitUntil(async () => pattern.test(await readStatus())),

    /** @param {string[]} paths */
    async pickFiles(paths) {
      // The browser refuses a dialog five seconds after the key press, and the first frames on a software GPU take longer.
      await waitUntil(async () => {
        const start = Date.now();
        await page.screenshot();
        await waitForFrames();
        return Date.now() - start < MAX_FRAME_DELAY_MS;
      });
      const [chooser] = await Promise.all([page.waitForFileChooser(), pressShortcut('o')]);
      await chooser.accept(paths);
    },

    /** @param {string[]} files */
    async dropFiles(files) {
      const session = await page.createCDPSession();
      for (const type of /** @type {const} */ (['dragEnter', 'dragOver', 'drop'])) {
        await session.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data: { items: [], files, dragOperationsMask: 1 } });
      }
    },

    /** @param {string} path A PNG file. */
    async pasteImage(path) {
      await page.evaluate((base64) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.fromBase64(base64)], 'image.png', { type: 'image/png' }));
        document.activeElement?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      }, readFileSync(path, 'base64'));
    },

    /** @param {[number, number]} point */
    async clickAt(point) {
      await page.mouse.move(...point);
      // A screenshot waits for the software GPU. Press and release share a frame, or a slow one would make them a long press.
      await page.screenshot().then(waitForFrames);
      await page.mouse.click(...point).then(waitForFrames);
    },

    /** @param {[number, number][]} points */
    async dragPointer(...points) {
      for (const [index, point] of points.entries()) {
        await page.mouse.move(...point);
        await waitForFrames();
        if (index === 0) await page.mouse.down().then(waitForFrames);
      }
      await page.mouse.up().then(waitForFrames);
    },

    /** The name of the next download, and its files by name. */
    async takeDownload() {
      const name = await waitUntil(() => readdirSync(downloadPath).find((entry) => !/^\.|\.crdownload$/.test(entry)));
      const bytes = readFileSync(join(downloadPath, name));
      rmSync(join(downloadPath, name));
      return { name, files: name.endsWith('.zip') ? unzipSync(bytes) : { [name]: bytes } };
    },

    /** @param {string} name */
    async saveScreenshot(name) {
      mkdirSync(SCREENSHOT_DIRECTORY, { recursive: true });
      await waitForFrames();
      return page.screenshot({ path: `${join(SCREENSHOT_DIRECTORY, name)}.png` });
    },
  };
}
