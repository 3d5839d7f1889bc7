//! Fits the options to the image: the suggested style, the automatic strength, and options that cannot apply.

use std::sync::Arc;

use normalsmith::batch::Import;
use normalsmith::config::JobConfig;
use normalsmith::{Length, Map, Settings, Strength, Style};

use super::option_labels::format_control_path;
use super::option_sets::inherit_options;
use super::{Message, Studio, round_significant};
use crate::platform::BackgroundTask;

/// The change of the options that gives a moderate tilt.
enum FittedSlopes {
    Strength(Strength),
    Scale(f64),
}

enum Validation {
    Accepted {
        suggested_style: Option<Style>,
    },
    /// The image rejects the option with this key.
    Rejected(&'static str),
}

#[derive(Default)]
pub struct Tuning {
    /// The style that suits the image, until the user declines it.
    pub suggested_style: Option<Style>,
    validation_task: BackgroundTask<Validation>,
    /// The controls that the running validation has reset.
    reset_controls: Vec<String>,
    /// The result is `None` for a flat surface.
    strength_task: BackgroundTask<Option<FittedSlopes>>,
}

impl Tuning {
    pub fn is_running(&self) -> bool {
        self.validation_task.is_running() || self.strength_task.is_running()
    }
}

impl Studio {
    /// Replaces the options by some that were chosen for another image, as one undo step.
    pub fn replace_options(&mut self, config: JobConfig) {
        self.commit_options();
        self.job_state.config = config;
        self.commit_options();
        self.validate_options();
    }

    /// Restores the defaults, except those of the options that a new image would inherit.
    pub fn reset_options(&mut self) {
        self.replace_options(inherit_options(&self.job_state.config));
    }

    /// Selects a style, and resets the options that styles supply, because their values would override it.
    pub fn select_style(&mut self, style: Option<Style>) {
        let config = &mut self.job_state.config;
        let descriptors = JobConfig::list_descriptors().iter();
        descriptors.filter(|option| option.has_style_default()).for_each(|option| option.reset_value(config));
        config.set_explicit_strength(None);
        config.style = style;
    }

    /// Resets each option that the image rejects, in the background, and suggests a style.
    pub(super) fn validate_options(&mut self) {
        let (generator, image) = (Arc::clone(&self.generator), Arc::clone(&self.document.image));
        let settings = self.build_surface_settings();
        self.tuning.validation_task.start(&self.waker, move || {
            Ok(match generator.validate_input(&*image, &settings) {
                Ok(resolved) => {
                    Validation::Accepted { suggested_style: Style::suggest(image.view(), &settings, &resolved) }
                }
                Err(error) => Validation::Rejected(error.get_option().ok_or(error)?),
            })
        });
    }

    /// Sets the strength that gives a moderate mean tilt, in the background. For a normal map or a terrain with a
    /// ground scale, it sets the steepness.
    pub fn fit_strength(&mut self) {
        let (generator, image) = (Arc::clone(&self.generator), Arc::clone(&self.document.image));
        let mut settings = self.build_surface_settings();
        if settings.strength.to_pixels(1) == [0.0; 2] {
            settings.strength = Strength::DEFAULT_PIXELS.into();
        }
        let has_ground_scale = self.document.metadata.texel_size.is_some();
        self.tuning.strength_task.start(&self.waker, move || {
            let Some(scale) = generator.fit_scale(&*image, &settings)? else { return Ok(None) };
            let resolved = generator.resolve(&*image, &Settings { scale, ..settings.clone() })?;
            if resolved.input.encoding().is_some() || has_ground_scale {
                return Ok(Some(FittedSlopes::Scale(round_significant(scale))));
            }
            let to_length = |pixels: f64| Length::Pixels(round_significant(pixels).min(Strength::MAX));
            Ok(Some(FittedSlopes::Strength(match settings.strength {
                Strength::Axes(_) => Strength::Axes(resolved.strength.map(to_length)),
                Strength::Terrain { span, relief } => {
                    Strength::Terrain { span, relief: round_significant(relief * scale) }
                }
            })))
        });
    }

    /// The settings of the normal map, without linked files, which may be loading.
    fn build_surface_settings(&self) -> Settings {
        let config = &self.job_state.config;
        let settings = Settings { maps: vec![Map::Normal], pack: Vec::new(), ..config.to_base_settings() };
        self.document.apply_metadata(&Import::from_config(config), settings)
    }

    pub(super) fn poll_tuning(&mut self) {
        match self.tuning.validation_task.take_result() {
            Some(Ok(Validation::Rejected(key))) if self.reset_rejected_option(key) => self.validate_options(),
            // The preview reports any other error.
            Some(result) => self.finish_validation(result.ok()),
            None => {}
        }
        let config = &mut self.job_state.config;
        match self.tuning.strength_task.take_result() {
            Some(Ok(Some(FittedSlopes::Scale(scale)))) => config.scale = scale,
            Some(Ok(Some(FittedSlopes::Strength(strength)))) => {
                config.set_explicit_strength(Some(strength));
                config.scale = 1.0;
            }
            Some(Ok(None)) => {
                self.message =
                    Some(Message::Warning("The surface is flat, so every strength gives the same map.".into()))
            }
            Some(Err(error)) => self.report_error(&error),
            None => {}
        }
    }

    /// Returns false if the option already has its default.
    fn reset_rejected_option(&mut self, key: &str) -> bool {
        let descriptor = JobConfig::find_descriptor(key).ok();
        let Some(descriptor) = descriptor.filter(|descriptor| descriptor.is_specified(&self.job_state.config)) else {
            return false;
        };
        self.commit_options();
        let config = &mut self.job_state.config;
        descriptor.reset_value(config);
        config.set_explicit_strength(config.get_explicit_strength());
        self.history.amend_options(config);
        self.tuning.reset_controls.extend(format_control_path(key).map(|control| format!("\"{control}\"")));
        true
    }

    fn finish_validation(&mut self, validation: Option<Validation>) {
        if let Some(Validation::Accepted { suggested_style }) = validation {
            self.tuning.suggested_style = suggested_style;
        }
        let controls = std::mem::take(&mut self.tuning.reset_controls).join(", ");
        if !controls.is_empty() {
            let text = format!("Reset options that cannot apply to {}: {controls}", self.document.file_name());
            self.message = Some(Message::Warning(text));
        }
    }
}
