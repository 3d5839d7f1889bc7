//! Range checks for numeric options.

use std::ops::RangeInclusive;

use crate::types::SettingError;

/// Fails if `value` is outside `range` or is NaN.
pub(crate) fn validate_range<T: Into<f64>>(
    option: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    let (min, max) = range.into_inner();
    let [value, min, max] = [value, min, max].map(T::into);
    if (min..=max).contains(&value) { Ok(()) } else { Err(SettingError::OutOfRange { option, value, min, max }) }
}

/// Fails unless `value` is finite and greater than 0.
pub(super) fn validate_positive(option: &'static str, value: f64) -> Result<(), SettingError> {
    if value > 0.0 && value.is_finite() { Ok(()) } else { Err(SettingError::NotPositive { option, value }) }
}
