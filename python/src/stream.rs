//! Lets work on another thread read a Python stream.
//!
//! The caller's thread does the reading, so that Ctrl-C ends a wait for a silent pipe, and an
//! exception of the stream reaches the caller as it is.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wfcheck::Options;

use crate::errors::Failure;
use crate::job::Job;

/// Each piece costs a switch of threads, so they are large.
const PIECE_BYTES: usize = 1 << 20;

/// The worker's end. It asks for a piece whenever it has used one up.
pub struct Stream {
    requests: Sender<()>,
    pieces: Receiver<Vec<u8>>,
    piece: io::Cursor<Vec<u8>>,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            self.requests.send(()).map_err(io::Error::other)?;
            self.piece = io::Cursor::new(self.pieces.recv().map_err(io::Error::other)?);
        }
        self.piece.read(buffer)
    }
}

/// Runs `work` on what the Python function `read(size)` gives.
pub fn run<T: Send>(
    job: &Job,
    read: &Bound<PyAny>,
    work: impl FnOnce(Stream, &Options) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let ((requests, mut requested), (answers, pieces)) = (mpsc::channel(), mpsc::channel());
    let stream = Stream { requests, pieces, piece: io::Cursor::default() };
    let serve = move || {
        while job.receive(read.py(), &mut requested)?.is_some() {
            let piece: PyBackedBytes = read.call1((PIECE_BYTES,))?.extract()?;
            // If the worker has gone, the requests end too.
            let _ = answers.send(piece.to_vec());
        }
        Ok(())
    };
    job.run_beside(read.py(), |options| work(stream, options), serve)
}
