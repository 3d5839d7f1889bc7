// Tests the studio's page in headless Chromium.

import assert from 'node:assert/strict';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { SAMPLE_DIRECTORY, assertSameFiles, createDirectory, generateExpectedFiles, measureCompressedSize } from './fixture.js';
import { SITE_DIRECTORY, WEBGPU_ARGS, openStudio } from './studio-page.js';

/** @typedef {Awaited<ReturnType<typeof openStudio>>} Studio */

const PHOTO = join(SAMPLE_DIRECTORY, 'photo.png');
const BRICKS = join(SAMPLE_DIRECTORY, 'bricks.png');
const HILLS = join(SAMPLE_DIRECTORY, 'hills.png');
/** @type {[number, number][]} The ends of a drag along the strength slider, at the desktop size. */
const STRENGTH_DRAG = [[168, 82], [200, 82]];
/** @type {[number, number][]} The button that accepts the suggested style, "PBR material", and "Download". */
const MATERIAL_CLICKS = [[245, 62], [212, 560], [180, 669]];

/**
 * @param {string} name
 * @param {string | Uint8Array} content
 */
function writeTemporaryFile(name, content) {
  const path = join(createDirectory(), name);
  writeFileSync(path, content);
  return path;
}

/**
 * The options of the active image, from the state that the page stores.
 * @param {Studio} studio
 * @returns {Promise<Record<string, unknown>>}
 */
async function readOptions({ page }) {
  return JSON.parse(await page.evaluate(() => Object.values(localStorage)[0] ?? '{}')).recent?.[0]?.options ?? {};
}

/**
 * @param {Studio} studio
 * @param {string} processor
 */
async function exportFiles(studio, processor) {
  await studio.pressShortcut('e');
  await studio.waitForStatus(new RegExp(`made on the ${processor}`));
  return studio.takeDownload();
}

const CONFIGURATIONS = [
  { name: 'webgpu', processor: 'GPU', browserArgs: WEBGPU_ARGS, query: '?backend=gpu' },
  { name: 'webgl', processor: 'CPU' },
];

for (const { name, processor, ...browserOptions } of CONFIGURATIONS) {
  test(`${name}: downloads have the program's bytes`, async (context) => {
    await using studio = await openStudio(browserOptions);
    assert.equal(await studio.page.evaluate(() => document.querySelector('canvas')?.getContext('webgl2') !== null), name === 'webgl');

    await context.test('after picking a file and moving a slider', async () => {
      await studio.pickFiles([PHOTO]);
      await studio.waitForStatus(/^photo\.png/);
      const initialStrength = (await readOptions(studio)).strength;
      await studio.dragPointer(...STRENGTH_DRAG);
      await studio.saveScreenshot(name);
      await studio.waitUntil(async () => (await readOptions(studio)).strength !== initialStrength);
      const { files } = await exportFiles(studio, processor);
      assertSameFiles(files, generateExpectedFiles(PHOTO, await readOptions(studio)));
    });

    await context.test('for a dropped project, as one archive', async () => {
      const options = { maps: 'normal,orm', preset: 'bevy', size: 128, blend: PHOTO };
      const project = '[[rule]]\ninclude = "*.png"\nmaps = "normal,orm"\npreset = "bevy"\nsize = 128\nblend = "photo.png"\n';
      await studio.dropFiles([HILLS, writeTemporaryFile('normalsmith.toml', project)]);
      await studio.waitForStatus(/^hills\.png/);
      const download = await exportFiles(studio, processor);
      assert.equal(download.name, 'hills.zip');
      assertSameFiles(download.files, generateExpectedFiles(HILLS, options));
    });
    assert.deepEqual(studio.faults, []);
  });
}

test('three clicks turn a photo into a packed material', async () => {
  await using studio = await openStudio({});
  await studio.dropFiles([BRICKS]);
  await studio.waitForStatus(/^bricks\.png/);
  for (const point of MATERIAL_CLICKS) await studio.clickAt(point);
  const { files } = await studio.takeDownload();
  await studio.saveScreenshot('material');
  assertSameFiles(files, generateExpectedFiles(BRICKS, { style: 'photo', maps: 'normal,height,orm' }));
  assert.deepEqual(studio.faults, []);
});

test('a terrain keeps its ground scale between the workers', async () => {
  const rows = Array.from({ length: 16 }, (_, y) => Array.from({ length: 16 }, (__, x) => x * x + 3 * y).join(' '));
  const header = 'ncols 16\nnrows 16\nxllcorner 500000\nyllcorner 4000000\ncellsize 30\nNODATA_value 9';
  const path = writeTemporaryFile('terrain.asc', `${header}\n${rows.join('\n')}\n`);
  await using studio = await openStudio({});
  await studio.dropFiles([path]);
  await studio.waitForStatus(/^terrain\.asc/);
  assertSameFiles((await exportFiles(studio, 'CPU')).files, generateExpectedFiles(path, await readOptions(studio)));
});

test('a corrupt or oversized file is a message, and the pasted image stays', async () => {
  await using studio = await openStudio({});
  await studio.pasteImage(HILLS);
  await studio.waitForStatus(/^image\.png/);
  const { files } = await exportFiles(studio, 'CPU');
  const sparsePath = writeTemporaryFile('huge.tif', '');
  truncateSync(sparsePath, 2 ** 30 + 1);
  const cases = [
    [writeTemporaryFile('image.png', readFileSync(PHOTO).subarray(0, 9000)), '(corrupt|truncated)'],
    [writeTemporaryFile('notes.txt', 'This is text.'), 'format'],
    [writeTemporaryFile('wide.pgm', 'P5 30000 30000 255 '), 'limit of 8192 pixels'],
    [sparsePath, 'limit of 1 GiB'],
    [createDirectory(), 'not a directory'],
  ];
  for (const [path, message] of cases) {
    await studio.dropFiles([path]);
    await studio.waitForStatus(new RegExp(`^image\\.png\\n.*${message}`));
  }
  await studio.saveScreenshot('error');
  assertSameFiles((await exportFiles(studio, 'CPU')).files, files);
  assert.deepEqual(studio.faults, []);
});

test('every shader gives the bytes of the CPU under Tint', async () => {
  await using studio = await openStudio({ browserArgs: WEBGPU_ARGS, query: '?self-test' });
  assert.match(String(await studio.readOverlay()), /identical bytes in every stage/);
});

test('the page fits a phone', async () => {
  await using studio = await openStudio({ viewport: { width: 390, height: 844, isMobile: true, hasTouch: true } });
  await studio.pickFiles([PHOTO]);
  await studio.waitForStatus(/^photo\.png/);
  await studio.saveScreenshot('phone');
  assert.deepEqual(await studio.page.evaluate(() => [innerWidth, document.querySelector('canvas')?.width]), [390, 390]);
});

test('a browser without WebGPU or WebGL gets a message', async () => {
  await using studio = await openStudio({ browserArgs: ['--disable-3d-apis'] });
  assert.match(String(await studio.readOverlay()), /cannot start[^]*WebGL 2/);
});

test('the page is at most 5 MB with Brotli and 5.6 MB with gzip', (context) => {
  const size = measureCompressedSize(SITE_DIRECTORY);
  context.diagnostic(JSON.stringify(size));
  assert.ok(size.brotli <= 5 && size.gzip <= 5.6);
});
