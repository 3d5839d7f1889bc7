//! The label and location of each option's control. The widgets and the hints in messages both use this table.

/// The titles of the settings panel's sections and subsections.
pub mod sections {
    pub const SHAPING: &str = "Shaping";
    pub const HEIGHT: &str = "Height";
    pub const GRADIENT: &str = "Edges and gradient";
    pub const MATERIAL: &str = "Material";
    pub const CAVITY: &str = "Cavity";
    pub const CURVATURE: &str = "Curvature";
    pub const METALLIC: &str = "Metallic";
    pub const PACKING: &str = "Channel packing";
    pub const ROUGHNESS: &str = "Roughness";
    pub const OCCLUSION: &str = "Ambient occlusion";
    pub const LIGHTING: &str = "Lighting and animation";
    pub const INPUT: &str = "Input";
    pub const STORAGE: &str = "Storage";
    pub const FILES: &str = "Files";
}

use sections::*;

/// Controls that share a location in the settings panel.
pub struct ControlGroup {
    /// The titles of the enclosing sections, outermost first. Empty for controls that are always visible.
    section_path: &'static [&'static str],
    /// Pairs of option key and label.
    pub labels: &'static [(&'static str, &'static str)],
}

pub const CONTROL_GROUPS: &[ControlGroup] = &[
    ControlGroup {
        section_path: &[],
        labels: &[
            ("style", "Style"),
            ("strength", "Strength"),
            ("relief", "Relief"),
            ("blur", "Blur"),
            ("invert", "Invert"),
            ("seamless", "Seamless"),
            ("preset", "Preset"),
            ("green", "OpenGL or DirectX"),
            ("maps", "Maps"),
            ("size", "Size"),
            ("ext", "Format"),
            ("output", "Directory"),
        ],
    },
    ControlGroup {
        section_path: &[SHAPING],
        labels: &[
            ("shape", "Shape"),
            ("detail", "Detail"),
            ("levels", "Levels"),
            ("lower-color", "Lower a color"),
            ("deterrace", "Deterrace"),
            ("bevel", "Bevel"),
            ("bevel-blur", "Bevel blur"),
            ("bevel-border", "Bevel along the borders"),
            ("height-layer", "Height layer"),
            ("blend", "Detail map"),
            ("blend-repeat", "Repeat"),
            ("blend-input", "Content"),
            ("blend-green", "Green (Y)"),
        ],
    },
    ControlGroup {
        section_path: &[HEIGHT],
        labels: &[
            ("channel", "Channel"),
            ("alpha", "Alpha"),
            ("color-key", "Color key"),
            ("no-data", "Nodata value"),
            ("range", "Fixed range"),
        ],
    },
    ControlGroup {
        section_path: &[GRADIENT],
        labels: &[
            ("edge", "Edge"),
            ("cells", "Atlas cells"),
            ("cell-margin", "Cell margin"),
            ("cell-spacing", "Cell spacing"),
            ("kernel", "Kernel"),
            ("scale", "Steepness"),
            ("span", "Span"),
        ],
    },
    ControlGroup { section_path: &[MATERIAL, CAVITY], labels: &[("cavity-radius", "Radius"), ("cavity-gain", "Gain")] },
    ControlGroup {
        section_path: &[MATERIAL, ROUGHNESS],
        labels: &[("roughness-radius", "Radius"), ("roughness-base", "Base")],
    },
    ControlGroup {
        section_path: &[MATERIAL, OCCLUSION],
        labels: &[("ao-radius", "Radius"), ("ao-depth", "Depth"), ("ao-blur", "Blur")],
    },
    ControlGroup { section_path: &[MATERIAL, METALLIC], labels: &[("metallic", "Value")] },
    ControlGroup {
        section_path: &[MATERIAL, CURVATURE],
        labels: &[("curvature-radius", "Radius"), ("curvature-gain", "Gain")],
    },
    ControlGroup { section_path: &[PACKING], labels: &[("pack", "Export a packed map")] },
    ControlGroup { section_path: &[LIGHTING], labels: &[("light", "Azimuth and Elevation"), ("albedo", "Albedo")] },
    ControlGroup {
        section_path: &[INPUT],
        labels: &[
            ("input", "Content"),
            ("input-swizzle", "Swizzle"),
            ("input-green", "Green (Y)"),
            ("unknown-green", "Fallback Y"),
            ("renormalize", "Renormalize"),
            ("input-faults", "Override detected faults"),
            ("no-auto-orient", "Ignore EXIF orientation"),
            ("raw-size", "Raw size"),
            ("raw-type", "Raw type"),
            ("raw-big-endian", "Raw is big-endian"),
        ],
    },
    ControlGroup {
        section_path: &[STORAGE],
        labels: &[
            ("flip-x", "Flip red (X)"),
            ("swizzle", "Swizzle"),
            ("bits", "Bit depth"),
            ("compress", "Compression"),
            ("quality", "Quality"),
            ("zstd", "Zstandard"),
            ("no-zstd", "No Zstandard"),
            ("no-mips", "No mipmaps"),
            ("keep-size", "Keep size"),
        ],
    },
    ControlGroup {
        section_path: &[FILES],
        labels: &[("name", "Name pattern"), ("overwrite", "Overwrite"), ("skip-existing", "Skip existing")],
    },
];

fn find_control(key: &str) -> Option<(&'static ControlGroup, &'static str)> {
    CONTROL_GROUPS.iter().find_map(|group| {
        group.labels.iter().find(|(option_key, _)| *option_key == key).map(|&(_, label)| (group, label))
    })
}

/// The label of the option `key`. Panics if [`CONTROL_GROUPS`] does not list it.
pub fn get_label(key: &str) -> &'static str {
    find_control(key).unwrap_or_else(|| panic!("option `{key}` has no label")).1
}

/// The location of the option's control, such as `Storage > Bit depth`. `None`: the studio has no control for it.
pub fn format_control_path(key: &str) -> Option<String> {
    let (group, label) = find_control(key)?;
    Some([group.section_path, &[label]].concat().join(" > "))
}
