// Validates the outputs of `normalsmith gltf` with Khronos's validator, and renders them with `GLTFLoader`.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

// @ts-expect-error The package has no type declarations.
import { validateBytes } from 'gltf-validator';

import {
  DOME_HEIGHTS,
  SIZE,
  assertDome,
  computeMaxDifference,
  directory,
  encodePgm,
  renderScene,
  runProgram,
} from './fixture.js';
import { createQuadModel } from './quad-model.js';

/** In codes of the rendered image, against the same normals in a PNG. */
const MAX_UASTC_ERROR = 24;
const STANDARD_TANGENT = [1, 0, 0, 1];
const COMPRESSIONS = ['none', 'uastc'];

writeFileSync(join(directory.path, 'dome.pgm'), encodePgm(DOME_HEIGHTS));
runProgram('dome.pgm --maps height --bits 8 -o color.png');
runProgram('dome.pgm --green up -o up.png');
runProgram('dome.pgm --green down -o down.png');

/**
 * Writes a quad whose material has one texture, and returns its file name.
 * @param {'normalTexture' | 'baseColorTexture'} slot
 * @param {string} uri
 * @param {{ tangent?: number[], transform?: object }} [options] `transform` is a `KHR_texture_transform`.
 */
function writeModel(slot, uri, { tangent, transform } = {}) {
  const property = { [slot]: { index: 0, ...(transform && { extensions: { KHR_texture_transform: transform } }) } };
  const model = {
    ...createQuadModel(tangent),
    ...(transform && { extensionsUsed: ['KHR_texture_transform'] }),
    images: [{ uri }],
    textures: [{ source: 0 }],
    materials: [slot === 'normalTexture' ? property : { pbrMetallicRoughness: property }],
  };
  const name = `${crypto.randomUUID()}.gltf`;
  writeFileSync(join(directory.path, name), JSON.stringify(model));
  return name;
}

/** @param {string} name A model that must have no error and no unexpected warning. */
async function assertValid(name) {
  const path = join(directory.path, name);
  /** @type {{ issues: { messages: { code: string, message: string, severity: number }[] } }} */
  const report = await validateBytes(readFileSync(path), {
    externalResourceFunction: (/** @type {string} */ uri) => readFile(join(dirname(path), decodeURIComponent(uri))),
    ignoredIssues: ['MESH_PRIMITIVE_GENERATED_TANGENT_SPACE'],
  });
  const { messages } = report.issues;
  // The validator does not implement KHR_texture_basisu, so it warns about KTX2 images.
  const hasBasis = messages.some(({ message }) => message.includes('KHR_texture_basisu'));
  const issues = messages
    .filter(({ severity }) => severity <= 1)
    .filter(({ code, message }) => !hasBasis || !(code === 'IMAGE_UNRECOGNIZED_FORMAT' || message.includes('image/ktx2')));
  assert.deepEqual(issues, []);
}

/** @param {string} modelUrl */
function renderModel(modelUrl) {
  return renderScene({ size: SIZE, modelUrl });
}

/**
 * Converts a model into a new directory, validates the output, and returns its name.
 * @param {string} input
 * @param {string} options
 */
async function convertModel(input, options, extension = 'glb') {
  const name = `${crypto.randomUUID()}/model.${extension}`;
  runProgram(`gltf ${input} -o ${name} ${options}`);
  await assertValid(name);
  return name;
}

for (const compression of COMPRESSIONS) {
  test(`DirectX normal texture renders as its OpenGL equivalent: --compress ${compression}`, async () => {
    const dataUri = `data:image/png;base64,${readFileSync(join(directory.path, 'down.png')).toBase64()}`;
    for (const [uri, tangent] of /** @type {[string, number[]?][]} */ ([['down.png', STANDARD_TANGENT], [dataUri]])) {
      const expected = await renderModel(writeModel('normalTexture', 'up.png', { tangent }));
      const input = writeModel('normalTexture', uri, { tangent });
      assertDome(expected);
      assert.ok(computeMaxDifference(await renderModel(input), expected) > 100);
      for (const extension of ['gltf', 'glb']) {
        const output = await convertModel(input, `--compress ${compression}`, extension);
        const difference = computeMaxDifference(await renderModel(output), expected);
        assert.ok(difference <= (compression === 'uastc' ? MAX_UASTC_ERROR : 2), `difference=${difference}`);
      }
    }
  });

  test(`generated texture renders a dome with any tangents: --compress ${compression}`, async () => {
    for (const tangent of [undefined, STANDARD_TANGENT, [1, 0, 0, -1], [-1, 0, 0, 1]]) {
      const input = writeModel('baseColorTexture', 'color.png', { tangent });
      assertDome(await renderModel(await convertModel(input, `--generate --compress ${compression}`)));
    }
  });
}

test('generated texture follows a texture transform', async () => {
  const indices = [...Array(SIZE).keys()];
  /** Each transform, and the texel that it maps a pixel to. */
  const cases = /** @type {[object, (x: number, y: number) => number[]][]} */ ([
    [{ offset: [0, 1], scale: [1, -1] }, (x, y) => [x, SIZE - 1 - y]],
    [{ offset: [0, 1], rotation: Math.PI / 2 }, (x, y) => [y, SIZE - 1 - x]],
    [{ offset: [1, 1], rotation: Math.PI / 2, scale: [1, -1] }, (x, y) => [SIZE - 1 - y, SIZE - 1 - x]],
  ]);
  for (const [index, [transform, mapPixel]] of cases.entries()) {
    const heights = new Uint8Array(SIZE * SIZE);
    for (const [x, y] of indices.flatMap((row) => indices.map((column) => [column, row]))) {
      const [u, v] = mapPixel(x, y);
      heights[v * SIZE + u] = DOME_HEIGHTS[y * SIZE + x];
    }
    writeFileSync(join(directory.path, 'transformed.pgm'), encodePgm(heights));
    runProgram(`transformed.pgm --maps height --bits 8 -o color${index}.png`);
    for (const tangent of [undefined, STANDARD_TANGENT]) {
      const input = writeModel('baseColorTexture', `color${index}.png`, { tangent, transform });
      assertDome(await renderModel(await convertModel(input, '--generate')));
    }
  }
});

test('GLB converts to .gltf with a size that is no multiple of 4', async () => {
  const packed = await convertModel(writeModel('normalTexture', 'down.png'), '--size 50');
  assertDome(await renderModel(await convertModel(packed, '--compress uastc', 'gltf')));
});
