//! The value types of options that have a syntax of their own, such as a list of maps or the bounds of levels.

use std::ffi::{OsStr, OsString};

use super::value_types::{
    Array, Parsed, Result, Switch, ValueInfo, ValueType, format_list, format_scalar, parse_choice, parse_list,
    parse_scalar,
};
use super::{OptionEnum, ValueKind, ValueName};
use crate::settings::validation::{validate_positive, validate_range};
use crate::settings::{Detail, Faults, Levels, Map, OutputSize, Step};
use crate::types::SettingError;

/// One or more maps, where `all` is [`Map::ALL`]. Parsing removes duplicates and sorts them in the order of
/// [`Map::CHOICES`].
pub(super) struct MapList;

impl MapList {
    fn list_choices() -> impl Iterator<Item = (&'static [Map], ValueName)> + Clone {
        let choices = Map::CHOICES.iter().map(|(map, name)| (std::slice::from_ref(map), *name));
        choices.chain([(Map::ALL, ValueName::new("all", "All"))])
    }
}

impl ValueType<Vec<Map>> for MapList {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Vec<Map>> {
        let maps = parse_list(text, |element| parse_choice(option, element, Self::list_choices()))?.concat();
        Ok(Map::CHOICES.iter().map(|&(map, _)| map).filter(|map| maps.contains(map)).collect())
    }

    fn format(&self, maps: &Vec<Map>) -> Option<OsString> {
        format_list(maps.iter().map(format_scalar))
    }

    fn validate(&self, _option: &'static str, maps: &Vec<Map>, _width: Option<u32>) -> Result<()> {
        if maps.is_empty() { Err(SettingError::NoMaps) } else { Ok(()) }
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_choices(ValueKind::List, Self::list_choices())
    }
}

/// Any number of output sizes. Parsing removes duplicates, and keeps the order.
pub(super) struct SizeList;

impl ValueType<Vec<OutputSize>> for SizeList {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Vec<OutputSize>> {
        let mut sizes: Vec<OutputSize> = Vec::new();
        for size in parse_list(text, |element| parse_scalar(option, element, OutputSize::SYNTAX))? {
            if !sizes.iter().any(|other| other.is_equivalent(size)) {
                sizes.push(size);
            }
        }
        Ok(sizes)
    }

    fn format(&self, sizes: &Vec<OutputSize>) -> Option<OsString> {
        format_list(sizes.iter().map(format_scalar)).filter(|_| !sizes.is_empty())
    }

    fn validate(&self, _option: &'static str, sizes: &Vec<OutputSize>, _width: Option<u32>) -> Result<()> {
        sizes.iter().try_for_each(|size| size.validate(None))
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::new(ValueKind::List)
    }
}

/// One or more names of faults, or `none`.
pub(super) struct FaultList;

impl FaultList {
    const NO_FAULTS: &str = "none";

    fn list_choices() -> impl Iterator<Item = (Faults, ValueName)> + Clone {
        let named_faults = Faults::NAMED.into_iter().chain([(Self::NO_FAULTS, Faults::NONE)]);
        named_faults.map(|(name, faults)| (faults, ValueName::new(name, name)))
    }
}

impl ValueType<Faults> for FaultList {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Faults> {
        let faults = parse_list(text, |element| parse_choice(option, element, Self::list_choices()))?;
        Ok(faults.into_iter().fold(Faults::NONE, Faults::union))
    }

    fn format(&self, faults: &Faults) -> Option<OsString> {
        match *faults {
            Faults::NONE => format_scalar(Self::NO_FAULTS),
            _ => format_list(faults.iter_names().map(format_scalar)),
        }
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_choices(ValueKind::List, Self::list_choices())
    }
}

/// A low and a high height.
pub(super) struct HeightRange;

impl ValueType<[f64; 2]> for HeightRange {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<[f64; 2]> {
        Array(Parsed("a number")).parse(option, text)
    }

    fn format(&self, range: &[f64; 2]) -> Option<OsString> {
        format_list(range.iter().map(format_scalar))
    }

    fn validate(&self, _option: &'static str, &[low, high]: &[f64; 2], _width: Option<u32>) -> Result<()> {
        let is_valid = low < high && low >= -1e30 && high <= 1e30;
        if is_valid { Ok(()) } else { Err(SettingError::InvalidHeightRange { low, high }) }
    }
}

/// `auto`, `auto` and a maximum gain, or a low and a high height.
pub(super) struct LevelBounds;

impl LevelBounds {
    const SYNTAX: &str = "auto, auto,MAX_GAIN with a gain of at least 1, or LO,HI with LO < HI";

    fn is_valid(levels: &Levels) -> bool {
        match levels {
            Levels::Auto { max_gain } => *max_gain >= 1.0,
            Levels::Range(range) => HeightRange.validate("levels", range, None).is_ok(),
        }
    }
}

impl ValueType<Levels> for LevelBounds {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Levels> {
        let text = text.to_string_lossy();
        let parse_number = |text: &str| text.parse::<f64>().ok();
        let levels = match *text.to_lowercase().split(',').map(str::trim).collect::<Vec<_>>() {
            ["auto"] => Some(Levels::AUTO),
            ["auto", max_gain] => parse_number(max_gain).map(|max_gain| Levels::Auto { max_gain }),
            [low, high] => parse_number(low).zip(parse_number(high)).map(|bounds| Levels::Range(bounds.into())),
            _ => None,
        };
        levels.ok_or_else(|| SettingError::InvalidSyntax { option, text: text.into_owned(), expected: Self::SYNTAX })
    }

    fn format(&self, levels: &Levels) -> Option<OsString> {
        match levels {
            Levels::Auto { max_gain: f64::INFINITY } => format_scalar("auto"),
            Levels::Auto { max_gain } => format_scalar(format_args!("auto,{max_gain}")),
            Levels::Range(range) => HeightRange.format(range),
        }
    }

    fn validate(&self, option: &'static str, levels: &Levels, _width: Option<u32>) -> Result<()> {
        if Self::is_valid(levels) {
            return Ok(());
        }
        let text = self.format(levels).unwrap_or_default().display().to_string();
        Err(SettingError::InvalidSyntax { option, text, expected: Self::SYNTAX })
    }
}

/// The fine, medium and large gain of a [`Detail`].
pub(super) struct DetailGains;

impl ValueType<Detail> for DetailGains {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Detail> {
        let [fine, medium, large] = Array(Parsed("a number")).parse(option, text)?;
        Ok(Detail { fine, medium, large })
    }

    fn format(&self, detail: &Detail) -> Option<OsString> {
        format_list([detail.fine, detail.medium, detail.large].into_iter().map(format_scalar))
    }

    fn validate(&self, option: &'static str, detail: &Detail, width: Option<u32>) -> Result<()> {
        for gain in [detail.fine, detail.medium, detail.large] {
            validate_range(option, gain, 0.0..=Detail::MAX_GAIN)?;
        }
        match width {
            Some(width) if width > Detail::MAX_WIDTH => {
                Err(SettingError::SurfaceTooWide { width, max_width: Detail::MAX_WIDTH })
            }
            _ => Ok(()),
        }
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_range(ValueKind::Scalar, 0.0..=Detail::MAX_GAIN)
    }
}

/// `false` for none, `true` for [`Step::OneCode`], or a positive number.
pub(super) struct TerraceStep;

impl ValueType<Option<Step>> for TerraceStep {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Option<Step>> {
        match Switch.parse(option, text) {
            Ok(is_enabled) => Ok(is_enabled.then_some(Step::OneCode)),
            Err(_) => Ok(Some(Step::Stored(parse_scalar(option, text, "a number")?))),
        }
    }

    fn format(&self, step: &Option<Step>) -> Option<OsString> {
        match step {
            Some(Step::Stored(height)) => format_scalar(height),
            _ => format_scalar(step.is_some()),
        }
    }

    fn validate(&self, option: &'static str, step: &Option<Step>, _width: Option<u32>) -> Result<()> {
        if let Some(Step::Stored(height)) = *step { validate_positive(option, height) } else { Ok(()) }
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::new(ValueKind::SwitchOrScalar)
    }
}
