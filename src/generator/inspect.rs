//! Reports the properties of an image without generating a map.

use super::outputs::execute_plan;
use super::{Generator, Tilt};
use crate::planner::Plan;
use crate::settings::{Alpha, Content, Identity, Input, Kind, Settings, Statistics};
use crate::types::{Edge, ImageView, Layout, Result, Size};

/// The properties of an image.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The width and height.
    pub size: Size,
    /// The channels and sample type.
    pub layout: Layout,
    /// The classification that a job would use. A job rejects [`Content::ObjectSpace`].
    pub identity: Identity,
    /// Whether the image tiles seamlessly along x and along y.
    pub tiles: [bool; 2],
    /// The interpretation of alpha. `None` if alpha is absent, is opaque everywhere, or holds a normal component.
    pub alpha: Option<Alpha>,
    /// The minimum and maximum height of a float or signed height map.
    pub range: Option<[f64; 2]>,
    /// The tilt of a normal map, after its faults are repaired.
    pub tilt: Option<Tilt>,
}

impl Generator {
    /// Analyzes `image` as a job does. Of `settings`, only `input` and `no_data` are used.
    ///
    /// ```
    /// use normalsmith::{Channels, Generator, ImageView, Options, Settings, Size};
    ///
    /// let flat = ImageView::new(Size::new(1, 1), Channels::Rgb, &[128u8, 128, 255])?;
    /// let inspection = Generator::new(&Options::default())?.inspect(flat, &Settings::default())?;
    /// assert_eq!(inspection.identity.to_string(), "normal map, xyz, green unknown");
    /// # Ok::<(), normalsmith::Error>(())
    /// ```
    pub fn inspect<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Inspection> {
        let (image, &Settings { input, no_data, .. }) = (image.into(), settings);
        let identity = input.classify_image(image, false)?;
        let is_normal_map = matches!(identity.content, Content::Normal(_));
        let input = if is_normal_map { input } else { Input::from(Kind::Height) };
        let settings = Settings { input, no_data, statistics: Statistics::Full, ..Settings::default() };
        let resolved = self.resolve(image, &settings)?;
        let measure_tilt = || {
            let plan = Plan::new(&Settings { maps: Vec::new(), ..settings.clone() }, &resolved)?;
            self.run_on_pool(|| {
                self.backends.run(&plan.program, |executor| execute_plan(&plan, executor, &image, Vec::new()))
            })
        };
        Ok(Inspection {
            size: image.size(),
            layout: image.layout(),
            identity: if is_normal_map { resolved.input } else { identity },
            tiles: resolved.edge.map(|edge| edge == Edge::Wrap),
            alpha: (resolved.swizzle.components().len() == 4).then_some(resolved.alpha),
            range: resolved.range,
            tilt: is_normal_map.then(measure_tilt).transpose()?.and_then(|(sums, _)| sums).map(Into::into),
        })
    }
}
