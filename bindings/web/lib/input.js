// Validates the types of the arguments, and converts them to the forms that the WebAssembly module takes.

/** @import { Input, Options } from './types.js' */

/** By name, because an array from another realm, such as a frame or a test sandbox, fails `instanceof`. */
const SAMPLE_ARRAYS = { Uint8Array, Uint8ClampedArray: Uint8Array, Uint16Array, Int16Array, Float32Array };

const getTypeName = (/** @type {unknown} */ value) => Object.prototype.toString.call(value).slice(8, -1);

/** @param {any} data The bytes of an encoded file, or else `undefined` is returned. */
async function readBytes(data) {
  if (['Uint8Array', 'DataView'].includes(getTypeName(data))) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  if (getTypeName(data).endsWith('ArrayBuffer')) return new Uint8Array(data);
  return ['Blob', 'File'].includes(getTypeName(data)) ? new Uint8Array(await data.arrayBuffer()) : undefined;
}

/** @param {any} image */
function normalizeImage({ width, height, data, channels }) {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 32)) {
    throw new RangeError(`expected a positive integer width and height, got ${width} and ${height}`);
  }
  const SampleArray = SAMPLE_ARRAYS[/** @type {keyof typeof SAMPLE_ARRAYS} */ (getTypeName(data))];
  if (!SampleArray) {
    throw new TypeError(`expected data of type ${Object.keys(SAMPLE_ARRAYS).join(', ')}, got ${getTypeName(data)}`);
  }
  const channelCount = channels ?? data.length / (width * height);
  if (![1, 2, 3, 4].includes(channelCount)) {
    throw new RangeError(`expected 1 to 4 channels, got ${channelCount}: ${data.length} samples for ${width}×${height} pixels`);
  }
  return { width, height, channels: channelCount, data: new SampleArray(data.buffer, data.byteOffset, data.length) };
}

/**
 * @param {any} input An {@link Input}, if it is valid.
 * @param {string} defaultName
 * @returns {Promise<{ name: string }>}
 */
export async function normalizeInput(input, defaultName) {
  const name = String(input?.name || defaultName);
  // Two channels of a generated map are x and y, as in a file.
  if (input?.width !== undefined || input?.height !== undefined) {
    if ((input.compression ?? 'none') !== 'none') throw new TypeError(`expected an uncompressed image, got ${input.compression}`);
    return Object.assign(normalizeImage(input), { name, isRg: input.compression === 'none' });
  }
  const data = (await readBytes(input)) ?? (await readBytes(input?.data));
  if (data) return Object.assign({ name }, { data });
  throw new TypeError(`expected an image ({ width, height, data }) or the bytes of a file, got ${getTypeName(input)}`);
}

/**
 * Returns alternating keys and values in the syntax of the command line, and the inputs that those refer to.
 * @param {Options} options
 */
export async function normalizeOptions(options) {
  if (getTypeName(options) !== 'Object') throw new TypeError(`expected an object of options, got ${getTypeName(options)}`);
  const { files, ...otherOptions } = options;
  const otherInputs = await Promise.all(Array.from(files ?? [], (file) => normalizeInput(file, 'file')));
  const keysAndValues = [];
  for (const [key, value] of Object.entries(otherOptions)) {
    if (value === undefined || value === null) continue;
    if (typeof value === 'object' && !Array.isArray(value)) {
      const input = await normalizeInput(value, key).catch((error) => {
        throw new error.constructor(`option \`${key}\`: ${error.message}`);
      });
      // The directory keeps two files with the same name apart.
      input.name = `${key}/${input.name}`;
      otherInputs.push(input);
      keysAndValues.push(key, input.name);
    } else {
      keysAndValues.push(key, String(value));
    }
  }
  return { keysAndValues, otherInputs };
}
