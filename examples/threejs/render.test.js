// Renders the program's output with the recipe of docs/engines.md.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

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

/** In codes: half the step of BC1's four levels, in a block that spans three quarters of the range. */
const MAX_BLOCK_ERROR = 32;
const STORAGE_VARIANTS = [
  'png',
  'png --bits 16',
  'ktx2',
  'ktx2 --compress bc3',
  'ktx2 --compress none',
  'ktx2 --compress none --no-mips',
  'dds --compress bc1',
  'dds --compress bc3',
  'dds --compress none',
];

/**
 * Writes a map of `input` under a new name, which no cache can hold, and returns that name.
 * @param {string} variant An extension, followed by options.
 * @param {string} options
 */
function generateMap(variant, options, input = 'samples/wall.png') {
  const name = `${crypto.randomUUID()}.`;
  runProgram(`${input} --preset threejs ${options} -o ${name}${variant}`);
  return name + variant.split(' ')[0];
}

/**
 * The code blocks of one language in the three.js section of the docs.
 * @param {string} language
 */
function readDocumentedBlocks(language) {
  const page = readFileSync(join(import.meta.dirname, '../../docs/engines.md'), 'utf8');
  const section = page.split('\n## ').find((text) => text.startsWith('three.js')) ?? '';
  return Array.from(section.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs')), (match) => match[1]);
}

// The documented commands read samples/wall.png. Its content, a binary PGM, decides the format.
mkdirSync(join(directory.path, 'samples'));
writeFileSync(join(directory.path, 'samples/wall.png'), encodePgm(DOME_HEIGHTS));

// Ridges with a period of 4 texels, whose normals average to flat from the second mip level on.
const ridges = Uint8Array.from({ length: SIZE * SIZE }, (_, index) => (index % 4 < 2 ? 0 : 255));
writeFileSync(join(directory.path, 'ridges.pgm'), encodePgm(ridges));

test('the documented commands and snippets render a dome', async () => {
  const [recipe, snippet] = readDocumentedBlocks('js');
  assert.equal(recipe, readFileSync(join(import.meta.dirname, 'apply-map.js'), 'utf8'));
  for (const [, commandLine] of readDocumentedBlocks('sh').join('').matchAll(/^normalsmith ([^#\n]*)/gm)) {
    runProgram(commandLine);
  }
  assertDome(await renderScene({ size: SIZE, snippet }));
});

for (const variant of [...STORAGE_VARIANTS, 'ktx2 --compress none --swizzle xy']) {
  test(`normal map renders a dome: ${variant}`, async (context) => {
    const map = /** @type {const} */ ({ slot: 'normalMap', url: generateMap(variant, '') });
    for (const isGltf of [false, true]) {
      for (const hasTangents of [false, true]) {
        await context.test(JSON.stringify({ isGltf, hasTangents }), async () => {
          assertDome(await renderScene({ size: SIZE, isGltf, hasTangents, map }));
        });
      }
    }
  });
}

for (const variant of [...STORAGE_VARIANTS, 'dds']) {
  test(`roughness map renders as the same uniform roughness: ${variant}`, async () => {
    const url = generateMap(variant, '--maps roughness --roughness-base 0.6 --strength 0');
    const scene = /** @type {const} */ ({ size: SIZE, lighting: 'specular' });
    const expected = await renderScene({ ...scene, roughness: 0.6 });
    assert.ok(computeMaxDifference(await renderScene({ ...scene, roughness: 0 }), expected) > 100);
    const actual = await renderScene({ ...scene, map: { slot: 'roughnessMap', url } });
    const difference = computeMaxDifference(actual, expected);
    assert.ok(difference <= 2, `difference=${difference}`);
  });

  test(`ORM and metallic maps render as the same uniform material: ${variant}`, async () => {
    const options = '--roughness-base 0.6 --metallic 0.8 --strength 0';
    const [orm, metallic] = ['orm', 'metallic'].map((map) => generateMap(variant, `--maps ${map} ${options}`));
    const scene = /** @type {const} */ ({ size: SIZE, lighting: 'specular', roughness: 0.6, metalness: 0.8 });
    const expected = await renderScene(scene);
    for (const [slot, url, factor] of /** @type {const} */ ([
      ['roughnessMap', orm, { roughness: 1 }],
      ['metalnessMap', orm, { metalness: 1 }],
      ['metalnessMap', metallic, { metalness: 1 }],
    ])) {
      assert.ok(computeMaxDifference(await renderScene({ ...scene, ...factor }), expected) > 10, slot);
      const difference = computeMaxDifference(await renderScene({ ...scene, ...factor, map: { slot, url } }), expected);
      assert.ok(difference <= 2, `${slot}: difference=${difference}`);
    }
  });

  // `aoMap` shows red, which `displacementMap` reads too.
  test(`occlusion and height render as from PNG: ${variant}`, async () => {
    const scene = /** @type {const} */ ({ size: SIZE, lighting: 'ambient' });
    const renderMap = (/** @type {string} */ url) => renderScene({ ...scene, map: { slot: 'aoMap', url } });
    for (const options of ['--maps ao --ao-depth 16', '--maps orm --ao-depth 16', '--maps height']) {
      const expected = await renderMap(generateMap('png', options.replace('orm', 'ao')));
      assert.ok(computeMaxDifference(await renderScene(scene), expected) > 60, options);
      const difference = computeMaxDifference(await renderMap(generateMap(variant, options)), expected);
      assert.ok(difference <= MAX_BLOCK_ERROR, `${options}: difference=${difference}`);
    }
  });
}

for (const variant of ['ktx2', 'ktx2 --compress none', 'dds']) {
  test(`minified ORM map renders with the Toksvig roughness of its mip level: ${variant}`, async () => {
    const [base, slope] = [0.4, 0.4];
    const options = `--maps orm --edge wrap --strength ${2 * slope} --roughness-radius 0 --roughness-base ${base}`;
    const url = generateMap(variant, options, 'ridges.pgm');
    const meanNormalLength = 1 / Math.hypot(1, slope);
    const minifiedRoughness = (base ** 4 + (2 * (1 - meanNormalLength)) / meanNormalLength) ** 0.25;
    for (const [size, roughness, otherRoughness] of [
      [SIZE, base, minifiedRoughness],
      [SIZE / 8, minifiedRoughness, base],
    ]) {
      const scene = /** @type {const} */ ({ size, lighting: 'specular' });
      const expected = await renderScene({ ...scene, roughness });
      assert.ok(computeMaxDifference(await renderScene({ ...scene, roughness: otherRoughness }), expected) > 50);
      const actual = await renderScene({ ...scene, map: { slot: 'roughnessMap', url } });
      const difference = computeMaxDifference(actual, expected);
      assert.ok(difference <= 4, `size=${size}: difference=${difference}`);
    }
  });
}
