//! The workspaces of one device, shared by all its jobs within a memory budget.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::workspace::Workspace;
use crate::types::DeviceError;

/// The job fails if a tile of this size cannot be allocated, because smaller tiles would be too slow.
const MIN_TILE_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct WorkspacePool {
    max_budget_bytes: u64,
    max_lease_count: usize,
    state: Mutex<PoolState>,
    released: Condvar,
}

#[derive(Debug)]
struct PoolState {
    /// Each with the bytes of its last tile, the least recently used first.
    idle: Vec<(u64, Workspace)>,
    leased_bytes: u64,
    lease_count: usize,
    /// `max_budget_bytes`, or less after an allocation has failed.
    budget_bytes: u64,
}

/// A workspace in use. Dropping it frees its resources, and [`Lease::recycle`] keeps them.
pub(super) struct Lease<'a> {
    pool: &'a WorkspacePool,
    bytes: u64,
    pub workspace: Workspace,
}

impl WorkspacePool {
    pub fn new(budget_bytes: u64, max_lease_count: usize) -> Self {
        let state = PoolState { idle: Vec::new(), leased_bytes: 0, lease_count: 0, budget_bytes };
        Self { max_budget_bytes: budget_bytes, max_lease_count, state: state.into(), released: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, PoolState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get_budget_bytes(&self) -> u64 {
        self.lock().budget_bytes
    }

    /// A workspace for a tile of `bytes`, or `None` if the pool is full and `may_wait` is false.
    /// A caller that holds a lease must not wait: that could deadlock.
    pub fn acquire(&self, bytes: u64, may_wait: bool) -> Option<Lease<'_>> {
        let is_full = |state: &mut PoolState| {
            state.lease_count == self.max_lease_count
                || (state.lease_count > 0 && state.leased_bytes + bytes > state.budget_bytes)
        };
        let guard = self.released.wait_while(self.lock(), |state| may_wait && is_full(state));
        let mut state = guard.unwrap_or_else(PoisonError::into_inner);
        if is_full(&mut state) {
            return None;
        }
        // Reusing a workspace of another size would free its textures, which a later tile may need.
        let is_similar = |&index: &usize| state.idle[index].0.abs_diff(bytes) <= bytes / 8;
        let nearest_index =
            (0..state.idle.len()).filter(is_similar).min_by_key(|&index| state.idle[index].0.abs_diff(bytes));
        let workspace = nearest_index.map(|index| state.idle.remove(index).1).unwrap_or_default();
        state.leased_bytes += bytes;
        state.lease_count += 1;
        let is_over_budget = |state: &PoolState| {
            state.idle.len() > 2 * self.max_lease_count + 2
                || state.leased_bytes + state.idle.iter().map(|(bytes, _)| bytes).sum::<u64>() > state.budget_bytes
        };
        while !state.idle.is_empty() && is_over_budget(&state) {
            state.idle.remove(0);
        }
        Some(Lease { pool: self, bytes, workspace })
    }

    /// Lowers the budget after a tile of `bytes` failed to allocate. At [`MIN_TILE_BYTES`] it restores it and fails.
    pub fn reduce_budget(&self, bytes: u64) -> Result<(), DeviceError> {
        let (mut state, is_at_min_budget) = (self.lock(), bytes <= MIN_TILE_BYTES);
        state.idle.clear();
        state.budget_bytes = if is_at_min_budget { self.max_budget_bytes } else { state.budget_bytes.min(bytes / 2) };
        if is_at_min_budget {
            return Err(DeviceError::OutOfMemoryAtMinBudget { min_tile_bytes: MIN_TILE_BYTES });
        }
        Ok(())
    }
}

impl Lease<'_> {
    /// Keeps the workspace for a later tile.
    pub fn recycle(mut self) {
        self.pool.lock().idle.push((self.bytes, std::mem::take(&mut self.workspace)));
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.lock();
        state.leased_bytes -= self.bytes;
        state.lease_count -= 1;
        self.pool.released.notify_all();
    }
}
