//! Flipping and turning images.

pub(crate) mod bare;
pub(crate) mod check;
pub(crate) mod conv;
pub(crate) mod conv1d;
pub(crate) mod conv_transpose;
mod pool;
mod resize;
pub(crate) mod shape;
pub(crate) mod window;

use crate::element::Element;
use crate::error::Result;
use crate::primitives::primitive::resize::height_axis;
use crate::shape::{Dyn, Images, Shape};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

/// # Flipping and turning images
///
/// Each takes one image `[height, width, channels]` or a batch of them. Nothing is copied.
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The images mirrored along their width.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[[1], [2]], [[3], [4]]].flip_left_right().to_vec(), [2, 1, 4, 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 3 or 4.
    #[doc(alias = "fliplr", alias = "hflip")]
    #[fallible]
    pub fn flip_left_right(&self) -> TensorBase<T, S, K::Viewed<'_>>
    where
        S: Images,
    {
        let down = height_axis("flip_left_right", self.sizes())?;
        self.reversed("flip_left_right", |axis| axis == down + 1)
    }

    /// The images mirrored along their height.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[[1], [2]], [[3], [4]]].flip_up_down().to_vec(), [3, 4, 1, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 3 or 4.
    #[doc(alias = "flipud", alias = "vflip")]
    #[fallible]
    pub fn flip_up_down(&self) -> TensorBase<T, S, K::Viewed<'_>>
    where
        S: Images,
    {
        let down = height_axis("flip_up_down", self.sizes())?;
        self.reversed("flip_up_down", |axis| axis == down)
    }

    /// The images after a quarter turn anticlockwise. Repeat it for more turns with static sizes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[[1], [2]], [[3], [4]]].rot90().to_vec(), [2, 4, 1, 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 3 or 4.
    #[fallible]
    pub fn rot90<R: Shape>(&self) -> TensorBase<T, R, K::Viewed<'_>>
    where
        S: Images<Turned = R>,
    {
        self.turned(1)
    }

    /// The images after `turns` quarter turns anticlockwise, or clockwise if that is negative.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[[1], [2]], [[3], [4]]].rot90_by(-1).to_vec(), [3, 1, 4, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 3 or 4.
    #[fallible]
    pub fn rot90_by<R: Shape>(&self, turns: isize) -> TensorBase<T, R, K::Viewed<'_>>
    where
        S: Images<Resized<Dyn, Dyn> = R>,
    {
        self.turned(turns.rem_euclid(4))
    }

    /// A turn is a flip and then, if `turns` is odd, an exchange of height and width.
    #[inline(always)]
    fn turned<R: Shape>(&self, turns: isize) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let down = height_axis("rot90", self.sizes())?;
        let flips =
            |axis| (axis == down && turns >= 2) || (axis == down + 1 && matches!(turns, 1 | 2));
        let exchanged = |axis| turns % 2 == 1 && (axis == down || axis == down + 1);
        let source = |axis| if exchanged(axis) { 2 * down + 1 - axis } else { axis };

        // A view of a view would borrow the first, so only its layout is taken.
        let view = self.borrowed();
        let view = view.reversed("rot90", flips)?;
        let view = view.reordered::<R>("rot90", source)?;
        let x = view.strided();
        let mut result = self.restrided("rot90", x.offset, x.sizes, x.strides)?;
        let flipped = self.reversed("rot90", flips)?;
        record!(result = Permute((0..self.rank()).map(source).collect()).call(), flipped);
        Ok(result)
    }
}
