//! Finds the changed part of an image in the settings, so that painting on one reruns only that region.

use crate::types::{Image, Rect};

/// The bounding rectangle of the texels that differ, or `None` if there are none. It is all of `new` if the sizes or
/// the layouts differ.
pub(super) fn find_changed_rect(old: &Image, new: &Image) -> Option<Rect> {
    if std::ptr::eq(old, new) {
        return None;
    }
    if (old.size(), old.layout()) != (new.size(), new.layout()) {
        return Some(new.size().into());
    }
    let (texel_bytes, old, new) = (new.layout().texel_bytes(), old.view(), new.view());
    let find_changed_span = |y| {
        let differs = |(old, new): (&u8, &u8)| old != new;
        let bytes = (old.row(y) != new.row(y)).then(|| old.row(y).iter().zip(new.row(y)))?;
        let [first, last] = [bytes.clone().position(differs)?, bytes.clone().rposition(differs)?];
        let [first, last] = [first, last].map(|offset| (offset / texel_bytes) as u32);
        Some(Rect::new(first, y, last + 1 - first, 1))
    };
    (0..new.size().height).filter_map(find_changed_span).reduce(Rect::union)
}
