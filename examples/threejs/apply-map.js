import { LinearFilter, LinearMipmapLinearFilter } from 'three';

/**
 * Assigns a PNG, KTX2 or DDS texture to a mesh's material, the right way up.
 * @param {import('three').Mesh<import('three').BufferGeometry, import('three').MeshStandardMaterial>} mesh
 * @param {'normalMap' | 'roughnessMap' | 'metalnessMap' | 'aoMap' | 'displacementMap'} slot
 * @param {import('three').Texture} texture
 * @param {{ isGltf?: boolean }} [options] v = 0 is the top of the image in glTF, and the bottom in three.js's geometry.
 */
export function applyMap(mesh, slot, texture, { isGltf = false } = {}) {
  // three.js cannot flip compressed textures, so every texture keeps its top row at v = 0.
  texture.flipY = false;
  if (!isGltf) {
    texture.repeat.y = -1;
    texture.offset.y = 1;
  }
  // Without tangents, three.js points +y along increasing v, which is now down the image.
  mesh.material.normalScale.y = mesh.geometry.hasAttribute('tangent') ? 1 : -1;
  // Uncompressed KTX2 defaults to nearest filtering.
  texture.minFilter = LinearMipmapLinearFilter;
  texture.magFilter = LinearFilter;
  mesh.material[slot] = texture;
  mesh.material.needsUpdate = true;
}
