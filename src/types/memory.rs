//! Allocation of large image buffers.

/// Allocates `count` zeroed values, in transparent huge pages where Linux grants those only after `madvise`. Faulting
/// in the 4 KiB pages of a 4096² map takes twice as long as computing the map.
pub(crate) fn allocate_zeroed<T: bytemuck::Pod>(count: usize) -> Vec<T> {
    let mut values = bytemuck::allocation::try_zeroed_vec(count).expect("out of memory");
    prefer_huge_pages(bytemuck::cast_slice_mut(&mut values));
    values
}

#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
    let length = bytes.len().saturating_sub(start) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if length > 0 {
        #[expect(unsafe_code)]
        // SAFETY: the pages lie inside `bytes`, and this advice changes neither their contents nor their protection.
        let result = unsafe {
            rustix::mm::madvise(bytes[start..].as_mut_ptr().cast(), length, rustix::mm::Advice::LinuxHugepage)
        };
        // The call fails on a kernel without huge pages, which affects only speed.
        result.ok();
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages(_bytes: &mut [u8]) {}
