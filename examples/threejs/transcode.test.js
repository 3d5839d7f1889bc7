// Transcodes the program's UASTC with Basis Universal's own transcoder. NORMALSMITH is the path of the program.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, test } from 'node:test';

/**
 * For each format: the transcoder's `transcoder_texture_format`, and the `VkFormat`. ETC1 is a subset of ETC2.
 * @type {Record<string, number[]>}
 */
const FORMATS = {
  ETC1: [0, 147],
  ETC2: [1, 151],
  BC1: [2, 131],
  BC3: [3, 137],
  BC5: [5, 141],
  BC7: [6, 145],
  ASTC: [10, 157],
  RGBA: [13, 37],
  EAC: [21, 155],
};
/** For each swizzle and format: the minimum PSNR of x and y, in dB. */
const MIN_PSNRS = {
  xyz: { RGBA: 41, ASTC: 41, BC7: 41, BC1: 29.5, ETC1: 27.5 },
  rrrg: { RGBA: 42, ASTC: 42, BC7: 41, BC3: 40, BC5: 41, ETC2: 39, EAC: 40.5 },
  xyzh: { RGBA: 34.5, ASTC: 34.5, BC7: 34, BC3: 29, ETC2: 27 },
};
const SIZE = 64;
/** Byte offsets in a KTX2 file. A level has three 64-bit fields: its offset, its length, and its uncompressed length. */
const VK_FORMAT_OFFSET = 12;
const LEVEL_INDEX_OFFSET = 80;

const program = resolve(process.env.NORMALSMITH ?? join(import.meta.dirname, '../../target/debug/normalsmith'));
const directory = mkdtempDisposableSync(join(tmpdir(), 'normalsmith-transcode-'));
after(() => directory.remove());

// The transcoder is a CommonJS script in a package of ES modules, so it loads only under another extension.
const library = join(import.meta.dirname, 'node_modules/three/examples/jsm/libs/basis/basis_transcoder');
copyFileSync(`${library}.js`, join(directory.path, 'transcoder.cjs'));
const createModule = createRequire(import.meta.url)(join(directory.path, 'transcoder.cjs'));
const basis = await createModule({ wasmBinary: readFileSync(`${library}.wasm`) });
basis.initializeBasis();

/**
 * Writes a KTX2 normal map of a sample, and returns its path.
 * @param {string} options Separated by spaces.
 */
function generateMap(options) {
  const output = join(directory.path, `${crypto.randomUUID()}.ktx2`);
  const input = join(import.meta.dirname, '../../samples/wall.png');
  const commonOptions = ['--size', `${SIZE}x${SIZE}`, '--backend', 'cpu', '--quiet'];
  execFileSync(program, [input, '-o', output, ...commonOptions, ...options.split(' ')]);
  return output;
}

/**
 * Returns every mip level of a KTX2 file in `format`.
 * @param {string} path
 * @param {number} format
 */
function transcodeLevels(path, format) {
  const file = new basis.KTX2File(readFileSync(path));
  assert.ok(file.isValid() && file.isUASTC() && file.startTranscoding());
  const levels = Array.from({ length: file.getLevels() }, (_, level) => {
    const output = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, format));
    assert.ok(file.transcodeImage(output, level, 0, 0, format, 0, -1, -1), `level ${level} in format ${format}`);
    return output;
  });
  file.close();
  file.delete();
  return levels;
}

/**
 * Returns the PSNR of x and y of a transcoded level 0, which the program decodes.
 * @param {string} referencePath The uncompressed map, without mipmaps. Its metadata gives the swizzle.
 * @param {Uint8Array} levelData
 * @param {number} vkFormat
 */
function measurePsnr(referencePath, levelData, vkFormat) {
  const reference = readFileSync(referencePath);
  const file = Buffer.concat([reference.subarray(0, reference.readUInt32LE(LEVEL_INDEX_OFFSET)), levelData]);
  file.writeUInt32LE(vkFormat, VK_FORMAT_OFFSET);
  file.writeUInt32LE(levelData.length, LEVEL_INDEX_OFFSET + 8);
  file.writeUInt32LE(levelData.length, LEVEL_INDEX_OFFSET + 16);
  const path = join(directory.path, 'transcoded.ktx2');
  writeFileSync(path, file);
  const report = execFileSync(program, ['compare', referencePath, path, '--json'], { encoding: 'utf8', stdio: 'pipe' });
  return JSON.parse(report).psnr;
}

for (const [swizzle, minPsnrs] of Object.entries(MIN_PSNRS)) {
  const compressedPath = generateMap(`--compress uastc --swizzle ${swizzle}`);
  for (const [name, minPsnr] of Object.entries(minPsnrs)) {
    test(`${swizzle} transcodes to ${name} with a PSNR of at least ${minPsnr} dB`, () => {
      const [format, vkFormat] = FORMATS[name];
      const levels = transcodeLevels(compressedPath, format);
      assert.equal(levels.length, Math.log2(SIZE) + 1);
      // A two-channel format takes red and alpha.
      const referenceSwizzle = name === 'BC5' || name === 'EAC' ? 'xy' : swizzle;
      const referencePath = generateMap(`--compress none --no-mips --swizzle ${referenceSwizzle}`);
      const psnr = measurePsnr(referencePath, levels[0], vkFormat);
      assert.ok(psnr >= minPsnr, `${psnr} dB`);
    });
  }
}

test('a flat map transcodes to exactly 128, 128, 255 in every level', () => {
  for (const level of transcodeLevels(generateMap('--compress uastc --strength 0'), FORMATS.RGBA[0])) {
    assert.ok(level.every((code, index) => code === (index % 4 < 2 ? 128 : 255)));
  }
});
