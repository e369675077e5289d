//! Safetensors that are split over several files, with an index of which holds each key.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::format;
use std::path::{Component, Path};
use std::string::String;
use std::vec::Vec;

use tensor_core_formats::{Array, safetensors};

use super::ReadOptions;
use super::archive::Contents;
use super::input::{Input, Measured, in_file, refused};
use super::safetensors::Safetensors;
use crate::any_tensor::AnyTensor;
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Shards {
    /// The name of the file that holds each key.
    homes: BTreeMap<String, String>,
    files: BTreeMap<String, Safetensors>,
}

impl Shards {
    pub(super) fn is_index(path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().ends_with(b".index.json")
    }

    /// The tensors, and the metadata of all the files together.
    pub(super) fn open(
        index: &Path,
        options: ReadOptions,
    ) -> Result<(Self, BTreeMap<String, String>)> {
        let Input { mut stream, len } = Input::open(index, &options)?;
        let source = &mut Measured { reader: &mut stream, len };
        let homes = safetensors::parse_index(source, options.max_header_bytes).map_err(refused)?;
        let (mut files, mut metadata) = (BTreeMap::new(), BTreeMap::new());
        for (key, name) in &homes {
            let refusal =
                |why| Error::message(ErrorKind::Parse, format!("key {key:?}: {name:?} {why}"));
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(refusal("is not a file in the index's folder"));
            }
            let file = match files.entry(name.clone()) {
                Entry::Occupied(file) => file.into_mut(),
                Entry::Vacant(place) => {
                    let open =
                        |path: &Path| Safetensors::open(Input::open(path, &options)?, options);
                    let (file, own) = in_file(&index.with_file_name(name), open)?;
                    metadata.extend(own);
                    place.insert(file)
                }
            };
            if !file.contains(key) {
                return Err(refusal("does not hold it, though the index says so"));
            }
        }
        Ok((Self { homes, files }, metadata))
    }

    fn in_home<X>(
        &mut self,
        key: &str,
        work: impl FnOnce(&mut Safetensors) -> Result<X>,
    ) -> Result<X> {
        let name = &self.homes[key];
        let file = self.files.get_mut(name).expect("every file of the index is open");
        work(file).map_err(|error| error.context(name))
    }
}

impl Contents for Shards {
    fn keys(&self) -> Vec<String> {
        self.homes.keys().cloned().collect()
    }

    fn describe(&mut self, key: &str) -> Result<Array> {
        self.in_home(key, |file| file.describe(key))
    }

    fn read(&mut self, key: &str, dtype: DType) -> Result<AnyTensor> {
        self.in_home(key, |file| file.read(key, dtype))
    }
}
