//! Holds `src` to the layers that `docs/architecture.md` describes.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each layer may use those before it.
const LAYERS: [&str; 9] =
    ["base", "logic", "sleec", "mfotl", "analysis", "report", "api", "lsp", "cli"];

/// The earlier modules that a layer may not use either.
const HIDDEN: [(&str, &str); 3] =
    [("sleec", "crate::logic"), ("mfotl", "crate::sleec"), ("report", "crate::logic::solve")];

/// The layers that use nothing before `api` but `base`.
const CLIENTS: [&str; 2] = ["lsp", "cli"];

/// Only `lsp`, `cli` and unit tests may use these.
const IO: [&str; 10] = [
    "std::fs",
    "std::net",
    "std::io::stdin",
    "std::io::stdout",
    "std::io::stderr",
    "print",
    "println",
    "eprint",
    "eprintln",
    "dbg",
];

/// The text of each file, by its module's path, such as `crate::lsp::server`.
type Files = BTreeMap<String, String>;

/// One path that a file names, or one macro that it calls.
struct Reference {
    /// It starts with `crate` if it leads into this crate.
    path: String,
    place: Place,
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_test: bool,
    is_reexport: bool,
}

fn is_within(path: &str, module: &str) -> bool {
    path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The paths at the start of `tokens`, of which `a::{b, c}` has two. It skips what it has read.
fn read_paths(tokens: &mut &[TokenTree]) -> Vec<Vec<String>> {
    let Some((first, rest)) = tokens.split_first() else { return Vec::new() };
    match first {
        TokenTree::Ident(name) => {
            *tokens = rest;
            let mut tails = vec![Vec::new()];
            if starts_with(rest, "::") {
                *tokens = &rest[2..];
                tails = read_paths(tokens);
            }
            tails.into_iter().map(|tail| [vec![name.to_string()], tail].concat()).collect()
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            *tokens = rest;
            let inner = group.stream().into_iter().collect_vec();
            let parts = inner.split(|it| is_mark(it, ','));
            parts.flat_map(|mut part| read_paths(&mut part)).collect()
        }
        _ => vec![Vec::new()],
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

fn starts_with(tokens: &[TokenTree], marks: &str) -> bool {
    tokens.len() >= marks.len() && tokens.iter().zip(marks.chars()).all(|(it, c)| is_mark(it, c))
}

fn absolute(files: &Files, module: &str, path: &[String]) -> String {
    let is_relative = ["self", "super"].contains(&&*path[0])
        || files.contains_key(&format!("{module}::{}", path[0]));
    let mut result = if is_relative { module.split("::").collect() } else { Vec::new() };
    for segment in path {
        match segment.as_str() {
            "super" => drop(result.pop()),
            "self" => {}
            name => result.push(name),
        }
    }
    result.join("::")
}

/// The references in some code of `module`. Comments and strings have none.
fn scan(files: &Files, module: &str, code: TokenStream, outer: Place) -> Vec<Reference> {
    let all = code.into_iter().collect_vec();
    let (mut tokens, mut place, mut found) = (&all[..], outer, Vec::new());
    let (mut inner_module, mut is_public, mut is_use) = (module.to_owned(), false, false);
    while let Some((token, rest)) = tokens.split_first() {
        let mut ends_item = false;
        match token {
            TokenTree::Ident(word) if word == "pub" => {
                is_public = true;
                // The path in `pub(in …)` imports nothing.
                tokens = &rest[usize::from(matches!(rest, [TokenTree::Group(_), ..]))..];
                continue;
            }
            TokenTree::Ident(word) if word == "mod" => {
                inner_module = format!("{module}::{}", rest[0]);
            }
            TokenTree::Ident(word) if word == "use" => {
                (is_use, place.is_reexport) = (true, is_public);
            }
            TokenTree::Ident(word) if starts_with(rest, "!") => {
                found.push(Reference { path: word.to_string(), place });
            }
            TokenTree::Ident(_) if is_use || starts_with(rest, "::") => {
                let paths = read_paths(&mut tokens).into_iter();
                let paths = paths.map(|path| absolute(files, module, &path));
                found.extend(paths.map(|path| Reference { path, place }));
                is_use = false;
                continue;
            }
            TokenTree::Group(group) => {
                let is_attribute = group.delimiter() == Delimiter::Bracket;
                place.is_test |=
                    is_attribute && group.to_string().replace(' ', "") == "[cfg(test)]";
                found.extend(scan(files, &inner_module, group.stream(), place));
                ends_item = group.delimiter() == Delimiter::Brace;
            }
            TokenTree::Punct(mark) => ends_item = mark.as_char() == ';',
            _ => {}
        }
        if ends_item {
            (place, inner_module, is_public, is_use) = (outer, module.to_owned(), false, false);
        }
        tokens = rest;
    }
    found
}

fn references(files: &Files, module: &str) -> Vec<Reference> {
    let is_test = module.split("::").any(|name| name == "tests");
    scan(files, module, files[module].parse().unwrap(), Place { is_test, is_reexport: false })
}

fn layer(path: &str) -> Option<usize> {
    LAYERS.iter().position(|name| is_within(path, &format!("crate::{name}")))
}

/// The rule that a reference from this layer breaks, if any.
fn broken_rule(from: usize, Reference { path, place }: &Reference) -> Option<&'static str> {
    let (name, api) = (LAYERS[from], layer("crate::api").unwrap());
    // What the crate's root exports is the public interface, so it counts as `api`.
    let to = is_within(path, "crate").then(|| layer(path).unwrap_or(api));
    // Importing a module's parent would let it in under a path that is not followed here.
    let reaches = |module: &str| is_within(path, module) || is_within(module, path);
    if to.is_some_and(|to| to > from) {
        Some("upward")
    } else if HIDDEN.iter().any(|&(user, module)| user == name && reaches(module)) {
        Some("hidden")
    } else if CLIENTS.contains(&name) && to.is_some_and(|to| (1..api).contains(&to)) {
        Some("bypasses api")
    } else if from <= api && !place.is_test && IO.iter().any(|it| is_within(path, it)) {
        Some("I/O")
    } else {
        None
    }
}

fn violations(files: &Files) -> Vec<String> {
    let mut found = Vec::new();
    for module in files.keys() {
        let Some(from) = layer(module) else {
            found.push(format!("{module} is in no layer"));
            continue;
        };
        for reference in references(files, module) {
            let rule = broken_rule(from, &reference);
            found.extend(rule.map(|rule| format!("{rule}: {module} uses {}", reference.path)));
        }
    }
    found
}

/// The sets of files in a folder that all lead to one another. Using a name that the folder
/// re-exports counts as using the file that defines it.
fn cycles(files: &Files, folder: &str) -> Vec<Vec<String>> {
    let modules = files.keys().filter(|it| is_within(it, folder)).collect_vec();
    let reexports = references(files, folder).into_iter().filter(|it| it.place.is_reexport);
    let reexports = reexports.map(|it| it.path).collect_vec();
    let home = |path: &str| {
        let is_alias = |full: &&String| {
            is_within(path, &format!("{folder}::{}", full.rsplit("::").next().unwrap()))
        };
        let path = reexports.iter().find(is_alias).map_or(path, String::as_str);
        modules.iter().copied().rfind(|module| is_within(path, module))
    };
    let mut graph = DiGraphMap::<&String, ()>::new();
    for &module in &modules {
        let used = references(files, module).into_iter();
        let used =
            used.filter(|it| !(it.place.is_test || it.place.is_reexport && module == folder));
        graph.extend(used.filter_map(|it| Some((module, home(&it.path)?))));
    }
    let sets = tarjan_scc(&graph).into_iter().filter(|set| set.len() > 1);
    sets.map(|set| set.into_iter().cloned().sorted().collect()).collect()
}

fn source() -> Files {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Files::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let name = name.iter().map(|it| it.to_str().unwrap()).filter(|&it| it != "mod").join("::");
        if path.extension().is_some_and(|it| it == "rs") && !["lib", "main"].contains(&&*name) {
            files.insert(format!("crate::{name}"), std::fs::read_to_string(path).unwrap());
        }
    }
    assert!(LAYERS.iter().all(|name| files.contains_key(&format!("crate::{name}"))));
    files
}

fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().map(|(module, text)| (format!("crate::{module}"), text.to_string())).collect()
}

#[test]
fn each_layer_uses_only_what_it_may() {
    let found = violations(&source());
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn files_do_not_import_one_another_in_a_cycle() {
    let files = source();
    for folder in ["crate::analysis::checks", "crate::api::editor", "crate::lsp"] {
        let found = cycles(&files, folder);
        assert!(found.is_empty(), "{found:?}");
    }
}

#[test]
fn each_rule_can_fail() {
    for (module, text, expected) in [
        ("base::a", "use crate::logic::X;", "upward: crate::base::a uses crate::logic::X"),
        ("logic::a", "fn f() { g(crate::report::h::<u8>()) }", "upward"),
        ("logic::a", "use crate::{base::X, api::{self as b}};", "upward"),
        ("logic::a", "use {crate::base::X, crate::cli::*};", "upward"),
        ("logic::a", "use super::super::sleec::X;", "upward"),
        ("logic", "mod inner { use super::super::sleec::X; }", "upward"),
        ("report::a", "use crate::Options;", "upward"),
        ("sleec::a", "use crate::logic::fol::X;", "hidden"),
        ("mfotl::a", "use crate::sleec::X;", "hidden"),
        ("report::a", "use crate::logic::{fol, solve};", "hidden"),
        ("report::a", "use crate::logic;", "hidden"),
        ("lsp::a", "use crate::{api::X, base::Y, sleec::Z};", "bypasses api"),
        ("api::a", "use std::{fmt, fs};", "I/O"),
        ("base::a", "fn f(_: ::std::net::TcpStream) {}", "I/O"),
        ("sleec::a", "#[cfg(test)] mod tests {} fn f() { println!() }", "I/O"),
        ("other", "", "crate::other is in no layer"),
    ] {
        let found = violations(&files(&[(module, text)]));
        assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{text}: {found:?}");
    }
}

#[test]
fn what_is_allowed_passes() {
    for (module, text) in [
        ("base::a", "/// See [`crate::api::X`].\nconst A: &str = \"crate::cli\"; // crate::lsp"),
        ("logic::a", "use super::super::base::X; mod inner { use super::super::sleec; }"),
        ("report::a", "use crate::logic::fol; #[cfg(test)] mod tests { use std::fs; }"),
        ("cli::a", "use crate::lsp::serve; fn f() { println!() }"),
    ] {
        assert_eq!(violations(&files(&[(module, text)])), [""; 0], "{text}");
    }
}

#[test]
fn a_cycle_is_found_directly_through_a_reexport_or_through_the_parent() {
    let cycles = |parent: &str, b: &str| {
        let parent = format!("mod a; mod b; pub(crate) use a::A; {parent}");
        cycles(&files(&[("x", &parent), ("x::a", "use super::b::B;"), ("x::b", b)]), "crate::x")
    };
    assert_eq!(cycles("", "use crate::x::a::A;"), [["crate::x::a", "crate::x::b"]]);
    assert_eq!(cycles("", "use super::A;"), [["crate::x::a", "crate::x::b"]]);
    assert_eq!(cycles("fn f() { b::g() }", "use super::f;"), [["crate::x", "crate::x::b"]]);
    assert!(cycles("fn f() {}", "use super::f;").is_empty());
}
