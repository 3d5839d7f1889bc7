const FLOAT = 5126;
const TRIANGLE_STRIP = 5;

/**
 * The glTF document of a quad that fills the canvas, with v = 0 at the top.
 * @param {number[]} [tangent] That of every vertex. With 1, 0, 0, 1 the bitangent points up, as glTF expects.
 */
export function createQuadModel(tangent) {
  const corners = [[-1, 1], [-1, -1], [1, 1], [1, -1]]; // A triangle strip.
  const attributes = Object.entries({
    POSITION: corners.map(([x, y]) => [x, y, 0]),
    NORMAL: corners.map(() => [0, 0, 1]),
    TEXCOORD_0: corners.map(([x, y]) => [(1 + x) / 2, (1 - y) / 2]),
    ...(tangent && { TANGENT: corners.map(() => tangent) }),
  });
  const buffers = attributes.map(([, vectors]) => new Uint8Array(new Float32Array(vectors.flat()).buffer));
  return {
    asset: { version: '2.0' },
    buffers: buffers.map((bytes) => ({
      byteLength: bytes.length,
      uri: `data:application/octet-stream;base64,${bytes.toBase64()}`,
    })),
    bufferViews: buffers.map((bytes, buffer) => ({ buffer, byteLength: bytes.length })),
    accessors: attributes.map(([name, vectors], bufferView) => ({
      bufferView,
      componentType: FLOAT,
      count: vectors.length,
      type: `VEC${vectors[0].length}`,
      ...(name === 'POSITION' && { min: [-1, -1, 0], max: [1, 1, 0] }),
    })),
    materials: [{}],
    meshes: [
      {
        primitives: [
          {
            attributes: Object.fromEntries(attributes.map(([name], accessor) => [name, accessor])),
            material: 0,
            mode: TRIANGLE_STRIP,
          },
        ],
      },
    ],
    nodes: [{ mesh: 0 }],
    scene: 0,
    scenes: [{ nodes: [0] }],
  };
}
