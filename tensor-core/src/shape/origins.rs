//! What the sizes given to an operation stand for, so that a trace can keep them symbolic.

use super::Symbol;

/// How an operand is brought to new sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shaping {
    Reshape,
    Broadcast,
    /// The first so many entries of each axis.
    Prefix,
}

/// What the sizes given to an operation stand for.
#[derive(Clone, Copy, Default)]
pub struct Origins {
    /// One for each axis. A dim beyond the sixth is read as a plain number.
    pub(crate) symbols: [Symbol; 6],
    /// The axis whose size was given as -1.
    pub(crate) inferred: Option<usize>,
}

impl Origins {
    /// Takes the symbols out of `dims`, whose sizes can then be read freely.
    #[inline(always)]
    pub(crate) fn take<S: super::Shape>(&mut self, mut dims: S) -> S::PerAxis<usize> {
        dims.swap_symbols(&mut self.symbols);
        dims.to_sizes()
    }

    /// The same for a single dim, which sizes `axis`.
    #[inline(always)]
    pub(crate) fn take_dim(&mut self, axis: usize, mut dim: impl super::Dim) -> usize {
        if let Some(symbol) = self.symbols.get_mut(axis) {
            dim.swap_symbol(symbol);
        }
        dim.raw()
    }

    #[inline(always)]
    pub(crate) fn has_symbols(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_live())
    }
}
