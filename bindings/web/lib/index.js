// The functions that types.d.ts declares.

/** @import * as types from './types.js' */

import instantiateModule, * as wasm from '../build/package/normalsmith.js';
import { normalizeInput, normalizeOptions } from './input.js';
import { describeTrap } from './trap.js';

/** @type {Promise<unknown> | undefined} */
let initialization;

export class NormalsmithError extends Error {
  name = 'NormalsmithError';
}

function loadDefaultModule() {
  const url = new URL('../build/package/normalsmith_bg.wasm', import.meta.url);
  // Node.js cannot fetch a file. Unlike an import of `node:fs`, this call leaves bundlers nothing to resolve.
  const fileSystem = url.protocol === 'file:' && globalThis.process?.getBuiltinModule?.('node:fs/promises');
  return fileSystem ? fileSystem.readFile(url) : url;
}

/** @type {typeof types.initialize} */
export async function initialize(source) {
  initialization ??= instantiateModule({ module_or_path: source ?? loadDefaultModule() }).catch((error) => {
    // The next call tries again.
    initialization = undefined;
    throw error;
  });
  await initialization;
}

/**
 * @param {typeof wasm.generate} operation
 * @param {types.Input} input
 * @param {types.Options} options
 */
async function callModule(operation, input, options) {
  const source = await normalizeInput(input, 'image');
  const { keysAndValues, otherInputs } = await normalizeOptions(options);
  await initialize();
  try {
    return operation(source, keysAndValues, otherInputs);
  } catch (error) {
    if (typeof error === 'string') throw new NormalsmithError(error);
    try {
      throw new NormalsmithError(describeTrap(error, wasm.takePanicMessage), { cause: error });
    } finally {
      // The aborted call has left the instance's stack and heap in an undefined state.
      wasm.__wbg_reset_state();
    }
  }
}

/** @type {typeof types.generate} */
export async function generate(input, options = {}) {
  /** @type {{ maps: { map: string, size?: string, layers: types.Texture[] }[], report: types.Report }} */
  const { maps, report } = await callModule(wasm.generate, input, options);
  const hasManySizes = maps.some(({ size }) => size !== maps[0].size);
  const entries = maps.map(({ map, size, layers }) => {
    const textures = layers.map((texture) => ({ ...texture.levels[0], ...texture }));
    return [hasManySizes ? `${map}_${size}` : map, { ...textures[0], ...(textures.length > 1 && { layers: textures }) }];
  });
  return { ...Object.fromEntries(entries), report };
}

/** @type {typeof types.encode} */
export function encode(input, options = {}) {
  return callModule(wasm.encode, input, options);
}

/** @type {typeof types.convert} */
export async function convert(input, outputName, options = {}) {
  if (typeof outputName !== 'string') throw new TypeError('expected an output name, such as "wall.ktx2"');
  const { files, report } = await encode(input, { ...options, output: outputName });
  if (files.length > 1) throw new NormalsmithError(`the options give ${files.length} files; use \`encode\``);
  return { ...files[0], report };
}

/** @type {typeof types.inspect} */
export async function inspect(input, options = {}) {
  const layers = await callModule(wasm.inspect, input, options);
  return { ...layers[0], ...(layers.length > 1 && { layers }) };
}

/** @type {typeof types.toImageData} */
export function toImageData({ width, height, channels, compression, data }) {
  if (compression !== 'none' || !(data instanceof Uint8Array)) {
    throw new TypeError('expected an uncompressed 8-bit map; use `bits: 8`');
  }
  const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let index = 0; index < width * height; index++) {
    for (let channel = 0; channel < Math.max(channels, 3); channel++) {
      const sourceChannel = channels === 1 ? 0 : channel;
      pixels[4 * index + channel] = sourceChannel < channels ? data[channels * index + sourceChannel] : 0;
    }
  }
  return new globalThis.ImageData(pixels, width, height);
}
