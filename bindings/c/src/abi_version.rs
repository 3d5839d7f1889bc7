/// The version of this interface, which is also in the shared library's SONAME. It increases if a function or a struct
/// changes incompatibly. Functions, formats and statuses may be added within a version.
pub const NORMALSMITH_ABI_VERSION: u32 = 1;
