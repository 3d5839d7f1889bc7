// glTF's metallic-roughness BRDF under one light and an analytic environment, in view space and linear color.

const PI = 3.14159265;
// A flat surface under the default light shows about its base color.
const LIGHT_IRRADIANCE = vec3f(3.7, 3.6, 3.45);
// The light has a size, so a mirror still shows its highlight.
const MIN_LIGHT_ALPHA = 0.015;
const DIELECTRIC_F0 = 0.04;

const SKY_RADIANCE = vec3f(0.30, 0.33, 0.38);
const HORIZON_RADIANCE = vec3f(0.46, 0.44, 0.42);
const FLOOR_RADIANCE = vec3f(0.19, 0.185, 0.18);

struct Surface {
    color: vec3f,
    normal: vec3f,
    occlusion: f32,
    roughness: f32,
    metallic: f32,
}

// A step from -1 to 1 at x = 0, blurred over `width`. Its long tails resemble those of a GGX lobe.
fn blur_step(x: vec2f, width: f32) -> vec2f {
    return x * inverseSqrt(x * x + width * width);
}

// The blurred coverage of a window with four panes, around the unit vector `center`. The blur conserves its energy.
fn sample_window(direction: vec3f, center: vec3f, half_size: vec2f, width: f32) -> f32 {
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), center));
    // Stereographic coordinates, which are radians near the center.
    let coord = 2.0 * vec2f(dot(direction, right), dot(direction, cross(center, right))) / (1.001 + dot(direction, center));
    let half_bar = vec2f(0.02);
    let outside = blur_step(coord + half_size, width) - blur_step(coord - half_size, width);
    let bars = blur_step(coord + half_bar, width) - blur_step(coord - half_bar, width);
    let coverage = 0.5 * (outside - bars);
    return coverage.x * coverage.y;
}

// The radiance of a photo studio, blurred over `width` radians. Its sharp edges show how rough a reflection is.
fn sample_environment(direction: vec3f, width: f32) -> vec3f {
    let above_floor = 0.5 + 0.5 * blur_step(vec2f(direction.y + 0.08), width).x;
    let wall = mix(HORIZON_RADIANCE, SKY_RADIANCE, sqrt(saturate(direction.y + 0.3 * width)));
    return mix(FLOOR_RADIANCE, wall, above_floor)
        + vec3f(2.3, 2.5, 2.9) * sample_window(direction, normalize(vec3f(0.85, 0.3, 0.45)), vec2f(0.24, 0.36), width)
        + vec3f(2.6, 2.4, 2.1) * sample_window(direction, normalize(vec3f(-0.9, 0.15, -0.3)), vec2f(0.16, 0.5), width)
        + vec3f(0.9) * sample_window(direction, normalize(vec3f(0.35, -0.6, 0.7)), vec2f(0.4, 0.16), width)
        + vec3f(1.8) * sample_window(direction, normalize(vec3f(0.0, 0.92, 0.4)), vec2f(0.5, 0.2), width);
}

// The reflectance of the direct light, times the cosine of its incidence.
fn reflect_light(surface: Surface, view: vec3f, light: vec3f, n_dot_v: f32) -> vec3f {
    let alpha = max(surface.roughness * surface.roughness, MIN_LIGHT_ALPHA);
    let alpha_squared = alpha * alpha;
    let halfway = normalize(view + light);
    let n_dot_l = saturate(dot(surface.normal, light));
    let n_dot_h = saturate(dot(surface.normal, halfway));

    let denominator = n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;
    let distribution = alpha_squared / (PI * denominator * denominator);
    let cosines = vec2f(n_dot_l, n_dot_v);
    let masking = cosines + sqrt(alpha_squared + (1.0 - alpha_squared) * cosines * cosines);
    let specular = distribution / (masking.x * masking.y);

    let grazing = pow(max(1.0 - abs(dot(view, halfway)), 1e-4), 5.0);
    let dielectric = mix(surface.color / PI, vec3f(specular), mix(DIELECTRIC_F0, 1.0, grazing));
    let metal = specular * mix(surface.color, vec3f(1.0), grazing);
    return mix(dielectric, metal, surface.metallic) * n_dot_l;
}

// The radiance that the environment adds, by the split-sum approximation.
fn reflect_environment(surface: Surface, view: vec3f, n_dot_v: f32) -> vec3f {
    let alpha = surface.roughness * surface.roughness;
    let f0 = mix(vec3f(DIELECTRIC_F0), surface.color, surface.metallic);
    // A rough surface has less of a Fresnel rim.
    let fresnel = mix(f0, max(f0, vec3f(1.0 - surface.roughness)), pow(max(1.0 - n_dot_v, 1e-4), 5.0));
    // The lobe of a rough surface leans towards the normal.
    let direction = normalize(mix(reflect(-view, surface.normal), surface.normal, alpha * alpha));
    let specular = sample_environment(direction, min(0.012 + 1.4 * alpha, 0.9)) * fresnel;
    let diffuse = sample_environment(surface.normal, 0.9) * surface.color * (1.0 - surface.metallic) * (1.0 - fresnel);
    return (diffuse + specular) * surface.occlusion;
}

// Khronos PBR Neutral, which keeps base colors and compresses only the highlights.
fn map_tone(radiance: vec3f) -> vec3f {
    let knee = 0.8 - DIELECTRIC_F0;
    let darkest = min(radiance.r, min(radiance.g, radiance.b));
    let toe = darkest - darkest * darkest / (4.0 * DIELECTRIC_F0);
    let color = radiance - select(DIELECTRIC_F0, toe, darkest < 2.0 * DIELECTRIC_F0);
    let peak = max(color.r, max(color.g, color.b));
    if peak <= knee {
        return color;
    }
    let new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(new_peak), color * new_peak / peak, 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

fn encode_srgb(color: vec3f) -> vec3f {
    let clamped = saturate(color);
    let curve = 1.055 * pow(max(clamped, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, 12.92 * clamped, clamped < vec3f(0.0031308));
}

// Returns the sRGB color. `light_mask` scales the direct light.
fn shade_surface(surface: Surface, view: vec3f, light: vec3f, light_mask: f32) -> vec3f {
    let n_dot_v = clamp(dot(surface.normal, view), 0.02, 1.0);
    let direct = light_mask * LIGHT_IRRADIANCE * reflect_light(surface, view, light, n_dot_v);
    return encode_srgb(map_tone(direct + reflect_environment(surface, view, n_dot_v)));
}
