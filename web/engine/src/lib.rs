//! The library's facade as a WebAssembly module. `web/src/engine/worker.ts` is the other side.
//!
//! A request and its response are UTF-8 in one buffer, which is all that crosses over. So there is no
//! generated glue, and no generator to install.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::time::Duration;

use wfcheck::Options;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
}

/// Gives the buffer this length, and says where it starts.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its response, and gives the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn call() -> usize {
    wfcheck::set_clock(|| Duration::from_secs_f64(milliseconds() / 1000.0));
    let response = wfcheck::call(&String::from_utf8_lossy(&BUFFER.take()), &Options::default());
    let length = response.len();
    BUFFER.set(response.into_bytes());
    length
}
