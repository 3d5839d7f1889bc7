//! How the value of each option is parsed, formatted and validated.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use super::{OptionEnum, ValueKind, ValueName};
use crate::settings::Length;
use crate::settings::validation::validate_range;
use crate::types::{Container, SettingError, Size};

pub(super) type Result<T> = std::result::Result<T, SettingError>;

/// The text syntax and the constraints of a value of type `T`. `option` is the key that an error names.
pub(super) trait ValueType<T> {
    /// Parses the syntax of the command line. It does not validate the range.
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<T>;

    /// The inverse of [`Self::parse`]. `None`: the option is unset.
    fn format(&self, value: &T) -> Option<OsString>;

    /// Validates the range. `width` is the image width that percentages refer to, if it is known.
    fn validate(&self, _option: &'static str, _value: &T, _width: Option<u32>) -> Result<()> {
        Ok(())
    }

    /// The properties that a descriptor publishes.
    fn describe(&self) -> ValueInfo {
        ValueInfo::new(ValueKind::Scalar)
    }
}

/// The fields of an `OptionDescriptor` that follow from its [`ValueType`].
pub(super) struct ValueInfo {
    pub kind: ValueKind,
    pub range: Option<RangeInclusive<f64>>,
    pub choices: Vec<ValueName>,
}

impl ValueInfo {
    pub fn new(kind: ValueKind) -> Self {
        Self { kind, range: None, choices: Vec::new() }
    }

    pub fn with_range(kind: ValueKind, range: RangeInclusive<f64>) -> Self {
        Self { range: Some(range), ..Self::new(kind) }
    }

    pub fn with_choices<T>(kind: ValueKind, choices: impl Iterator<Item = (T, ValueName)>) -> Self {
        Self { choices: choices.map(|(_, name)| name).collect(), ..Self::new(kind) }
    }
}

pub(super) fn parse_scalar<T: FromStr>(option: &'static str, text: &OsStr, expected: &'static str) -> Result<T> {
    let text = text.to_string_lossy();
    let value = text.parse().or_else(|_| text.trim().parse());
    value.map_err(|_| SettingError::InvalidSyntax { option, text: text.into_owned(), expected })
}

pub(super) fn format_scalar(value: impl Display) -> Option<OsString> {
    Some(value.to_string().into())
}

pub(super) fn parse_choice<T>(
    option: &'static str,
    text: &OsStr,
    choices: impl Iterator<Item = (T, ValueName)> + Clone,
) -> Result<T> {
    let text = text.to_string_lossy();
    let value = choices.clone().find(|(_, name)| name.matches(&text)).map(|(value, _)| value);
    value.ok_or_else(|| {
        let allowed = choices.map(|(_, name)| name.name).collect();
        SettingError::UnknownValueName { option, text: text.into_owned(), allowed }
    })
}

pub(super) fn parse_list<T>(text: &OsStr, parse_element: impl Fn(&OsStr) -> Result<T>) -> Result<Vec<T>> {
    text.to_string_lossy().split(',').map(|element| parse_element(element.as_ref())).collect()
}

pub(super) fn format_list(elements: impl Iterator<Item = Option<OsString>>) -> Option<OsString> {
    Some(elements.collect::<Option<Vec<_>>>()?.join(OsStr::new(",")))
}

/// `true` or `false`.
pub(super) struct Switch;

impl ValueType<bool> for Switch {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<bool> {
        parse_scalar(option, text, "true or false")
    }

    fn format(&self, value: &bool) -> Option<OsString> {
        format_scalar(value)
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::new(ValueKind::Switch)
    }
}

/// Any value that `FromStr` accepts. The field describes the syntax, for error messages.
pub(super) struct Parsed(pub &'static str);

impl<T: FromStr + Display> ValueType<T> for Parsed {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<T> {
        parse_scalar(option, text, self.0)
    }

    fn format(&self, value: &T) -> Option<OsString> {
        format_scalar(value)
    }
}

/// A number in a range.
pub(super) struct Number<T>(pub RangeInclusive<T>);

impl<T: FromStr + Display + Copy + Into<f64>> ValueType<T> for Number<T> {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<T> {
        let is_float = "0.5".parse::<T>().is_ok();
        parse_scalar(option, text, if is_float { "a number" } else { "a non-negative integer" })
    }

    fn format(&self, value: &T) -> Option<OsString> {
        format_scalar(value)
    }

    fn validate(&self, option: &'static str, value: &T, _width: Option<u32>) -> Result<()> {
        validate_range(option, *value, self.0.clone())
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_range(ValueKind::Scalar, (*self.0.start()).into()..=(*self.0.end()).into())
    }
}

/// A [`Length`] from 0 to this many pixels.
pub(super) struct Pixels(pub f64);

impl ValueType<Length> for Pixels {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Length> {
        parse_scalar(option, text, Length::SYNTAX)
    }

    fn format(&self, value: &Length) -> Option<OsString> {
        format_scalar(value)
    }

    fn validate(&self, option: &'static str, value: &Length, width: Option<u32>) -> Result<()> {
        value.validate(option, self.0, width)
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_range(ValueKind::Scalar, 0.0..=self.0)
    }
}

/// A path, which need not be Unicode.
pub(super) struct FilePath;

impl ValueType<PathBuf> for FilePath {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<PathBuf> {
        if text.is_empty() {
            return Err(SettingError::InvalidSyntax { option, text: String::new(), expected: "a path" });
        }
        Ok(text.into())
    }

    fn format(&self, value: &PathBuf) -> Option<OsString> {
        Some(value.into())
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::new(ValueKind::Path)
    }
}

/// The value of an option that is either a constant or a texture file.
#[derive(Debug, Clone, PartialEq)]
pub enum NumberOrPath {
    /// The same value for every texel.
    Number(f64),
    /// The path of a texture.
    Path(PathBuf),
}

/// A number in a range. Any other text is a path.
pub(super) struct NumberOrFile(pub RangeInclusive<f64>);

impl ValueType<NumberOrPath> for NumberOrFile {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<NumberOrPath> {
        let number = parse_scalar(option, text, "a number").map(NumberOrPath::Number);
        number.or_else(|_| FilePath.parse(option, text).map(NumberOrPath::Path))
    }

    fn format(&self, value: &NumberOrPath) -> Option<OsString> {
        match value {
            NumberOrPath::Number(number) => format_scalar(number),
            NumberOrPath::Path(path) => FilePath.format(path),
        }
    }

    fn validate(&self, option: &'static str, value: &NumberOrPath, _width: Option<u32>) -> Result<()> {
        match value {
            NumberOrPath::Number(number) => validate_range(option, *number, self.0.clone()),
            NumberOrPath::Path(_) => Ok(()),
        }
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_range(ValueKind::Scalar, self.0.clone())
    }
}

/// A value name of an [`OptionEnum`].
pub(super) struct Enum;

impl<T: OptionEnum> ValueType<T> for Enum {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<T> {
        parse_choice(option, text, T::CHOICES.iter().copied())
    }

    fn format(&self, value: &T) -> Option<OsString> {
        Some(value.get_value_name()?.name.into())
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_choices(ValueKind::Scalar, T::CHOICES.iter().copied())
    }
}

/// A [`Container`] by any of its extensions, with or without the dot.
pub(super) struct Extension;

impl ValueType<Container> for Extension {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Container> {
        let container = Container::from_extension(text.to_string_lossy().trim().trim_start_matches('.'));
        container.map_or_else(|| Enum.parse(option, text), Ok)
    }

    fn format(&self, container: &Container) -> Option<OsString> {
        Enum.format(container)
    }

    fn describe(&self) -> ValueInfo {
        ValueType::<Container>::describe(&Enum)
    }
}

/// A width and a height, or the side of a square.
pub(super) struct Dimensions;

impl ValueType<Size> for Dimensions {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Size> {
        const SYNTAX: &str = "WIDTHxHEIGHT, such as 512x256, or the side of a square";
        let side = parse_scalar::<NonZero<u32>>(option, text, SYNTAX);
        side.map(|side| Size::new(side.get(), side.get())).or_else(|_| parse_scalar(option, text, SYNTAX))
    }

    fn format(&self, size: &Size) -> Option<OsString> {
        format_scalar(size)
    }
}

/// As [`Enum`], with a name and a label for `None`.
pub(super) struct OrNamedNone(pub &'static str, pub &'static str);

impl OrNamedNone {
    fn list_choices<T: OptionEnum>(&self) -> impl Iterator<Item = (Option<T>, ValueName)> + Clone {
        let choices = T::CHOICES.iter().map(|&(value, name)| (Some(value), name));
        [(None, ValueName::new(self.0, self.1))].into_iter().chain(choices)
    }
}

impl<T: OptionEnum> ValueType<Option<T>> for OrNamedNone {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Option<T>> {
        parse_choice(option, text, self.list_choices())
    }

    fn format(&self, value: &Option<T>) -> Option<OsString> {
        value.map_or(Some(self.0.into()), |value| Enum.format(&value))
    }

    fn describe(&self) -> ValueInfo {
        ValueInfo::with_choices(ValueKind::Scalar, self.list_choices::<T>())
    }
}

/// A value that is `None` until the option is set.
pub(super) struct Optional<V>(pub V);

impl<T, V: ValueType<T>> ValueType<Option<T>> for Optional<V> {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Option<T>> {
        self.0.parse(option, text).map(Some)
    }

    fn format(&self, value: &Option<T>) -> Option<OsString> {
        self.0.format(value.as_ref()?)
    }

    fn validate(&self, option: &'static str, value: &Option<T>, width: Option<u32>) -> Result<()> {
        value.iter().try_for_each(|value| self.0.validate(option, value, width))
    }

    fn describe(&self) -> ValueInfo {
        self.0.describe()
    }
}

/// Exactly `N` comma-separated values.
pub(super) struct Array<V>(pub V);

impl<T, V: ValueType<T>, const N: usize> ValueType<[T; N]> for Array<V> {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<[T; N]> {
        let values = parse_list(text, |element| self.0.parse(option, element))?;
        let count = values.len();
        values.try_into().map_err(|_| SettingError::WrongValueCount { option, count, min_count: N, max_count: N })
    }

    fn format(&self, values: &[T; N]) -> Option<OsString> {
        format_list(values.iter().map(|value| self.0.format(value)))
    }
}

/// One value for both axes, or comma-separated values for x and y.
pub(super) struct PerAxis<V>(pub V);

impl<T: Copy + PartialEq, V: ValueType<T>> ValueType<[T; 2]> for PerAxis<V> {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<[T; 2]> {
        match *parse_list(text, |element| self.0.parse(option, element))? {
            [value] => Ok([value; 2]),
            [x, y] => Ok([x, y]),
            ref values => {
                Err(SettingError::WrongValueCount { option, count: values.len(), min_count: 1, max_count: 2 })
            }
        }
    }

    fn format(&self, [x, y]: &[T; 2]) -> Option<OsString> {
        if x == y { self.0.format(x) } else { format_list([x, y].into_iter().map(|value| self.0.format(value))) }
    }

    fn validate(&self, option: &'static str, values: &[T; 2], width: Option<u32>) -> Result<()> {
        values.iter().try_for_each(|value| self.0.validate(option, value, width))
    }

    fn describe(&self) -> ValueInfo {
        self.0.describe()
    }
}
