//! PNG and JPEG, through the image crate.

use std::boxed::Box;
use std::format;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::vec::Vec;

use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::codecs::png::{PngDecoder, PngEncoder};
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, ImageBuffer, ImageDecoder, ImageEncoder, ImageError, Limits,
    LumaA, Pixel,
};
use tensor_core_formats::not_a;

use super::convert::{CHUNK, convert};
use super::input::{Input, in_file, io_error, refused};
use super::{ByteOrder, ReadOptions, Readable, atomic};
use crate::any_tensor::{AnyTensor, Expected, with_dtype};
use crate::element::{DType, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::shape::AnyShape;
use crate::tensor::Tensor;

/// No valid file packs more pixels into a byte: deflate reaches 1,032 to 1, on pixels of one bit.
const PIXELS_PER_BYTE: u64 = 1032 * 8;

/// TensorFlow's default.
const JPEG_QUALITY: u8 = 95;

/// Reads a PNG or JPEG as [height, width, channels].
///
/// A static number of channels converts the image to grey (1), grey and alpha (2), RGB (3) or RGBA
/// (4), and `u8` or `u16` scales it to that depth. An `AnyTensor` gets the file's own. Grey is
/// 0.299 red + 0.587 green + 0.114 blue.
///
/// The image is turned upright as its orientation tag says. [`ReadOptions::apply_orientation`] gives
/// the stored pixels instead.
///
/// ```
/// use tensor_core::{io, prelude::*};
///
/// # let path = std::env::temp_dir().join("tensor-core-doc-grey.png");
/// io::write_image(&path, tensor![u8: [[10], [20]]])?;
/// let rgb: Tensor<u8, shape![None, None, 3]> = io::read_image(&path)?;
/// assert_eq!(rgb, tensor![u8: [[10, 10, 10], [20, 20, 20]]]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If the file is unreadable, broken, in another format or over a limit, or does not fit `X`.
pub fn read_image<X: Readable>(path: impl AsRef<Path>) -> Result<X> {
    ReadOptions::new().read_image(path)
}

/// [`read_image`] for a file's bytes.
///
/// ```
/// use tensor_core::{io, prelude::*};
///
/// let pixels = tensor![u8: [[255, 0, 0], [0, 0, 255]]];
/// let again: Tensor<u8, shape![1, 2, 3]> = io::decode_image(&io::encode_png(&pixels)?)?;
/// assert_eq!(again, pixels);
/// # Ok::<(), tensor_core::Error>(())
/// ```
pub fn decode_image<X: Readable>(bytes: &[u8]) -> Result<X> {
    ReadOptions::new().decode_image(bytes)
}

/// Writes an image, atomically: a PNG or a JPEG of quality 95, as the path's extension says.
///
/// # Errors
///
/// If the file cannot be written or has another extension, and as for [`encode_png`] and [`encode_jpeg`].
pub fn write_image(path: impl AsRef<Path>, image: impl Into<AnyTensor>) -> Result<()> {
    let (path, image) = (path.as_ref(), image.into());
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    atomic::replace(path, &mut |file| {
        let bytes = match extension.to_str() {
            Some("png") => png(&image)?,
            Some("jpg" | "jpeg") => jpeg(&image, JPEG_QUALITY)?,
            _ => {
                return Err(Error::message(
                    ErrorKind::Value,
                    "the extension must be png, jpg or jpeg",
                ));
            }
        };
        file.write_all(&bytes).map_err(io_error)
    })
}

/// The bytes of a PNG.
///
/// # Errors
///
/// Unless the image is `u8` or `u16`, of shape [height, width] or with 1 to 4 channels last.
pub fn encode_png(image: impl Into<AnyTensor>) -> Result<Vec<u8>> {
    png(&image.into())
}

/// The bytes of a JPEG, with a `quality` from 1 to 100.
///
/// ```
/// use tensor_core::{io, prelude::*};
///
/// let bytes = io::encode_jpeg(Tensor::<u8, shape![8, 8, 3]>::full(128), 90)?;
/// assert!(bytes.starts_with(&[0xff, 0xd8]));
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// Unless the image is `u8`, of shape [height, width] or with 1 or 3 channels last.
pub fn encode_jpeg(image: impl Into<AnyTensor>, quality: u8) -> Result<Vec<u8>> {
    jpeg(&image.into(), quality)
}

impl ReadOptions {
    /// [`read_image`] with these options. Conversion keeps the values, so 255 stays 255.0.
    pub fn read_image<X: Readable>(&self, path: impl AsRef<Path>) -> Result<X> {
        in_file(path.as_ref(), |path| {
            let mut bytes = Vec::new();
            Input::open(path, self)?.stream.read_to_end(&mut bytes).map_err(io_error)?;
            self.decode_image(&bytes)
        })
    }

    /// [`decode_image`] with these options.
    pub fn decode_image<X: Readable>(&self, bytes: &[u8]) -> Result<X> {
        X::from_any(self.image(bytes, X::EXPECTED)?)
    }

    fn image(&self, bytes: &[u8], expected: Expected) -> Result<AnyTensor> {
        let file_bytes = bytes.len() as u64;
        let mut decoder = decoder(bytes, self.expansion_limit(file_bytes))?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let pixels = u64::from(width) * u64::from(height);
        if pixels > file_bytes.saturating_mul(PIXELS_PER_BYTE) {
            let claim =
                format!("truncated: {file_bytes} bytes cannot hold {width} x {height} pixels");
            return Err(Error::message(ErrorKind::Parse, claim));
        }
        let channels = match expected.dims.map(|dims| dims.get(2).and_then(|dim| dim.size)) {
            Some(Some(asked @ 1..=4)) => asked,
            _ => color.channel_count().into(),
        };
        let depth = match expected.dtype {
            Some(asked @ (DType::U8 | DType::U16)) => asked,
            _ if color.bytes_per_pixel() > color.channel_count() => DType::U16,
            _ => DType::U8,
        };
        let orientation = match self.apply_orientation {
            true => decoder.orientation().map_err(image_error)?,
            false => Orientation::NoTransforms,
        };
        // The tag's values from 5 up exchange rows and columns.
        let sizes = match orientation.to_exif() {
            5.. => [width as usize, height as usize, channels],
            _ => [height as usize, width as usize, channels],
        };
        let dtype = self.accept(expected, depth, &sizes)?;
        let per_pixel = channels * with_dtype!(dtype, T => size_of::<T>(), 0);
        let result_bytes = pixels.saturating_mul(per_pixel as u64);
        self.check_expansion(file_bytes, result_bytes.max(decoder.total_bytes()))?;

        let image = DynamicImage::from_decoder(decoder).map_err(image_error)?;
        let image = match image {
            DynamicImage::ImageRgb8(image) if channels < 3 => grey(&image).into(),
            DynamicImage::ImageRgba8(image) if channels < 3 => grey(&image).into(),
            DynamicImage::ImageRgb16(image) if channels < 3 => grey(&image).into(),
            DynamicImage::ImageRgba16(image) if channels < 3 => grey(&image).into(),
            image => image,
        };
        let mut image: DynamicImage = match (depth, channels) {
            (DType::U8, 1) => image.into_luma8().into(),
            (DType::U8, 2) => image.into_luma_alpha8().into(),
            (DType::U8, 3) => image.into_rgb8().into(),
            (DType::U8, _) => image.into_rgba8().into(),
            (_, 1) => image.into_luma16().into(),
            (_, 2) => image.into_luma_alpha16().into(),
            (_, 3) => image.into_rgb16().into(),
            (_, _) => image.into_rgba16().into(),
        };
        image.apply_orientation(orientation);
        with_dtype!(
            dtype,
            T => tensor_of::<T>(image.as_bytes(), depth, &sizes),
            Err(expected.mismatch(depth, &sizes))
        )
    }
}

/// Weighs the colours by ITU-R BT.601, as TensorFlow and Pillow do. The image crate uses BT.709.
fn grey<P, S>(image: &ImageBuffer<P, Vec<S>>) -> ImageBuffer<LumaA<S>, Vec<S>>
where
    P: Pixel<Subpixel = S>,
    S: image::Primitive + Into<u32> + TryFrom<u32>,
{
    ImageBuffer::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].to_rgba().0;
        // The weights are in 65,536ths, and add up to one.
        let sum = 19_595 * red.into() + 38_470 * green.into() + 7_471 * blue.into();
        LumaA([S::try_from((sum + (1 << 15)) >> 16).unwrap_or(S::DEFAULT_MAX_VALUE), alpha])
    })
}

fn tensor_of<T: Primitive>(bytes: &[u8], depth: DType, sizes: &[usize]) -> Result<AnyTensor> {
    let mut outcome = Ok(());
    let tensor = Tensor::<T, AnyShape>::build("read_image", sizes, |out| {
        let values = out.fill(T::ZERO);
        let width = if depth == DType::U16 { 2 } else { 1 };
        let mut chunks = values.chunks_mut(CHUNK).zip(bytes.chunks(CHUNK * width)).enumerate();
        outcome =
            chunks.try_for_each(|(at, (values, bytes))| convert(depth, bytes, values, at * CHUNK));
    })?;
    outcome.map(|()| AnyTensor::new(tensor))
}

fn decoder(bytes: &[u8], max_bytes: u64) -> Result<Box<dyn ImageDecoder + '_>> {
    let mut limits = Limits::no_limits();
    // Even a limit of zero leaves room to parse the header, so that the error can give the size.
    limits.max_alloc = Some(max_bytes.max(1 << 24));
    let refuse = |cause| Err(Error::message(ErrorKind::Parse, cause));
    Ok(match bytes {
        [0x89, b'P', b'N', b'G', ..] => {
            Box::new(PngDecoder::with_limits(Cursor::new(bytes), limits).map_err(image_error)?)
        }
        [0xff, 0xd8, rest @ ..] if has_jpeg_end(rest) => {
            Box::new(JpegDecoder::new(Cursor::new(bytes)).map_err(image_error)?)
        }
        [0xff, 0xd8, ..] => return refuse("truncated: the JPEG has no end marker"),
        [] => return refuse("truncated: the file is empty"),
        _ => return Err(refused(not_a("a PNG or JPEG image", bytes))),
    })
}

/// The decoder fills a JPEG that was cut short with grey, and says nothing.
fn has_jpeg_end(mut rest: &[u8]) -> bool {
    // The segments before the first scan are skipped, since a thumbnail in one has its own end.
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn png(image: &AnyTensor) -> Result<Vec<u8>> {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let needs = "a PNG needs uint8 or uint16 [height, width, 1 to 4]";
    let mut bytes = Vec::new();
    let colors = [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16].map(Some);
    encode(image, &colors, needs, PngEncoder::new(&mut bytes)).map(|()| bytes)
}

fn jpeg(image: &AnyTensor, quality: u8) -> Result<Vec<u8>> {
    if !(1..=100).contains(&quality) {
        let message = format!("a JPEG's quality is from 1 to 100, not {quality}");
        return Err(Error::message(ErrorKind::Value, message));
    }
    let needs = "a JPEG needs uint8 [height, width, 1 or 3]";
    let mut bytes = Vec::new();
    let colors = [Some(ExtendedColorType::L8), None, Some(ExtendedColorType::Rgb8)];
    encode(image, &colors, needs, JpegEncoder::new_with_quality(&mut bytes, quality))
        .map(|()| bytes)
}

/// `colors` has the format's colour type for 1 to 4 channels of `u8`, and then of `u16`.
fn encode(
    image: &AnyTensor,
    colors: &[Option<ExtendedColorType>],
    needs: &str,
    encoder: impl ImageEncoder,
) -> Result<()> {
    let refusal = |kind| {
        Error::message(kind, format!("{needs}, but found {} {:?}", image.dtype(), image.shape()))
    };
    let (first_color, pixels) = match image {
        AnyTensor::U8(x) => (0, x.to_vec()),
        AnyTensor::U16(x) => (4, x.to_bytes(ByteOrder::NATIVE)),
        _ => return Err(refusal(ErrorKind::DType)),
    };
    let (height, width, channels) = match *image.shape() {
        [height @ (1..), width @ (1..)] => (height, width, 1),
        [height @ (1..), width @ (1..), channels @ 1..=4] => (height, width, channels),
        _ => return Err(refusal(ErrorKind::Shape)),
    };
    match (colors.get(first_color + channels - 1), u32::try_from(width), u32::try_from(height)) {
        (Some(&Some(color)), Ok(width), Ok(height)) => {
            encoder.write_image(&pixels, width, height, color).map_err(image_error)
        }
        _ => Err(refusal(ErrorKind::Shape)),
    }
}

fn image_error(cause: ImageError) -> Error {
    match cause {
        ImageError::IoError(_) => Error::message(ErrorKind::Parse, format!("truncated: {cause}")),
        ImageError::Limits(_) => Error::message(
            ErrorKind::Limit,
            format!("{cause}; `ReadOptions::max_expanded_bytes` raises the limit"),
        ),
        ImageError::Encoding(_) | ImageError::Parameter(_) => {
            Error::message(ErrorKind::Value, cause)
        }
        _ => Error::message(ErrorKind::Parse, format!("corrupt image: {cause}")),
    }
}
