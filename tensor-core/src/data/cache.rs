//! Keeping a dataset's elements in memory.

use alloc::vec::Vec;
use core::iter;

use super::dataset::Dataset;
use crate::sync::{Arc, Lock};

/// # Caching
impl<E: Clone + Send + Sync + 'static> Dataset<E> {
    /// Keeps the elements of the first epoch that runs to its end with no error, and gives those from
    /// then on without running the steps before it. Shuffle after this step, not before.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let frozen = Dataset::range(0..100).shuffle(100, 7).cache();
    /// let first: Vec<i64> = frozen.iter().flatten().collect();
    /// assert!(frozen.iter().flatten().eq(first));
    /// ```
    pub fn cache(&self) -> Self {
        let (input, cache) = (self.clone(), Arc::new(Lock::new(None::<Self>)));
        Self::new(self.len(), move |pass| {
            let (mut items, mut seen) = match cache.with(|cached| cached.clone()) {
                Some(cached) => (cached.open(pass), None),
                None => (input.open(pass), Some(Vec::new())),
            };
            let (cache, pass) = (cache.clone(), pass.clone());
            iter::from_fn(move || {
                let item = items.next();
                match (&item, &mut seen) {
                    (Some(Ok(element)), Some(seen)) => seen.push(element.clone()),
                    (None, Some(seen)) if !pass.is_stopped() => {
                        let complete = Self::from_iter(core::mem::take(seen));
                        cache.with(|cached| {
                            cached.get_or_insert(complete);
                        });
                    }
                    _ => seen = None,
                }
                item
            })
        })
    }
}
