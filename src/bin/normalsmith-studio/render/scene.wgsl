// The entry points of the viewport. It follows `shading.wgsl`, and writes sRGB codes to a UNORM target.

struct Uniforms {
    // A value is the dot product of its selector and a texel.
    normal_x_selector: vec4f,
    normal_y_selector: vec4f,
    // Zero if z must be reconstructed.
    normal_z_selector: vec4f,
    occlusion_selector: vec4f,
    roughness_selector: vec4f,
    metallic_selector: vec4f,
    // Of a map that is shown as grey. Zero shows RGB.
    channel_selector: vec4f,
    // Added to the selected occlusion, roughness and metallic.
    material_offsets: vec3f,
    has_color: u32,
    light: vec3f,
    has_coverage: u32,
    // Flat: the image's corner and size in pixels. Perspective: the center and the scale in clip space.
    origin: vec2f,
    scale: vec2f,
    viewport_size: vec2f,
    rotation: vec2f,
    tile_count: f32,
    displacement: f32,
    height_level: i32,
    is_wrapping: u32,
    checker_size: f32,
    max_mip_level: f32,
    is_source: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var map_sampler: sampler;
@group(0) @binding(2) var height_map: texture_2d<u32>;
// The normal map, or the image that `fs_image` shows.
@group(0) @binding(3) var main_map: texture_2d<f32>;
// Premultiplied by its alpha.
@group(0) @binding(4) var color_map: texture_2d<f32>;
@group(0) @binding(5) var coverage_map: texture_2d<f32>;
@group(0) @binding(6) var occlusion_map: texture_2d<f32>;
@group(0) @binding(7) var roughness_map: texture_2d<f32>;
@group(0) @binding(8) var metallic_map: texture_2d<f32>;

const CAMERA_DISTANCE = 4.5;
const NEAR = 1.5;
const FAR = 7.5;
const DEFAULT_COLOR = vec3f(0.42);
const MAX_TAP_COUNT = 6.0;
// In pixels per texel.
const NEAREST_FILTER_MIN_ZOOM = 4.0;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) uv: vec2f,
    @location(4) displacement_weight: f32,
}

struct Fragment {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) uv: vec2f,
}

// The height, 0 to 1, under a quadratic B-spline, which has neither steps nor creases.
fn sample_height(uv: vec2f) -> f32 {
    let size = vec2i(textureDimensions(height_map, uniforms.height_level));
    let is_wrapping = uniforms.is_wrapping != 0u;
    // Both sides of a seam get the same bits.
    let coord = select(uv, fract(uv), is_wrapping) * vec2f(size);
    let offset = fract(coord);
    var weights = array(0.5 * (1.0 - offset) * (1.0 - offset), 0.5 + offset * (1.0 - offset), 0.5 * offset * offset);
    var sum = 0.0;
    for (var y = 0; y < 3; y++) {
        for (var x = 0; x < 3; x++) {
            let texel = vec2i(coord) + vec2i(x, y) - 1;
            let index = select(clamp(texel, vec2i(), size - 1), (texel + size) % size, is_wrapping);
            sum += weights[x].x * weights[y].y * f32(textureLoad(height_map, index, uniforms.height_level).r);
        }
    }
    return sum / 65535.0;
}

fn rotate_model(vector: vec3f) -> vec3f {
    let sine = sin(uniforms.rotation);
    let cosine = cos(uniforms.rotation);
    let z = cosine.x * vector.z - sine.x * vector.x;
    return vec3f(cosine.x * vector.x + sine.x * vector.z, cosine.y * vector.y - sine.y * z, sine.y * vector.y + cosine.y * z);
}

@vertex
fn vs_model(vertex: Vertex) -> Fragment {
    let uv = vertex.uv * uniforms.tile_count;
    var height = 0.0;
    if uniforms.displacement > 0.0 {
        height = (sample_height(uv) - 0.5) * uniforms.displacement * vertex.displacement_weight;
    }
    let position = rotate_model(vertex.position + height * vertex.normal);
    let depth = CAMERA_DISTANCE - position.z;
    let xy = position.xy * uniforms.scale * CAMERA_DISTANCE + uniforms.origin * depth;
    let clip_position = vec4f(xy, (depth - NEAR) * FAR / (FAR - NEAR), depth);
    return Fragment(clip_position, position, rotate_model(vertex.normal), rotate_model(vertex.tangent), uv);
}

@vertex
fn vs_fullscreen(@builtin(vertex_index) vertex_index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(vertex_index & 1u) * 4.0 - 1.0, f32(vertex_index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

fn draw_checkerboard(pixel: vec2f) -> vec3f {
    let cell = vec2u(pixel / uniforms.checker_size);
    return vec3f(select(0.22, 0.30, ((cell.x + cell.y) & 1u) == 0u));
}

// Returns the sRGB color and the coverage. `uv_dx` and `uv_dy` select the mip levels and the anisotropy.
fn shade_material(uv: vec2f, uv_dx: vec2f, uv_dy: vec2f, normal: vec3f, tangent: vec3f, view: vec3f) -> vec4f {
    var surface: Surface;
    surface.color = DEFAULT_COLOR;
    if uniforms.has_color != 0u {
        let color = textureSampleGrad(color_map, map_sampler, uv, uv_dx, uv_dy);
        surface.color = min(color.rgb / max(color.a, 1e-3), vec3f(1.0));
    }
    var coverage = 1.0;
    if uniforms.has_coverage != 0u {
        coverage = textureSampleGrad(coverage_map, map_sampler, uv, uv_dx, uv_dy).a;
    }
    let values = uniforms.material_offsets + vec3f(
        dot(uniforms.occlusion_selector, textureSampleGrad(occlusion_map, map_sampler, uv, uv_dx, uv_dy)),
        dot(uniforms.roughness_selector, textureSampleGrad(roughness_map, map_sampler, uv, uv_dx, uv_dy)),
        dot(uniforms.metallic_selector, textureSampleGrad(metallic_map, map_sampler, uv, uv_dx, uv_dy)),
    );
    surface.occlusion = values.x;
    surface.roughness = values.y;
    surface.metallic = values.z;

    let codes = 2.0 * textureSampleGrad(main_map, map_sampler, uv, uv_dx, uv_dy) - 1.0;
    let xy = vec2f(dot(uniforms.normal_x_selector, codes), dot(uniforms.normal_y_selector, codes));
    let stores_z = any(uniforms.normal_z_selector != vec4f());
    let z = select(sqrt(saturate(1.0 - dot(xy, xy))), dot(uniforms.normal_z_selector, codes), stores_z);
    surface.normal = normalize(xy.x * tangent + xy.y * cross(normal, tangent) + max(z, 1e-3) * normal);

    // The shape shadows the bumps on its far side.
    let light_mask = smoothstep(-0.2, 0.0, dot(normal, uniforms.light));
    return vec4f(shade_surface(surface, view, uniforms.light, light_mask), coverage);
}

@fragment
fn fs_model(fragment: Fragment) -> @location(0) vec4f {
    let view = normalize(vec3f(0.0, 0.0, CAMERA_DISTANCE) - fragment.position);
    let uv = fragment.uv;
    let color = shade_material(uv, dpdx(uv), dpdy(uv), normalize(fragment.normal), normalize(fragment.tangent), view);
    if color.a < 0.02 {
        discard;
    }
    return color;
}

@fragment
fn fs_backdrop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let offset = pixel.xy / uniforms.viewport_size - vec2f(0.5, 0.45);
    // Dithering hides the bands of so dark a gradient.
    let noise = fract(dot(pixel.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    let grey = 0.07 + 0.13 * exp(-5.0 * dot(offset, offset)) + noise / 255.0;
    return vec4f(select(vec3f(grey), draw_checkerboard(pixel.xy), uniforms.has_coverage != 0u), 1.0);
}

// The coordinate of `pixel` in the flat image. At high magnification it snaps to the texels of `main_map`.
fn compute_flat_uv(pixel: vec2f) -> vec2f {
    let size = vec2f(textureDimensions(main_map));
    let uv = (pixel - uniforms.origin) / uniforms.scale;
    return select(uv, (floor(uv * size) + 0.5) / size, size.x * NEAREST_FILTER_MIN_ZOOM <= uniforms.scale.x);
}

@fragment
fn fs_flat_material(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let step = 1.0 / uniforms.scale;
    let z_axis = vec3f(0.0, 0.0, 1.0);
    let uv = compute_flat_uv(pixel.xy);
    let color = shade_material(uv, vec2f(step.x, 0.0), vec2f(0.0, step.y), z_axis, vec3f(1.0, 0.0, 0.0), z_axis);
    return vec4f(mix(draw_checkerboard(pixel.xy), color.rgb, color.a), 1.0);
}

// Minification takes the mip levels that exist, and a box filter beyond them.
@fragment
fn fs_image(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texels_per_pixel = f32(textureDimensions(main_map).x) / uniforms.scale.x;
    let level = clamp(log2(texels_per_pixel), 0.0, uniforms.max_mip_level);
    let tap_count = clamp(round(texels_per_pixel / exp2(level)), 1.0, MAX_TAP_COUNT);
    let center = compute_flat_uv(pixel.xy);
    var sum = vec4f();
    for (var y = 0.5; y < tap_count; y += 1.0) {
        for (var x = 0.5; x < tap_count; x += 1.0) {
            sum += textureSampleLevel(main_map, map_sampler, center + (vec2f(x, y) / tap_count - 0.5) / uniforms.scale, level);
        }
    }
    let mean = sum / (tap_count * tap_count);
    var color = select(mean.rgb, vec3f(dot(uniforms.channel_selector, mean)), any(uniforms.channel_selector != vec4f()));
    if uniforms.is_source != 0u {
        color = encode_srgb(mean.rgb / max(mean.a, 1e-3));
    }
    return vec4f(mix(draw_checkerboard(pixel.xy), color, select(1.0, mean.a, uniforms.has_coverage != 0u)), 1.0);
}
