//! PNG and JPEG. Pillow wrote the files in `data/images`.

use tensor_core::io::{self, ReadOptions};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, DType, ErrorKind};
use tensor_workspace::allocations::peak_of;

use crate::support::{assert_refused, data, scratch};

type Rgb = Tensor<u8, shape![None, None, 3]>;

#[test]
fn a_png_has_its_own_channels_or_those_asked_for() {
    let path = data("images/palette.png");
    let expected = tensor![u8: [[255, 0, 0], [0, 255, 0], [0, 0, 255]], [[0, 0, 255], [0, 255, 0], [255, 0, 0]]];
    assert_eq!(io::read_image::<AnyTensor>(&path).unwrap(), expected.into());
    let rgba: Tensor<u8, shape![2, 3, 4]> = io::read_image(&path).unwrap();
    assert_eq!(rgba.to_vec()[..4], [255, 0, 0, 255]);
    let floats: Tensor<f32, shape![2, 3, 3]> =
        ReadOptions::new().convert(true).read_image(&path).unwrap();
    assert_eq!(floats[[1, 0, 2]], 255.0);
    let wrong = io::read_image::<Tensor<u8, shape![8, 8, 3]>>(&path);
    assert_refused(wrong, &["palette.png: expected uint8 [8, 8, 3], but found uint8 [2, 3, 3]"]);
}

#[test]
fn sixteen_bits_are_kept_or_scaled() {
    let path = data("images/grey16.png");
    let own: AnyTensor = io::read_image(&path).unwrap();
    assert_eq!(own, tensor![u16: [[0], [258], [65535]]].into());
    assert_eq!(io::read_image(&path).ok(), Some(tensor![u8: [[0], [1], [255]]]));
    assert_eq!(io::decode_image::<AnyTensor>(&io::encode_png(&own).unwrap()).unwrap(), own);
}

#[test]
fn a_jpeg_decodes_close_to_its_source_and_so_does_ours() {
    let assert_orange = |image: &Rgb| {
        assert_eq!(image.shape(), [8, 16, 3]);
        let mut pairs = image.to_vec().into_iter().zip([200u8, 100, 50].into_iter().cycle());
        assert!(pairs.all(|(found, source)| found.abs_diff(source) <= 2));
    };
    let image: Rgb = io::read_image(data("images/orange.jpg")).unwrap();
    assert_orange(&image);
    let path = scratch("orange.JPG");
    io::write_image(&path, &image).unwrap();
    assert_orange(&io::read_image(&path).unwrap());
}

#[test]
fn a_png_reads_back_and_so_does_one_of_an_earlier_release() {
    let (path, image) = (scratch("rgba.png"), tensor![u8: [[1, 2, 3, 4], [5, 6, 7, 8]]]);
    io::write_image(&path, &image).unwrap();
    for path in [path, data("written/rgba.png")] {
        assert_eq!(io::read_image(path).ok(), Some(image.clone()));
    }
}

#[test]
fn a_bad_image_names_its_cause() {
    for name in ["palette.png", "orange.jpg"] {
        let bytes = std::fs::read(data("images").join(name)).unwrap();
        assert_refused(io::decode_image::<Rgb>(&bytes[..bytes.len() - 20]), &["truncated"]);
    }
    assert_refused(io::decode_image::<Rgb>(b"GIF89a"), &["not a PNG or JPEG"]);
    let (huge, peak) =
        peak_of(|| io::read_image::<AnyTensor>(data("broken/claims_30000_square.png")));
    assert_refused(huge, &["cannot hold 30000 x 30000 pixels"]);
    assert!(peak < 1 << 20);
    let limited =
        ReadOptions::new().max_expanded_bytes(17).read_image::<Rgb>(data("images/palette.png"));
    assert_eq!(limited.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn what_is_not_an_image_is_not_written() {
    assert_refused(io::encode_png(tensor![[1.0]]), &[DType::F32.name()]);
    assert_refused(io::encode_png(Tensor::<u8, shape![0, 2, 3]>::zeros()), &["[0, 2, 3]"]);
    assert_refused(io::encode_jpeg(tensor![u8: [[1, 2, 3, 4]]], 90), &["1 or 3", "[1, 1, 4]"]);
    assert_refused(io::encode_jpeg(tensor![u8: [1]], 0), &["quality"]);
    assert_refused(io::write_image(scratch("x.bmp"), tensor![u8: [1]]), &["extension"]);
}

#[test]
fn colour_becomes_the_grey_that_pillow_gives() {
    let grey: Tensor<u8, shape![None, None, 1]> = io::read_image(data("faults/rgb.png")).unwrap();
    assert_eq!(grey.to_vec(), [76, 150, 29]);
    let png = io::encode_png(tensor![u8: [[255, 0, 0, 9], [7, 7, 7, 255]]]).unwrap();
    assert_eq!(io::decode_image(&png).ok(), Some(tensor![u8: [[76, 9], [7, 255]]]));
    // 0.299 of 65,535 is 19,594.97.
    let png = io::encode_png(tensor![u16: [[65535, 0, 0], [65535, 65535, 65535]]]).unwrap();
    assert_eq!(io::decode_image(&png).ok(), Some(tensor![u16: [[19595], [65535]]]));
    assert_eq!(io::decode_image(&png).ok(), Some(tensor![u8: [[76], [255]]]));
}

#[test]
fn a_jpeg_is_turned_as_its_tag_says_unless_the_stored_pixels_are_asked_for() {
    let mut bytes = std::fs::read(data("faults/exif6.jpg")).unwrap();
    let stored: Rgb = ReadOptions::new().apply_orientation(false).decode_image(&bytes).unwrap();
    let (height, width) = (stored.shape()[0], stored.shape()[1]);
    assert_ne!(height, width);
    let entry = b"\x01\x12\0\x03\0\0\0\x01\0\x06";
    let tag_at = bytes.windows(10).position(|run| run == entry).unwrap() + 9;
    for tag in 1..=8 {
        bytes[tag_at] = tag;
        let upright: Rgb = io::decode_image(&bytes).unwrap();
        assert_eq!(upright.shape(), if tag < 5 { [height, width, 3] } else { [width, height, 3] });
        for (row, column) in (0..height * width).map(|at| (at / width, at % width)) {
            // Exif names the sides on which the first stored row and column are seen.
            let (up, back) = (height - 1 - row, width - 1 - column);
            let (y, x) = [
                (row, column),
                (row, back),
                (up, back),
                (up, column),
                (column, row),
                (column, up),
                (back, up),
                (back, row),
            ][usize::from(tag) - 1];
            assert!((0..3).all(|at| upright[[y, x, at]] == stored[[row, column, at]]), "tag {tag}");
        }
    }
}

#[test]
fn a_png_is_turned_as_its_tag_says() {
    // Stored as [[1, 2, 3], [4, 5, 6]], with the tag for a quarter turn clockwise.
    let path = data("images/turned.png");
    assert_eq!(io::read_image(&path).ok(), Some(tensor![u8: [[4], [1]], [[5], [2]], [[6], [3]]]));
    let stored = ReadOptions::new().apply_orientation(false).read_image(&path);
    assert_eq!(stored.ok(), Some(tensor![u8: [[1], [2], [3]], [[4], [5], [6]]]));
}
