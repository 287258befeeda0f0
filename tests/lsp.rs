//! The language server, over the protocol on the real binary.

mod common;
#[path = "common/editor.rs"]
mod editor;

use common::{Folder, Run, each};
use editor::{Editor, URI};
use serde_json::{Value, json};

const RULES: &str = "\
def_start
    // The user is on the floor.
    event Fall
    event Café
    measure assents: boolean
    measure risk: scale(low, high)
    measure noise: scale(quiet, low, loud)
    constant SOON = 5
def_end
rule_start
    /* 😀é */ R1 when Fall and risk = low then Café within SOON minutes
    R2 when Fall and assents and noise = low
        then not Café within 10 minutes
rule_end
";

/// The place just after `before`.
fn end_of(before: &str) -> Value {
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

fn at(text: &str, needle: &str) -> Value {
    json!({"position": end_of(&text[..text.find(needle).unwrap()])})
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |place: &Value| {
        (0..=text.len()).find(|&at| text.get(..at).is_some_and(|it| end_of(it) == *place)).unwrap()
    };
    offset(&range["start"])..offset(&range["end"])
}

fn applied(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        result.replace_range(bytes(text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    result
}

#[test]
fn a_conflict_is_at_its_clause_with_the_other_rule_related() {
    for text in [RULES.to_owned(), RULES.replace('\n', "\r\n"), format!("\u{FEFF}{RULES}")] {
        let findings = Editor::with(&text).findings();
        assert_eq!(each(&findings, "code"), ["situational"]);
        let related = findings[0]["relatedInformation"].as_array().unwrap();
        let ranges =
            related.iter().map(|it| &it["location"]["range"]).chain([&findings[0]["range"]]);
        let clauses: Vec<_> = ranges.map(|range| &text[bytes(&text, range)]).collect();
        for clause in ["Café", "within SOON minutes", "not Café", "within 10 minutes"] {
            assert!(clauses.contains(&clause), "{clause}: {clauses:?}");
        }
    }
}

#[test]
fn nothing_is_published_for_old_text() {
    let mut editor = Editor::with(RULES);
    let mended = RULES.replace("then not", "then");
    for _ in 0..10 {
        editor.edit(RULES);
        editor.ask("foldingRange", json!({}));
        editor.edit(&mended);
    }
    let published = editor.publications();
    assert!(published.is_sorted_by_key(|it| it["version"].as_i64()));
    let mut latest = published.iter().filter(|it| it["version"] == editor.version);
    assert!(latest.clone().count() > 0 && latest.all(|it| it["diagnostics"] == json!([])));
    editor.edit(RULES);
    assert_eq!(each(&editor.findings(), "code"), ["situational"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": URI}}));
    assert_eq!(editor.receive()["params"], json!({"uri": URI, "diagnostics": []}));
}

#[test]
fn completion_knows_the_place_in_a_file_that_does_not_parse() {
    let definitions = RULES.split("rule_start").next().unwrap();
    let mut editor = Editor::with("");
    for (typed, expected) in [
        ("", "def_start rule_start concern_start purpose_start relation_start"),
        ("def_start measure m: ", "boolean numeric decimal scale"),
        ("def_start measure m: boolean as ", "system environment"),
        ("rule_start R1 ", "when never at most overrides"),
        ("rule_start R1 when Fall then Café\n R2 wh", "when never at most overrides"),
        ("rule_start R1 when ", "Fall Café assents risk noise not abs count of"),
        ("rule_start R1 when Fall ", "and then happened"),
        ("rule_start R1 when Fall then Ca", "Fall Café not"),
        ("rule_start R1 when Fall then not Café until ", "Fall Café"),
        (
            "rule_start R1 when Fall and ",
            "assents risk noise SOON not true false abs count of Fall Café",
        ),
        ("rule_start R1 never Fall when {", "assents risk noise"),
        ("rule_start R1 when Fall and ({risk} >= ", "low high"),
        ("rule_start R1 when Fall then Café unless noise = l", "quiet low loud"),
        ("rule_start R1 when Fall then Café within ", "SOON"),
        (
            "rule_start R1 when Fall then Café within 5 ",
            "seconds minutes hours days weeks months years",
        ),
        ("rule_start // when ", ""),
        ("concern_start C1 ", "when exists"),
        ("relation_start witness Fall ", "Fall Café"),
        ("relation_start forbid Fall risk = ", "low high"),
    ] {
        let text = format!("{definitions}{typed}");
        editor.edit(&text);
        let answer = editor.ask("completion", json!({"position": end_of(&text)}));
        assert_eq!(each(&answer["result"], "label").join(" "), expected, "{typed}");
    }
    editor.edit("rule_start\n");
    let answer = editor.ask("completion", json!({"position": end_of("rule_start\n")}));
    assert_eq!(answer["result"][0]["insertText"], "Name when Trigger then Response");
}

#[test]
fn hover_and_navigation() {
    let mut editor = Editor::with(RULES);
    let mut hover =
        |needle| editor.ask("hover", at(RULES, needle))["result"]["contents"]["value"].take();
    assert_eq!(hover("Fall and"), "event Fall\n\nThe user is on the floor.");
    assert_eq!(
        hover("R1"),
        "When Fall happens while risk is low, R1 requires Café within 5 minutes."
    );
    let definition = editor.ask("definition", at(RULES, "low\n"));
    assert_eq!(definition["result"]["range"]["start"], at(RULES, "low, loud")["position"]);
    let mut params = at(RULES, "Café");
    params["context"] = json!({"includeDeclaration": false});
    let found = editor.ask("references", params)["result"].take();
    let found = found.as_array().unwrap().iter().map(|it| &RULES[bytes(RULES, &it["range"])]);
    assert_eq!(found.collect::<Vec<_>>(), ["Café"; 2]);
}

#[test]
fn a_rename_keeps_the_meaning_or_is_refused() {
    let rename = |text: &str, needle, name: &str| {
        let mut params = at(text, needle);
        params["newName"] = name.into();
        let answer = Editor::with(text).ask("rename", params);
        answer.get("result").map(|result| applied(text, &result["changes"][URI]))
    };
    assert_eq!(rename(RULES, "Café", "Tea").unwrap(), RULES.replace("Café", "Tea"));
    let one_scale = RULES.replace("(low", "(mild").replace("risk = low", "risk = mild");
    assert_eq!(rename(RULES, "low", "mild").unwrap(), one_scale);
    let allowed =
        RULES.replace("SOON minutes", "SOON minutes // wfcheck: allow(situational with R2) ok");
    assert_eq!(rename(&allowed, "R2 when", "2.b").unwrap(), allowed.replace("R2", "2.b"));
    for name in ["Fall", "when", "two words", "", "rule_end", "A // b"] {
        assert_eq!(rename(RULES, "Café", name), None, "{name}");
    }
    assert_eq!(rename(&RULES.replace("10 minutes", "10"), "Café", "Tea"), None);
}

#[test]
fn quick_fixes_mend_mistyped_and_undeclared_names() {
    for (old, new, title) in [
        ("Fall and risk", "Fal and risk", "Change `Fal` to `Fall`"),
        ("Fall and risk", "Smoke and risk", "Define `event Smoke`"),
        ("assents and", "hungry and", "Define `measure hungry: boolean`"),
        ("assents and", "age > 3 and", "Define `measure age: numeric`"),
        ("SOON minutes", "PATIENCE minutes", "Define `measure PATIENCE: numeric`"),
        ("risk = low", "risk = extreme", "Add `extreme` as the highest level of the scale"),
    ] {
        let text = RULES.replace(old, new);
        let mut editor = Editor::with(&text);
        let error = editor.findings()[0].take();
        let params = json!({"range": error["range"], "context": {"diagnostics": [error]}});
        let action = editor.ask("codeAction", params)["result"][0].take();
        assert_eq!(action["title"], title);
        editor.edit(&applied(&text, &action["edit"]["changes"][URI]));
        assert_eq!(each(&editor.findings(), "code").last(), Some(&"situational"), "{title}");
    }
}

#[test]
fn a_verified_patch_is_a_code_action() {
    let mut editor = Editor::with(RULES);
    let conflict = editor.findings().as_array().unwrap().last().unwrap().clone();
    let params = json!({"range": conflict["range"], "context": {"diagnostics": [conflict]}});
    let actions = editor.ask("codeAction", params)["result"].take();
    assert!(!actions.as_array().unwrap().is_empty());
    for action in actions.as_array().unwrap() {
        editor.edit(&applied(RULES, &action["edit"]["changes"][URI]));
        assert!(!each(&editor.findings(), "code").contains(&"situational"), "{action}");
    }
}

#[test]
fn a_search_for_repairs_delays_no_other_request_and_can_be_stopped() {
    let mut editor = Editor::with(RULES);
    let conflict = editor.findings().as_array().unwrap().last().unwrap().clone();
    let document = json!({"uri": URI});
    let params = json!({"textDocument": document, "range": conflict["range"], "context": {}});
    let action = json!({"id": "a", "method": "textDocument/codeAction", "params": params});
    let params = json!({"textDocument": document, "position": conflict["range"]["start"]});
    let hover = json!({"id": "h", "method": "textDocument/hover", "params": params});
    let cancel = json!({"method": "$/cancelRequest", "params": {"id": "a"}});
    let close = json!({"method": "textDocument/didClose", "params": {"textDocument": document}});
    for (stop, code) in [(cancel, -32800), (close, -32801)] {
        // A search may end before it is stopped, so this tries until one is still running.
        let is_stopped = (0..100).any(|_| {
            editor.notify(
                "textDocument/didOpen",
                json!({"textDocument": {"uri": URI, "version": 0, "text": RULES}}),
            );
            editor.findings();
            let framed = [&action, &hover, &stop].map(|it| {
                let mut message = it.clone();
                message["jsonrpc"] = json!("2.0");
                format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
            });
            editor.write(framed.concat().as_bytes());
            let [first, second] = [editor.response(), editor.response()];
            first["id"] == "h" && second["error"]["code"] == code
        });
        assert!(is_stopped, "{stop}");
    }
}

#[test]
fn outline_folds_colours_and_formatting() {
    let mut editor = Editor::with(RULES);
    let outline = editor.ask("documentSymbol", json!({}))["result"].take();
    assert_eq!(each(&outline, "name"), ["definitions", "rules"]);
    assert_eq!(each(&outline[1]["children"], "name"), ["R1", "R2"]);
    let folds = [(0, 8), (9, 13), (11, 12)].map(|(a, b)| json!({"startLine": a, "endLine": b}));
    assert_eq!(editor.ask("foldingRange", json!({}))["result"], json!(folds));

    let data = editor.ask("semanticTokens/full", json!({}))["result"]["data"].take();
    let (mut line, mut column, mut words) = (0, 0, Vec::new());
    for token in serde_json::from_value::<Vec<usize>>(data).unwrap().chunks(5) {
        (line, column) =
            (line + token[0], if token[0] == 0 { column + token[1] } else { token[1] });
        let units: Vec<_> = RULES.lines().nth(line).unwrap().encode_utf16().collect();
        let word = String::from_utf16(&units[column..column + token[2]]).unwrap();
        words.extend((line == 10).then(|| format!("{word}:{}", token[3])));
    }
    let expected =
        "/* 😀é */:7 R1:4 when:5 Fall:0 and:5 risk:1 low:3 then:5 Café:0 within:5 SOON:2 minutes:5";
    assert_eq!(words.join(" "), expected);

    let untidy = RULES.replace("    ", " ");
    editor.edit(&untidy);
    let edits = editor.ask("formatting", json!({"options": {"tabSize": 4, "insertSpaces": true}}));
    let tidy = Run::with_input(common::wfcheck().args(["fmt", "-"]), &untidy).stdout;
    assert_eq!(applied(&untidy, &edits["result"]), tidy);
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::uninitialised();
    assert_eq!(editor.ask("hover", json!({}))["error"]["code"], -32002);
    let mut editor = Editor::with(RULES);
    for (body, code) in [
        (&b"{\"id\":"[..], -32700),
        (b"\xff\xfe", -32700),
        (b"[]", -32600),
        (br#"{"id": 4}"#, -32600),
        (br#"{"id": {}, "method": "shutdown"}"#, -32600),
        (br#"{"id": 4, "method": "nothing"}"#, -32601),
        (br#"{"id": 4, "method": "textDocument/hover", "params": 3}"#, -32602),
    ] {
        editor.send(body);
        assert_eq!(editor.response()["error"]["code"], code, "{}", body.escape_ascii());
    }
    for header in ["Content-Length: many", "Content-Length: 99999999999999", "nonsense"] {
        editor.write(format!("{header}\r\n\r\n{{}}").as_bytes());
        assert_eq!(editor.response()["error"]["code"], -32700);
    }
    editor.notify("textDocument/didChange", json!(7));
    assert!(editor.ask("hover", at(RULES, "R1"))["result"].is_object());
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn every_request_is_answered_on_half_typed_text() {
    let mut editor = Editor::with("");
    let odd = ["\0".to_owned(), format!("rule_start R when A and {}", "(".repeat(5000))];
    let halves = RULES.char_indices().map(|(at, _)| RULES[..at].to_owned());
    for text in halves.chain(odd) {
        editor.edit(&text);
        let range = json!({"start": end_of(""), "end": {"line": 999, "character": 999}});
        let params =
            json!({"position": end_of(&text), "range": range, "context": {"diagnostics": []}});
        for method in ["completion", "hover", "codeAction", "semanticTokens/full", "documentSymbol"]
        {
            assert_eq!(editor.ask(method, params.clone()).get("error"), None, "{method}: {text}");
        }
    }
    drop(editor.server.stdin.take());
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_uri_comes_back_as_it_was_sent() {
    let mut editor = Editor::with("");
    editor.publications();
    for uri in [
        "file:////host/share/a.sleec",
        "file://localhost/a.sleec",
        "file://HOST/a/../b.sleec",
        "file:///C%3A/caf%c3%a9.sleec",
        "file:///C|/é [1].sleec",
        "file:/a.sleec",
        "untitled:Untitled-1",
    ] {
        let document = json!({"uri": uri, "languageId": "sleec", "version": 0, "text": RULES});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        let published = editor.publications().pop().unwrap();
        let conflict = &published["diagnostics"][0];
        assert_eq!(published["uri"], uri);
        assert_eq!(conflict["relatedInformation"][0]["location"]["uri"], uri);
        let params = json!({
            "textDocument": {"uri": uri},
            "position": at(RULES, "Café")["position"],
            "range": conflict["range"],
            "newName": "Tea",
            "context": {"includeDeclaration": true, "diagnostics": [conflict]},
        });
        let mut ask = |method: &str| {
            editor.request(&format!("textDocument/{method}"), params.clone())["result"].take()
        };
        assert_eq!(ask("definition")["uri"], uri);
        assert_eq!(each(&ask("references"), "uri"), [uri; 3]);
        assert!(ask("rename")["changes"][uri].is_array(), "{uri}");
        assert!(ask("codeAction")[0]["edit"]["changes"][uri].is_array(), "{uri}");
        editor.notify("textDocument/didClose", params);
        assert_eq!(editor.receive()["params"], json!({"uri": uri, "diagnostics": []}));
    }
}

#[test]
fn preparing_a_rename_is_offered_only_to_a_client_that_supports_it() {
    for (rename, offer) in [
        (json!({}), json!(true)),
        (json!({"prepareSupport": false}), json!(true)),
        (json!({"prepareSupport": true}), json!({"prepareProvider": true})),
    ] {
        let params = json!({"capabilities": {"textDocument": {"rename": rename}}});
        let answer = Editor::uninitialised().request("initialize", params);
        assert_eq!(answer["result"]["capabilities"]["renameProvider"], offer);
    }
}

#[test]
fn neovim_shows_a_conflict_renames_and_sees_it_mended() {
    let folder = Folder::with_rules(RULES);
    let mut neovim = std::process::Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "rules.sleec", "-S"]);
    neovim.arg(common::project().join("editors/neovim/check.lua")).current_dir(folder.path());
    neovim.env("WFCHECK", env!("CARGO_BIN_EXE_wfcheck"));
    neovim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())));
    let output = match neovim.output() {
        Ok(output) => output,
        Err(error) => return common::cannot_run(&format!("nvim does not start: {error}")),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let saved = std::fs::read_to_string(folder.path().join("rules.sleec")).unwrap();
    assert_eq!(saved, RULES.replace("Café", "Tea").replace("then not", "then"));
}
