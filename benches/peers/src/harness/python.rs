//! The contenders in peers.py, which takes its turns as a child process and keeps its own time.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use tensor_core::prelude::*;

use super::row::Contender;

const STOPPED: &str = "peers.py stopped; its message is above";

/// An input for Python.
pub type Array = Tensor<f32, AnyShape>;

pub struct Python {
    child: RefCell<Child>,
    answers: RefCell<BufReader<ChildStdout>>,
}

impl Python {
    pub fn start(program: &str) -> Result<Self, String> {
        let mut child = Command::new(program)
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/peers.py"), "--serve"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {program}: {error}"))?;
        let mut answers = BufReader::new(child.stdout.take().expect("the output is piped"));
        // Waiting for the imports keeps them from running beside the first rows.
        match answers.read_line(&mut String::new()) {
            Ok(1..) => Ok(Self { child: child.into(), answers: answers.into() }),
            _ => Err(STOPPED.into()),
        }
    }

    pub(super) fn contenders(&self, work: &str, inputs: &[Array]) -> Vec<Contender<'_>> {
        let shapes: Vec<_> = inputs.iter().map(|input| input.shape()).collect();
        self.send(format!("[\"load\", {work:?}, {shapes:?}]\n").as_bytes());
        for input in inputs {
            self.send(&input.to_vec().iter().flat_map(|x| x.to_ne_bytes()).collect::<Vec<_>>());
        }
        let contender = |index: usize| {
            let name = self.answer();
            let mut bytes = vec![0; self.answer()];
            self.answers.borrow_mut().read_exact(&mut bytes).expect(STOPPED);
            let result = bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes));
            let time = Box::new(move |calls| {
                self.send(format!("[\"time\", {index}, {calls}]\n").as_bytes());
                self.answer()
            });
            // One that does only part of the work gives nothing to compare.
            Contender { name, result: (!bytes.is_empty()).then(|| result.collect()), time }
        };
        (0..self.answer()).map(contender).collect()
    }

    pub(super) fn fetch(&self, model: &str, file: &str) -> String {
        self.send(format!("[\"fetch\", {model:?}, {file:?}]\n").as_bytes());
        self.answer()
    }

    fn send(&self, bytes: &[u8]) {
        let mut child = self.child.borrow_mut();
        child.stdin.as_mut().expect("the input is piped").write_all(bytes).expect(STOPPED);
    }

    fn answer<T: std::str::FromStr>(&self) -> T {
        let line = self.answers.borrow_mut().by_ref().lines().next();
        line.and_then(|line| line.ok()?.parse().ok()).expect(STOPPED)
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.get_mut().wait();
    }
}
