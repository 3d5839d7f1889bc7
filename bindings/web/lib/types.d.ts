import type { JobOptions, MapName } from '../build/package/options.js';

export type { MapName };

/** Rows of interleaved samples, top row first. An `ImageData` is one, and so is an uncompressed {@link Texture}. */
export interface RawImage {
  width: number;
  height: number;
  /** Unsigned samples span black to white. Signed and float samples are heights, and NaN is a hole. */
  data: Uint8Array | Uint8ClampedArray | Uint16Array | Int16Array | Float32Array;
  /** 1 (grey), 2 (grey and alpha), 3 (RGB) or 4 (RGBA). By default it follows from the length of `data`. */
  channels?: number;
  /** The file name that output names derive from. */
  name?: string;
}

/** The content of a file in any supported format. */
export type FileData = Uint8Array | ArrayBufferLike | DataView | Blob;

/** As in the program, the name gives the output names, the format of a raw file, and a hint such as `_NormalDX`. */
export interface NamedFile {
  name: string;
  data: FileData;
}

export type Input = RawImage | FileData | NamedFile;

export interface Options extends JobOptions<Input> {
  /** Inputs that a string option refers to by name, as `pack` does, and sidecars such as `dem.prj`. */
  files?: Iterable<Input & { name: string }>;
}

export interface Level {
  width: number;
  height: number;
  /** Rows of texels, or of 4×4 blocks, without padding. */
  data: Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Int16Array<ArrayBuffer> | Float32Array<ArrayBuffer>;
}

/** A map. Its own size and data are those of the first level. */
export interface Texture extends Level {
  channels: number;
  /** `none`, or a value of the option `compress`. */
  compression: string;
  /** The full-size level, and any mipmaps. */
  levels: Level[];
  /** Every layer, if the input is a texture array or a cube map. */
  layers?: Texture[];
}

/** The members of the program's `--json` record that name no file. */
export interface Report {
  kind: 'height' | 'normal';
  width: number;
  height: number;
  /** Advice on the result, such as a strength that is too low. */
  notes: string[];
  [key: string]: unknown;
}

/** The record of the program's `inspect --json`. */
export interface Inspection {
  kind: 'height' | 'color' | 'normal';
  width: number;
  height: number;
  channels: number;
  bits: number;
  /** The y-axis convention of a normal map: `up` is OpenGL, and `down` is DirectX. */
  green?: 'up' | 'down' | 'unknown';
  /** Every layer, if the input is a texture array or a cube map. */
  layers?: Inspection[];
  [key: string]: unknown;
}

export interface OutputFile {
  name: string;
  map: MapName;
  data: Uint8Array<ArrayBuffer>;
}

/** Only the requested maps are present. With several sizes, each key ends in its size, as in `normal_1024`. */
export type Maps = Record<MapName | `${MapName}_${string}`, Texture> & { report: Report };

/** An invalid option or input, or a lack of memory. Later calls work as before. */
export class NormalsmithError extends Error {}

/** Generates the samples of each map in `maps`, by default the normal map. */
export function generate(input: Input, options?: Options): Promise<Maps>;

/** Generates the files that the program would write, with the same names and bytes. */
export function encode(input: Input, options?: Options): Promise<{ files: OutputFile[]; report: Report }>;

/** Generates one file, in the format of the extension of `outputName`. */
export function convert(input: Input, outputName: string, options?: Options): Promise<OutputFile & { report: Report }>;

/** Identifies an image: its content and, for a normal map, its encoding and faults. */
export function inspect(input: Input, options?: Options): Promise<Inspection>;

/** Expands an 8-bit map to RGBA, for a canvas. Node.js has no `ImageData`. */
export function toImageData(texture: Texture): typeof globalThis extends { ImageData: { prototype: infer T } } ? T : never;

/**
 * Loads the WebAssembly module, which the first call of any other function also does.
 * @param source The file `normalsmith/normalsmith.wasm`, if a bundler has not kept it beside this module.
 */
export function initialize(source?: string | URL | Response | Uint8Array<ArrayBuffer> | ArrayBuffer | object): Promise<void>;
