//! Lets binaries find a Z3 library that lies outside the system's folders.

use std::env;

/// Where z3-sys looks for the library. It tells the linker, but not the loader.
const Z3_FOLDER: &str = "Z3_LIBRARY_PATH_OVERRIDE";

fn main() {
    println!("cargo::rerun-if-env-changed={Z3_FOLDER}");
    let folder = env::var(Z3_FOLDER).unwrap_or_default();
    if !folder.is_empty() && env::var_os("CARGO_CFG_UNIX").is_some() {
        // `-Wl,` would split a path that has a comma.
        for argument in ["-Xlinker", "-rpath", "-Xlinker", &folder] {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
}
