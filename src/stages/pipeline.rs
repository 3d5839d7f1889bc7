//! Software pipelining for loops with a square root and a division.

/// The number of vectors by which a loop's first phase runs ahead of its second. It reads into the row's padding.
pub(crate) const LOOKAHEAD: usize = 3;
const RING_LENGTH: usize = (LOOKAHEAD + 1).next_power_of_two();

/// A ring buffer of results of a loop's first phase that the second phase has not consumed yet. Without the
/// lookahead, the second phase's instructions fill the CPU's scheduler while they wait for the divider, which takes 25%
/// more time.
pub(crate) struct SoftwarePipeline<T>([T; RING_LENGTH]);

impl<T: Copy> SoftwarePipeline<T> {
    #[inline(always)]
    pub fn new(first_phase: impl Fn(usize) -> T) -> Self {
        let mut ring = [first_phase(0); RING_LENGTH];
        let mut index = 1;
        while index < LOOKAHEAD {
            ring[index] = first_phase(index);
            index += 1;
        }
        Self(ring)
    }

    /// Returns `first_phase(index)`. Calls must pass `index` = 0, 1, 2 and so on.
    #[inline(always)]
    pub fn advance(&mut self, index: usize, first_phase: impl Fn(usize) -> T) -> T {
        self.0[(index + LOOKAHEAD) % RING_LENGTH] = first_phase(index + LOOKAHEAD);
        self.0[index % RING_LENGTH]
    }
}

/// Creates an always-inlined closure over an index. The attribute is allowed on a function argument, but not after
/// `let`.
macro_rules! inline_closure {
    (|$index:ident| $body:expr) => {
        std::convert::identity(
            #[inline(always)]
            |$index: usize| $body,
        )
    };
}
pub(crate) use inline_closure;
