//! Bytes with no header.

use tensor_core::Complex;
use tensor_core::io::{ByteOrder, RawBytes};
use tensor_core::prelude::*;

use crate::support::assert_refused;

#[repr(align(8))]
struct Aligned([u8; 16]);

static COUNTING: Aligned = Aligned([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

fn word(first: u8) -> u16 {
    u16::from_ne_bytes([first, first + 1])
}

#[test]
fn both_byte_orders_are_read_and_written() {
    let read =
        |order| RawBytes::new(&COUNTING.0[1..5], order).to_tensor::<u16, _>(dims![2]).unwrap();
    assert_eq!(read(ByteOrder::Little), tensor![u16: 0x0201, 0x0403]);
    assert_eq!(read(ByteOrder::Big), tensor![u16: 0x0102, 0x0304]);
    let bytes = tensor![Complex<f32>: (1.0, -2.0)].to_bytes(ByteOrder::Big);
    assert_eq!(bytes, [1f32.to_be_bytes(), (-2f32).to_be_bytes()].concat());
}

#[test]
fn aligned_bytes_are_not_copied_and_others_are() {
    let mut scratch = Vec::new();
    let aligned = RawBytes::new(&COUNTING.0[2..6], ByteOrder::NATIVE);
    let view = aligned.view_or_copy::<u16, _>(dims![2], &mut scratch).unwrap();
    assert_eq!(view.as_slice().unwrap().as_ptr().addr(), COUNTING.0[2..].as_ptr().addr());

    let shifted = RawBytes::new(&COUNTING.0[1..5], ByteOrder::NATIVE);
    assert_refused(shifted.view::<u16, _>(dims![2]), &["not aligned to 2 bytes"]);
    assert_eq!(shifted.view_or_copy(dims![2], &mut scratch).unwrap(), tensor![word(1), word(3)]);
}

#[test]
fn a_row_stride_skips_padding_which_the_last_row_may_lack() {
    let frame =
        |len, stride| RawBytes::new(&COUNTING.0[..len], ByteOrder::NATIVE).row_stride(stride);
    for len in [10, 12] {
        let expected = tensor![[word(0), word(2)], [word(6), word(8)]];
        assert_eq!(frame(len, 6).view(dims![2, 2]).unwrap(), expected);
        assert_eq!(frame(len, 6).to_tensor(dims![2, 2]).unwrap(), expected);
    }
    let odd = frame(10, 5).to_tensor(dims![2, 2]).unwrap();
    assert_eq!(odd, tensor![[word(0), word(2)], [word(5), word(7)]]);
    assert_refused(frame(9, 6).view::<u16, _>(dims![2, 2]), &["needs 12 bytes, but got 9"]);
    assert_refused(frame(8, 3).view::<u16, _>(dims![2, 2]), &["4 bytes", "row stride of 3"]);
    assert_refused(frame(8, usize::MAX).view::<u16, _>(dims![2, 2]), &["too many"]);
}

#[test]
fn a_wrong_length_is_refused() {
    let bytes = RawBytes::new(&COUNTING.0[..3], ByteOrder::Little);
    assert_refused(bytes.to_tensor::<u16, _>(dims![1]), &["needs 2 bytes, but got 3"]);
    assert_refused(bytes.to_tensor::<u8, _>([1usize << 40]), &["but got 3"]);
}

#[test]
fn any_byte_but_0_is_true() {
    let (bytes, expected) =
        (RawBytes::new(&[0, 2, 255], ByteOrder::Big), tensor![false, true, true]);
    assert_eq!(bytes.to_tensor(dims![3]).unwrap(), expected);
    assert_eq!(bytes.view_or_copy(dims![3], &mut Vec::new()).unwrap(), expected);
    assert_refused(bytes.view::<bool, _>(dims![3]), &["0 or 1", "`to_tensor`"]);
}
