//! A log that TensorBoard reads: `Event` messages, each framed as a TFRecord.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;
use std::{format, process};

use super::{Callback, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::io::protobuf::Message;

// Field numbers from TensorFlow's event.proto and summary.proto.
const EVENT_WALL_TIME: u32 = 1;
const EVENT_STEP: u32 = 2;
const EVENT_FILE_VERSION: u32 = 3;
const EVENT_SUMMARY: u32 = 5;
const SUMMARY_VALUE: u32 = 1;
const VALUE_TAG: u32 = 1;
const VALUE_SIMPLE: u32 = 2;

/// A [`Callback`] that logs each epoch's values and learning rate for `tensorboard --logdir`, against
/// the epoch's number from 1.
#[derive(Debug)]
#[must_use]
pub struct TensorBoard {
    directory: PathBuf,
    file: Option<File>,
}

impl TensorBoard {
    /// Logs to a new file in `directory`, which is made when the run starts if it is missing.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), file: None }
    }

    #[inline]
    fn create(&self) -> io::Result<File> {
        fs::create_dir_all(&self.directory)?;
        // TensorBoard reads a directory's files in the order of their names.
        let name = format!("events.out.tfevents.{:.6}.{}", now(), process::id());
        let mut file = File::create_new(self.directory.join(name))?;
        append(&mut file, &event().bytes(EVENT_FILE_VERSION, "brain.Event:2"))?;
        Ok(file)
    }

    #[inline]
    fn failure(&self, cause: io::Error) -> Error {
        let message = format_args!("{}: cannot write the log: {cause}", self.directory.display());
        Error::message(ErrorKind::Io, message).caused_by(cause)
    }
}

impl<M> Callback<M> for TensorBoard {
    fn before_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        self.file = run
            .is_leader
            .then(|| self.create())
            .transpose()
            .map_err(|cause| self.failure(cause))?;
        Ok(())
    }

    fn after_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        let values = run.history.last_epoch().chain([("learning_rate", run.learning_rate())]);
        let summary = values.fold(Message::new(), |summary, (name, value)| {
            let value = Message::new().bytes(VALUE_TAG, name).float(VALUE_SIMPLE, value as f32);
            summary.bytes(SUMMARY_VALUE, value)
        });
        let event = event().integer(EVENT_STEP, run.history.epochs() as i64);
        let Some(file) = &mut self.file else { return Ok(()) };
        append(file, &event.bytes(EVENT_SUMMARY, summary)).map_err(|cause| self.failure(cause))
    }
}

#[inline]
fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |time| time.as_secs_f64())
}

#[inline]
fn event() -> Message {
    Message::new().double(EVENT_WALL_TIME, now())
}

/// Writes the record in one call, so that a reader of the growing file rarely meets half of one.
#[inline]
fn append(file: &mut File, event: &Message) -> io::Result<()> {
    let data = event.as_ref();
    let length = (data.len() as u64).to_le_bytes();
    file.write_all(&[&length[..], &checksum(&length), data, &checksum(data)].concat())
}

/// TFRecord's masked CRC-32C.
#[inline]
fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

#[inline]
fn crc32c(bytes: &[u8]) -> u32 {
    const CASTAGNOLI_REVERSED: u32 = 0x82f6_3b78;
    let shift = |crc: u32, _| crc >> 1 ^ (CASTAGNOLI_REVERSED * (crc & 1));
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_crc_has_its_published_check_value() {
        assert_eq!(super::crc32c(b"123456789"), 0xe306_9283);
    }
}
