//! Keeping a dataset's elements in memory.

use alloc::vec::Vec;
use core::iter;

use super::dataset::Dataset;
use crate::storage::sync::{Arc, Lock};

/// # Caching
impl<E: Clone + Send + Sync + 'static> Dataset<E> {
    /// Gives the elements of epoch 0 in every epoch. Once a pass has reached their end with no error
    /// they are kept, and the steps before this one do not run again.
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
        Self::new(self.lineage(), self.len(), move |pass| {
            let (mut items, mut seen) = match cache.with(|cached| cached.clone()) {
                Some(cached) => (cached.open(pass), None),
                None => (input.open(&pass.frozen()), Some(Vec::new())),
            };
            let (cache, pass) = (cache.clone(), pass.clone());
            iter::from_fn(move || {
                let item = items.next();
                match (&item, &mut seen) {
                    (Some(Ok(element)), Some(seen)) => seen.push(element.clone()),
                    (None, Some(seen)) if !pass.is_stopped() => {
                        let complete = Self::from_iter(core::mem::take(seen));
                        cache.with(|cached| cached.replace(complete));
                    }
                    _ => seen = None,
                }
                item
            })
        })
    }
}
