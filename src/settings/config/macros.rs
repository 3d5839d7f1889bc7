//! The macro that expands the option table.

/// Expands a table of options to `JobConfig`, its defaults, its descriptors, and the code that copies and validates
/// the fields that it shares with `Settings`, `Export` and `Options`.
///
/// ```text
/// Group {
///     /// One line of help.
///     ///
///     /// Optional details.
///     field_name: FieldType as ValueType => settings.path.to.field, [builder_method(argument), ...];
/// }
/// ```
///
/// The key is the field name in kebab-case. After `=>` comes the source of the default: `settings.FIELD`,
/// `export.FIELD` or `options.FIELD`, which also receives the value, or `default(EXPRESSION)` for an option that
/// `conversion.rs` or `batch` applies. The list in brackets calls builder methods of `OptionDescriptor`.
macro_rules! define_options {
    ($($group:ident {$(
        $(#[doc = $help:literal])+
        $field:ident: $field_type:ty as $value_type:expr =>
            $(settings $(.$settings_path:ident)+)?
            $(export.$export_field:ident)?
            $(options.$options_field:ident)?
            $(default($default:expr))?,
        [$($method:ident($($argument:expr),*)),*];
    )+})+) => {
        /// The value of every option of a job. A field's key is its name in kebab-case.
        ///
        /// It deserializes from a map of keys, where a missing key has its default and an unknown key is an error.
        /// It serializes the options that differ from their defaults.
        ///
        /// With a `style`, an option that has its default takes the style's value, unless it was deserialized or set
        /// with [`Self::set_option`] or a [`ConfigLayer`].
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(from = "ConfigLayer", into = "ConfigLayer")]
        #[non_exhaustive]
        pub struct JobConfig {
            $($($(#[doc = $help])+ pub $field: $field_type,)+)+
            /// The keys that were given their plain default, which then overrides that of a style.
            pub(super) explicit_defaults: std::collections::BTreeSet<&'static str>,
        }

        impl Default for JobConfig {
            fn default() -> Self {
                let (settings, export, options) = (Settings::default(), Export::default(), Options::default());
                Self {$($($field:
                    $(settings $(.$settings_path)+)?
                    $(export.$export_field)?
                    $(options.$options_field)?
                    $($default)?,
                )+)+ explicit_defaults: Default::default()}
            }
        }

        impl JobConfig {
            /// The defaults, with each option that names a field of `settings` copied from it.
            pub(super) fn from_settings_fields(settings: Settings) -> Self {
                let mut config = Self::default();
                $($($(config.$field = Clone::clone(&settings $(.$settings_path)+);)?)+)+
                config
            }

            /// Copies each option to the field that its definition names.
            pub(super) fn copy_fields(&self) -> (Settings, Export, Options) {
                let (mut settings, mut export, mut options) = <(Settings, Export, Options)>::default();
                $($(
                    $(settings $(.$settings_path)+ = Clone::clone(&self.$field);)?
                    $(export.$export_field = Clone::clone(&self.$field);)?
                    $(options.$options_field = Clone::clone(&self.$field);)?
                )+)+
                (settings, export, options)
            }
        }

        /// Validates each field of `settings` that a definition names. `width` resolves percentages, if it is known.
        pub(in crate::settings) fn validate_settings_fields(
            settings: &Settings,
            width: Option<u32>,
        ) -> Result<(), SettingError> {
            $($($($value_type.validate(option_key!($field), &settings $(.$settings_path)+, width)?;)?)+)+
            Ok(())
        }

        pub(super) fn build_descriptors() -> Vec<OptionDescriptor> {
            vec![$($(
                OptionDescriptor::new(
                    option_key!($field),
                    OptionGroup::$group,
                    &[$($help),+],
                    $value_type,
                    |config| &config.$field,
                    |config| &mut config.$field,
                )$(.$method($($argument),*))*,
            )+)+]
        }
    };
}

/// A field's name in kebab-case, as a `&'static str`.
macro_rules! option_key {
    ($field:ident) => {{
        const BYTES: [u8; stringify!($field).len()] = super::macros::to_kebab_case(stringify!($field));
        const {
            match str::from_utf8(&BYTES) {
                Ok(key) => key,
                Err(_) => unreachable!(),
            }
        }
    }};
}

pub(super) use {define_options, option_key};

pub(super) const fn to_kebab_case<const LENGTH: usize>(name: &str) -> [u8; LENGTH] {
    let (mut bytes, mut index) = ([b'-'; LENGTH], 0);
    while index < LENGTH {
        if name.as_bytes()[index] != b'_' {
            bytes[index] = name.as_bytes()[index];
        }
        index += 1;
    }
    bytes
}
