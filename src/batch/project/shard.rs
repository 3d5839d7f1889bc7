//! One part of a build that several processes or machines share.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

use crate::types::{Error, Result, SettingError};

/// Part `I` of `N`, which parses from `I/N`. An input's shard depends only on its path and on `N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// From 1 to `count`.
    number: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => {
                let expected = "I/N with I from 1 to N, such as 1/4";
                Err(SettingError::InvalidSyntax { option: "shard", text: text.to_owned(), expected }.into())
            }
        }
    }
}

impl Shard {
    /// Whether the unit or file with this key belongs to `shard`. `None` is the whole build.
    pub(super) fn has_key(shard: Option<Self>, key: &str) -> bool {
        shard.is_none_or(|Self { number, count }| xxh3_64(key.as_bytes()) % u64::from(count) + 1 == u64::from(number))
    }

    /// What distinguishes the names of the shard's own files.
    pub(super) fn format_suffix(shard: Option<Self>) -> String {
        shard.map(|Self { number, count }| format!(".{number}-of-{count}")).unwrap_or_default()
    }

    /// Whether `text` is a result of [`Self::format_suffix`].
    pub(super) fn is_suffix(text: &str) -> bool {
        text == Self::format_suffix(text.trim_start_matches('.').replace("-of-", "/").parse().ok())
    }
}
