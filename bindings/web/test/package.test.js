// Tests the packed package, installed in an empty directory.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { openAsBlob, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';

import { build } from 'vite';

import {
  PACKAGE_DIRECTORY,
  SAMPLE_DIRECTORY,
  assertSameFiles,
  createDirectory,
  generateExpectedFiles,
  measureCompressedSize,
  openBrowser,
  runProgram,
} from './fixture.js';

const project = createDirectory();
const runNpm = (/** @type {string[]} */ args) => execFileSync('npm', args, { cwd: project, encoding: 'utf8' }).trim();
writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
writeFileSync(join(project, 'exports.js'), "export * from 'normalsmith';");
runNpm(['install', '--offline', '--no-audit', `./${runNpm(['pack', '--silent', PACKAGE_DIRECTORY])}`]);

/** @type {typeof import('../lib/types.js')} */
const { NormalsmithError, convert, encode, generate, inspect } = await import(pathToFileURL(join(project, 'exports.js')).href);

const getSamplePath = (/** @type {string} */ name) => join(SAMPLE_DIRECTORY, name);
const readSample = (/** @type {string} */ name) => ({ name, data: readFileSync(getSamplePath(name)) });
const indexByName = (/** @type {{ name: string, data: Uint8Array }[]} */ files) =>
  Object.fromEntries(files.map(({ name, data }) => [name, data]));

/** At `RAMP_OPTIONS`, its slope along x is 0.1. */
const RAMP = { width: 64, height: 64, data: Uint8Array.from({ length: 64 * 64 }, (_, index) => index % 64) };
const RAMP_OPTIONS = { strength: 25.5 };
const RAMP_NORMAL = [115, 128, 254];

/** @param {import('../lib/types.js').Input} input */
async function assertRampNormal(input = RAMP) {
  assert.deepEqual([...(await generate(input, RAMP_OPTIONS)).normal.data.subarray(0, 3)], RAMP_NORMAL);
}

/** @type {[string, import('../lib/types.js').Options][]} */
const PARITY_CASES = [
  ['wall.png', {}],
  ['wall.png', { strength: [12, '2%'], blur: 1.5, green: 'down', size: [128, 50] }],
  ['hills.png', { maps: ['all', 'orm'], bits: 16, blur: 9 }],
  ['hills.png', { maps: ['normal', 'height'], ext: 'exr' }],
  ['hills.png', { maps: ['normal', 'height'], ext: 'tif', deterrace: true }],
  ['photo.png', { style: 'photo', maps: ['normal', 'orm'], preset: 'bevy' }],
  ['photo.png', { shape: 'learned' }],
  ['mushroom.png', { bevel: 4, ext: 'tga' }],
  ['sprites.png', { cells: 32, ext: 'dds' }],
  ['hills.png', { ext: 'ktx2', compress: 'bc7', zstd: true, size: 64 }],
  ['hills.png', { ext: 'ktx2', compress: 'uastc', size: 64 }],
  ['hills.png', { ext: 'ktx2', compress: 'astc', size: 64 }],
  ['hills.png', { ext: 'ktx2', compress: 'eac', size: 64 }],
];

for (const [name, options] of PARITY_CASES) {
  test(`encode gives the program's files: ${name} ${JSON.stringify(options)}`, async () => {
    const { files } = await encode(readSample(name), options);
    assertSameFiles(indexByName(files), generateExpectedFiles(getSamplePath(name), options));
  });
}

for (const extension of ['png', 'dds', 'ktx2', 'tiff', 'exr', 'tga']) {
  test(`a normal map in ${extension} is inspected and converted as by the program`, async () => {
    const file = await convert(readSample('wall.png'), `wall_n.${extension}`, { green: 'down', size: 128 });
    const path = join(createDirectory(), file.name);
    writeFileSync(path, file.data);
    assert.deepEqual({ ...(await inspect(file)), input: path }, JSON.parse(runProgram(['inspect', '--json', path])));
    /** @type {import('../lib/types.js').Options} */
    const options = { maps: ['normal', 'height'], name: 'out_{map}' };
    assertSameFiles(indexByName((await encode(file, options)).files), generateExpectedFiles(path, options));
  });
}

test('linked inputs are passed directly or by name', async () => {
  const [blend, gloss] = [readSample('bricks.png'), readSample('wall.png')];
  const options = { maps: /** @type {const} */ (['normal', 'packed']), blend, pack: ['height', 'wall.png:r'], files: [gloss] };
  const paths = { maps: options.maps, blend: getSamplePath(blend.name), pack: `height,${getSamplePath(gloss.name)}:r` };
  const { files } = await encode(readSample('hills.png'), options);
  assertSameFiles(indexByName(files), generateExpectedFiles(getSamplePath('hills.png'), paths));
});

test('generate accepts every sample type, channel count and kind of view', async () => {
  const padded = new Uint16Array(RAMP.data.length + 3);
  padded.set(Uint16Array.from(RAMP.data, (code) => 257 * code), 3);
  const arrays = [
    padded.subarray(3),
    Float32Array.from(RAMP.data, (code) => code / 255),
    Buffer.from(RAMP.data),
    runInNewContext('Uint8Array.from(codes)', { codes: RAMP.data }),
    Uint8ClampedArray.from([...RAMP.data].flatMap((code) => [code, code, code, 255])),
  ];
  for (const data of arrays) await assertRampNormal({ ...RAMP, data });
});

test('encoded inputs may be bytes, buffers, blobs or files', async () => {
  const { name, data } = readSample('hills.png');
  const expected = (await generate({ name, data })).normal;
  for (const input of [data, new Uint8Array(data).buffer, await openAsBlob(getSamplePath(name)), new File([data], name)]) {
    assert.deepEqual((await generate(input)).normal, expected);
  }
  assert.equal((await encode(new File([data], name))).files[0].name, 'hills_normal.png');
});

test('generate returns each map, size and mipmap level', async () => {
  const { normal, height, report } = await generate(RAMP, { maps: ['normal', 'height'], bits: 16 });
  assert.deepEqual([normal.channels, height.channels, height.data.constructor, report.kind], [3, 1, Uint16Array, 'height']);
  const blocks = await generate(RAMP, { ext: 'dds', size: [32, 16] });
  assert.deepEqual(Object.keys(blocks), ['normal_32', 'normal_16', 'report']);
  assert.equal(blocks.normal_16.compression, 'bc5');
  assert.deepEqual(blocks.normal_16.levels.map(({ data }) => data.length), [256, 64, 16, 16, 16]);
});

/** @type {[any, any, Function, RegExp][]} */
const ERROR_CASES = [
  [RAMP, { strenght: 1 }, NormalsmithError, /unknown option `strenght`/],
  [RAMP, { strength: NaN }, NormalsmithError, /strength/],
  [RAMP, { blur: -1 }, NormalsmithError, /blur/],
  [RAMP, { tileset: true }, NormalsmithError, /`tileset` is not available/],
  [RAMP, { blend: 'missing.png' }, NormalsmithError, /no input is named "missing.png"/],
  [RAMP, { blur: {} }, TypeError, /option `blur`/],
  [RAMP, 12, TypeError, /object of options/],
  [RAMP, { size: '32768x32768', bits: 16 }, NormalsmithError, /out of memory: the job needs/],
  [{ ...RAMP, channels: 3 }, {}, NormalsmithError, /4096/],
  [{ ...RAMP, width: 63 }, {}, RangeError, /4096 samples for 63×64/],
  [{ ...RAMP, width: 0 }, {}, RangeError, /positive integer/],
  [{ ...RAMP, data: new Float64Array(4096) }, {}, TypeError, /got Float64Array/],
  ['wall.png', {}, TypeError, /got String/],
  [undefined, {}, TypeError, /got Undefined/],
  [new Uint8Array(), {}, NormalsmithError, /empty/],
  [{ name: 'cut.png', data: readSample('wall.png').data.subarray(0, 5000) }, {}, NormalsmithError, /cut\.png/],
  [Buffer.from('P5 46000 46000 65535 '), {}, NormalsmithError, /46000/],
];

for (const [input, options, errorType, message] of ERROR_CASES) {
  test(`an error leaves the module usable: ${message}`, async () => {
    await assert.rejects(generate(input, options), (/** @type {Error} */ error) => {
      assert.match(error.message, message);
      return error.constructor === errorType;
    });
    await assertRampNormal();
  });
}

test('a trap is an error, and leaves the module usable', async () => {
  // Its pages are never touched. No allocation in WebAssembly can hold it.
  const data = new Uint8Array(2 ** 31);
  await assert.rejects(generate({ width: 2 ** 16, height: 2 ** 15, data }), /NormalsmithError: out of memory/);
  await assertRampNormal();
});

test('the declarations accept valid calls and reject invalid ones', () => {
  writeFileSync(
    join(project, 'usage.ts'),
    `import { generate, toImageData } from 'normalsmith';
    const image = new ImageData(4, 4);
    const { normal } = await generate(image, { strength: [8, '1%'], maps: ['normal', 'ao'], bits: 8, blend: image });
    export const result: ImageData = toImageData(normal);
    // @ts-expect-error
    await generate(image, { strenght: 8 });
    // @ts-expect-error
    await generate(image, { green: 'left' });`,
  );
  const args = ['--noEmit', '--strict', '--target', 'esnext', '--module', 'nodenext', 'usage.ts'];
  assert.equal(execFileSync(join(PACKAGE_DIRECTORY, 'node_modules/.bin/tsc'), args, { cwd: project, encoding: 'utf8' }), '');
});

test('the package runs in a page and in a worker, with and without a bundler', async () => {
  const generateSource = `const data = Uint8ClampedArray.from({ length: 4 * 64 * 64 }, (_, i) => (i % 4 === 3 ? 255 : (i >> 2) % 64));
    const compute = async () => [...toImageData((await generate(new ImageData(data, 64), { strength: 25.5 })).normal).data.slice(0, 4)];`;
  const writeApplication = (/** @type {string} */ name, /** @type {string} */ specifier) => {
    const prelude = `import { generate, toImageData } from '${specifier}'; ${generateSource}`;
    writeFileSync(join(project, `${name}-worker.js`), `${prelude} onmessage = async () => postMessage(await compute());`);
    writeFileSync(
      join(project, `${name}.html`),
      `<script type="module">${prelude}
      const worker = new Worker(new URL('./${name}-worker.js', import.meta.url), { type: 'module' });
      worker.postMessage(0);
      worker.onmessage = async (event) => (document.title = JSON.stringify([event.data, await compute()]));</script>`,
    );
  };
  writeApplication('index', 'normalsmith');
  writeApplication('plain', './node_modules/normalsmith/lib/index.js');
  await build({ configFile: false, root: project, base: './', logLevel: 'warn', worker: { format: 'es' } });
  await using session = await openBrowser(project);
  for (const path of ['dist/index.html', 'plain.html']) {
    const page = await session.browser.newPage();
    await page.goto(session.url + path);
    await page.waitForFunction('document.title', { polling: 100 });
    assert.deepEqual(JSON.parse(await page.title()), Array(2).fill([...RAMP_NORMAL, 255]));
  }
});

test('the package is at most 1.7 MB with Brotli and 2.3 MB with gzip', (context) => {
  const size = measureCompressedSize(join(project, 'node_modules/normalsmith'));
  context.diagnostic(JSON.stringify(size));
  assert.ok(size.brotli <= 1.7 && size.gzip <= 2.3);
});
