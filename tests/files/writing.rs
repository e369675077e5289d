//! What we write. `.ci/steps/files` has Python read the same files.

use std::collections::BTreeMap;
use std::fs;

use tensor_core::io::{self, Archive, Bundle};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, ByteString, Complex};

use crate::support::{assert_refused, data, scratch};

/// A tensor of each type under its name, and some awkward shapes.
fn tensors(without: &[&str]) -> BTreeMap<String, AnyTensor> {
    let typed: [AnyTensor; 16] = [
        tensor![true, false].into(),
        tensor![i8::MIN, i8::MAX].into(),
        tensor![i16::MIN, i16::MAX].into(),
        tensor![i32::MIN, i32::MAX].into(),
        tensor![i64::MIN, i64::MAX].into(),
        tensor![0, u8::MAX].into(),
        tensor![0, u16::MAX].into(),
        tensor![0, u32::MAX].into(),
        tensor![0, u64::MAX].into(),
        tensor![f16: 1.5, -2.0].into(),
        tensor![bf16: 1.5, -2.0].into(),
        tensor![f32: 1.5, -2.0].into(),
        tensor![f64: 1.5, -2.0].into(),
        tensor![Complex<f32>: (1.5, -2.0)].into(),
        tensor![Complex<f64>: (1.5, -2.0)].into(),
        tensor!["", "a\0b", "été"].into(),
    ];
    let shaped: [(&str, AnyTensor); 3] = [
        ("scalar", scalar(7).into()),
        ("empty", Tensor::<f32, shape![0, 3]>::zeros().into()),
        ("transposed é", inline![[1, 2, 3], [4, 5, 6]].transpose().into()),
    ];
    let named = typed.map(|x| (x.dtype().name(), x)).into_iter().chain(shaped);
    named.filter(|(key, _)| !without.contains(key)).map(|(key, x)| (key.into(), x)).collect()
}

const NOTE: &str = "line\n\"quoted\" \\ é";

/// Checks a file written now, and the one of the same name that version 0.1 wrote.
fn assert_holds(
    name: &str,
    expected: &BTreeMap<String, AnyTensor>,
    write: impl Fn(Bundle, &std::path::Path),
) {
    let path = scratch(name);
    write(expected.clone().into_iter().collect(), &path);
    for path in [path, data("written").join(name)] {
        let mut file = Archive::open(&path).unwrap();
        assert_eq!(&file.read_all().unwrap(), expected, "{path:?}");
        assert!(file.metadata().values().all(|note| note == NOTE));
    }
}

#[test]
fn archives_read_back_and_so_do_those_of_earlier_releases() {
    let for_numpy = tensors(&["bfloat16"]);
    assert_holds("all.npz", &for_numpy, |all, path| all.write_npz(path).unwrap());
    assert_holds("all_compressed.npz", &for_numpy, |all, path| {
        all.write_npz_compressed(path).unwrap()
    });
    assert_holds("all.safetensors", &tensors(&["string", "complex128"]), |all, path| {
        all.metadata("note", NOTE).write_safetensors(path).unwrap();
    });
}

#[test]
fn an_npy_reads_back_and_so_does_one_of_an_earlier_release() {
    let (path, matrix) = (scratch("matrix.npy"), tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    io::write_npy(&path, &matrix).unwrap();
    for path in [path, data("written/matrix.npy")] {
        assert_eq!(io::read_npy(path).ok(), Some(matrix.clone()));
    }
}

#[test]
fn an_npy_has_the_bytes_that_numpy_writes() {
    for name in ["float32", "bool", "scalar_0d", "empty", "bytes_S", "complex64", "uint8_image"] {
        let bytes = fs::read(data(&format!("npy/{name}.npy"))).unwrap();
        let tensor: AnyTensor = io::decode_npy(&bytes).unwrap();
        assert_eq!(io::encode_npy(tensor).unwrap(), bytes, "{name}");
    }
}

#[test]
fn a_strided_tensor_of_many_chunks_reads_back() {
    let x = Tensor::<u16, _>::from_vec((0..30_000).collect(), dims![100, 300]).unwrap();
    let back: Tensor<u16, shape![300, 100]> =
        io::decode_npy(&io::encode_npy(x.transpose()).unwrap()).unwrap();
    assert!(
        back.to_vec()
            .iter()
            .enumerate()
            .all(|(at, &value)| usize::from(value) == at % 100 * 300 + at / 100)
    );
}

#[test]
fn what_a_format_cannot_hold_is_refused_and_leaves_the_old_file_whole() {
    let path = scratch("kept");
    fs::write(&path, "old").unwrap();
    let all = || tensors(&[]).into_iter().collect::<Bundle>();
    let one = || Bundle::new().tensor("x", scalar(1));
    assert_refused(all().write_npz(&path), &["kept: key \"bfloat16\": NumPy has no bfloat16"]);
    assert_refused(all().write_safetensors(&path), &["safetensors has no complex128"]);
    assert_refused(one().tensor("x", scalar(2)).write_npz(&path), &["two tensors", "\"x\""]);
    assert_refused(one().metadata("a", 1).write_npz(&path), &["metadata"]);
    assert_refused(one().tensor("__metadata__", scalar(1)).write_safetensors(&path), &["reserves"]);
    assert_refused(io::write_npy(&path, scalar(ByteString::from("a\0"))), &["zero byte"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_refused(io::write_npy(scratch("absent/x.npy"), scalar(1)), &["absent/x.npy: "]);
}

#[test]
#[cfg(unix)]
fn saving_through_a_link_replaces_its_target_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (target, link) = (scratch("target.npy"), scratch("link.npy"));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    io::write_npy(&link, scalar(5)).unwrap();
    assert!(link.is_symlink());
    assert_eq!(io::read_npy(&target).ok(), Some(scalar(5)));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(unix)]
fn saving_through_links_makes_a_target_that_does_not_exist_yet() {
    use std::os::unix::fs::symlink;
    let [first, second, target, circle] = ["first", "second", "new.npy", "circle"].map(scratch);
    symlink("second", &first).unwrap();
    symlink("../files/new.npy", &second).unwrap();
    io::write_npy(&first, scalar(5)).unwrap();
    assert!(first.is_symlink() && second.is_symlink());
    assert_eq!(io::read_npy(&target).ok(), Some(scalar(5)));

    symlink("circle", &circle).unwrap();
    assert_refused(io::write_npy(&circle, scalar(5)), &["symbolic links"]);
    assert!(circle.is_symlink());
}

#[test]
#[cfg(unix)]
fn saving_keeps_the_owner_and_the_group() {
    use std::os::unix::fs::{MetadataExt, chown};
    let path = scratch("owned.npy");
    fs::write(&path, "old").unwrap();
    // Only root can give the file to someone else.
    _ = chown(&path, Some(1234), Some(5678));
    let owners = || path.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owners();
    io::write_npy(&path, scalar(5)).unwrap();
    assert_eq!(owners(), before);
}

#[test]
fn saving_removes_the_drafts_of_killed_runs_and_no_others() {
    let folder = scratch("drafts");
    fs::create_dir_all(&folder).unwrap();
    let paths =
        [".tensor-1-0.tmp", ".tensor-2-0.tmp", ".tensor-notes.tmp"].map(|name| folder.join(name));
    let [_, live, _] = paths.each_ref().map(|path| fs::File::create(path).unwrap());
    live.lock().unwrap();
    io::write_npy(folder.join("x.npy"), scalar(5)).unwrap();
    assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
}

#[test]
fn threads_that_save_into_one_folder_leave_each_others_drafts_alone() {
    let path = &scratch("contended.npy");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..20).for_each(|_| io::write_npy(path, scalar(5)).unwrap()));
        }
    });
    assert_eq!(io::read_npy(path).ok(), Some(scalar(5)));
}
