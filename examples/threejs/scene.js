// Runs in the browser: renders a lit quad that fills the canvas, and returns its brightness.

import * as THREE from 'three';
import { DDSLoader } from 'three/addons/loaders/DDSLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

import { applyMap } from './apply-map.js';
import { createQuadModel } from './quad-model.js';

/**
 * @typedef {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>} Quad
 * @typedef {object} SceneOptions
 * @property {number} size The width and height of the canvas, in pixels.
 * @property {boolean} [isGltf] Loads the quad with `GLTFLoader`, instead of creating a `PlaneGeometry`.
 * @property {string} [modelUrl] A glTF model of the quad, which is rendered with its own textures.
 * @property {boolean} [hasTangents]
 * @property {number} [roughness] The material's factor. Default: 1.
 * @property {number} [metalness] The material's factor. Default: that of the lighting.
 * @property {keyof typeof LIGHTING} [lighting] Default: `diffuse`.
 * @property {{ slot: Parameters<typeof applyMap>[1], url: string }} [map]
 * @property {string} [snippet] Statements to run, which may use `mesh`, `renderer`, `applyMap` and `KTX2Loader`.
 */

const LIGHTING = {
  /** From the top right. */
  diffuse: { albedo: 1, metalness: 0, direction: [1, 1, 1], directIntensity: 2, ambientIntensity: 0 },
  /** Just off the mirror direction, where a smooth metal is black. */
  specular: { albedo: 1, metalness: 1, direction: [0, 0.3, 1], directIntensity: 1, ambientIntensity: 0 },
  /** Shows the occlusion map. Light that bounces off a bright surface would hide it. */
  ambient: { albedo: 0.1, metalness: 0, direction: [0, 0, 1], directIntensity: 0, ambientIntensity: 10 * Math.PI },
};

const renderer = new THREE.WebGLRenderer();
renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
const ktx2Loader = new KTX2Loader().detectSupport(renderer);
const LOADERS = new Map(
  Object.entries({
    png: new THREE.TextureLoader(),
    dds: new DDSLoader(),
    ktx2: ktx2Loader,
  }),
);

/**
 * @param {boolean} hasTangents
 * @returns {Quad}
 */
function createPlaneQuad(hasTangents) {
  const geometry = new THREE.PlaneGeometry(2, 2);
  if (hasTangents) geometry.computeTangents();
  return new THREE.Mesh(geometry, new THREE.MeshStandardMaterial());
}

/** @param {string | undefined} url Default: a quad without textures. */
async function loadGltfQuad(url, hasTangents = false) {
  const loader = new GLTFLoader().setKTX2Loader(ktx2Loader);
  const { scenes } = await (url
    ? loader.loadAsync(url)
    : loader.parseAsync(JSON.stringify(createQuadModel(hasTangents ? [1, 0, 0, 1] : undefined)), ''));
  return /** @type {Quad} */ (scenes[0].children[0]);
}

/**
 * @param {SceneOptions} options
 * @returns {Promise<number[][]>} The green code of each pixel, top row first.
 */
export async function renderScene(options) {
  const { size, isGltf, modelUrl, hasTangents = false, lighting, map, snippet, ...factors } = options;
  const { albedo, metalness, direction, directIntensity, ambientIntensity } = LIGHTING[lighting ?? 'diffuse'];
  const mesh = isGltf || modelUrl ? await loadGltfQuad(modelUrl, hasTangents) : createPlaneQuad(hasTangents);
  mesh.material.setValues({ roughness: 1, metalness, color: new THREE.Color().setScalar(albedo), ...factors });
  mesh.material.map = null; // Only the lighting is measured.
  if (map) {
    const loader = LOADERS.get(map.url.split('.').at(-1) ?? '');
    if (!loader) throw new Error(`no loader for ${map.url}`);
    applyMap(mesh, map.slot, await loader.loadAsync(map.url), { isGltf });
  }
  if (snippet) {
    const scope = { mesh, renderer, applyMap, KTX2Loader };
    await new Function(...Object.keys(scope), `return (async () => { ${snippet} })()`)(...Object.values(scope));
  }

  const light = new THREE.DirectionalLight(0xffffff, directIntensity);
  light.position.fromArray(direction);
  renderer.setSize(size, size);
  const scene = new THREE.Scene().add(mesh, light, new THREE.AmbientLight(0xffffff, ambientIntensity));
  renderer.render(scene, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));

  const context = renderer.getContext();
  const pixels = new Uint8Array(size * size * 4);
  context.readPixels(0, 0, size, size, context.RGBA, context.UNSIGNED_BYTE, pixels);
  const errorCode = context.getError();
  if (errorCode !== context.NO_ERROR) throw new Error(`WebGL error 0x${errorCode.toString(16)}`);
  const indices = [...Array(size).keys()];
  return indices.toReversed().map((y) => indices.map((x) => pixels[4 * (y * size + x) + 1]));
}
