// Basis Universal's UASTC encoder and transcoder, in WebAssembly, for mobile.py. An RGBA file has no header.
//
//     node codec.js encode RGBA KTX2 WIDTH HEIGHT LEVEL    # the last line of stdout is the CPU time in seconds
//     node codec.js decode KTX2 RGBA

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';

import { NodeBasisEncoder } from 'ktx2-encoder';

/** A value of `transcoder_texture_format`. */
const RGBA32 = 13;
const encoder = new NodeBasisEncoder();

async function encodeImage(data, [width, height, level]) {
  const options = {
    uastcLDRQualityLevel: level,
    isPerceptual: false,
    isSetKTX2SRGBTransferFunc: false,
    generateMipmap: false,
    needSupercompression: false,
    imageDecoder: async () => ({ data, width, height }),
  };
  // The first run includes the compilation of the WebAssembly.
  await encoder.encode(data, options);
  const start = process.threadCpuUsage();
  const output = await encoder.encode(data, options);
  const { user, system } = process.threadCpuUsage(start);
  console.log((user + system) / 1e6);
  return output;
}

async function decodeImage(bytes) {
  const { KTX2File } = await encoder.init();
  const file = new KTX2File(bytes);
  assert.ok(file.isValid() && file.startTranscoding(), 'expected a Basis Universal KTX2 file');
  const output = new Uint8Array(file.getImageTranscodedSizeInBytes(0, 0, 0, RGBA32));
  assert.ok(file.transcodeImage(output, 0, 0, 0, RGBA32, 0, -1, -1), 'level 0 failed to transcode');
  return output;
}

const [command, inputPath, outputPath, ...parameters] = process.argv.slice(2);
const convert = { encode: encodeImage, decode: decodeImage }[command];
writeFileSync(outputPath, await convert(readFileSync(inputPath), parameters.map(Number)));
