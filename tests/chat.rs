//! The client of a chat endpoint, against a scripted server.

mod common;
#[path = "common/proxy.rs"]
mod proxy;
#[path = "common/server.rs"]
mod server;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use common::{Folder, Run, project};
use proxy::Proxy;
use serde_json::json;
use server::{KEY, Server, completion, completion_of, response};

const RULES: &str = "def_start event A event B def_end rule_start R when A then B rule_end";
const GOOD: &str = "happenBefore A B // it says so";

fn suggest(server: &Server, folder: &Folder, options: &str) -> Run {
    Run::of(server.serve(&mut folder.command(&format!("relations suggest rules.sleec {options}"))))
}

/// A file that has to be asked about in several parts.
fn large() -> Folder {
    let events = (0..=300).map(|it| format!("// What happens in step {it}.\nevent E{it}\n"));
    let rules = (0..300).map(|it| format!("R{it} when E{it} then E{}\n", it + 1));
    Folder::with_rules(&format!(
        "def_start\n{}def_end rule_start\n{}rule_end",
        String::from_iter(events),
        String::from_iter(rules)
    ))
}

#[test]
fn the_key_goes_in_a_header_and_nowhere_else() {
    let server = Server::start(|_, _| completion(&format!("{GOOD} {KEY}"), "stop"));
    let folder = Folder::with_rules(RULES);
    let run = suggest(&server, &folder, "--transcript t --max-tokens 9 --temperature 0");
    let [request] = &server.requests()[..] else { panic!("{run:?}") };
    assert!(request.head.starts_with("post /v1/chat/completions "));
    assert!(request.head.contains(&format!("authorization: bearer {KEY}\r\n")));
    assert_eq!(
        (&request.body["model"], &request.body["max_tokens"]),
        (&"scripted".into(), &9.into())
    );
    let dry = suggest(&server, &folder, "--dry-run --max-tokens 9 --temperature 0");
    assert_eq!((&dry.json()["requests"][0], server.requests().len()), (&request.body, 1));
    let stored = fs::read_to_string(folder.path().join("t")).unwrap();
    assert!(
        run.stdout.contains("happenBefore A B") && !format!("{run:?}{dry:?}{stored}").contains(KEY)
    );
}

#[test]
fn each_failure_has_its_own_error() {
    let echo = format!(r#"{{"error": {{"message": "no such \u001b[2J model for {KEY}"}}}}"#);
    let whole = completion(GOOD, "stop");
    let error = |status, error| response(status, "", &json!({"error": error}).to_string());
    let message = |message| completion_of(message, "stop");
    let table = [
        (response(401, "", &echo), 1, "refused the key in WFCHECK_API_KEY (401)"),
        (response(403, "", &echo), 1, "denied access (403): no such"),
        (
            error(403, json!({"message": "sk-te***6789 may not be used in this region"})),
            1,
            "(403): [the key] may not be used in this region",
        ),
        (
            error(429, json!({"code": "insufficient_quota", "message": "see your plan"})),
            1,
            "is used up (429): see your plan",
        ),
        (error(429, json!({"type": "insufficient_quota"})), 1, "is used up"),
        (error(429, json!({"code": "rate_limit_exceeded"})), 2, "busy or failing (429)"),
        (error(400, json!({"message": "max_completion_tokens"})), 1, "refused the request (400)"),
        (message(json!({"content": null, "refusal": "Not that."})), 1, "was a refusal: Not that."),
        (message(json!({"content": [{"type": "refusal", "refusal": GOOD}]})), 1, "was a refusal: "),
        (completion(GOOD, "content_filter"), 1, "was a refusal"),
        (message(json!({"content": [{"type": "text", "text": 7}]})), 1, "is malformed"),
        (response(404, "", &echo), 1, "(404); check --endpoint and --model: no such"),
        (response(400, "", &echo), 1, "refused the request (400)"),
        (response(307, "Location: /elsewhere\r\n", ""), 1, "redirects (307)"),
        (response(503, "Retry-After: 0\r\n", ""), 2, "busy or failing (503) (attempts: 2)"),
        (response(429, "Retry-After: 9000\r\n", ""), 1, "a pause of 9000 seconds"),
        (
            response(429, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", ""),
            1,
            "asks for a pause",
        ),
        (whole[..whole.len() - 9].to_owned(), 2, "was cut off"),
        (response(200, "", "<html>"), 1, "is malformed"),
        (response(200, "", r#"{"choices": []}"#), 1, "is malformed"),
        (response(200, "", ""), 1, "is malformed"),
        (completion("happenBefore A B", "length"), 1, "was cut off; a larger --max-tokens"),
        (completion(" ", "stop"), 1, "was empty"),
        (completion("I am sorry.", "stop"), 1, "no line of it is a relation"),
    ];
    for (answer, requests, words) in table {
        let (server, folder) =
            (Server::start(move |_, _| answer.clone()), Folder::with_rules(RULES));
        let run = suggest(&server, &folder, "--retries 1 --apply");
        assert!(run.status == 2 && run.stderr.contains(words), "{words}: {run:?}");
        assert!(!run.stderr.contains(KEY) && !run.stderr.contains('\x1b'), "{run:?}");
        assert_eq!(server.requests().len(), requests, "{words}");
        assert_eq!(fs::read_to_string(folder.path().join("rules.sleec")).unwrap(), RULES);
    }
}

#[test]
fn a_missing_silent_or_refusing_endpoint_is_an_error() {
    let folder = Folder::with_rules(RULES);
    let silent = Server::start(|_, _| {
        std::thread::sleep(Duration::from_secs(60));
        String::new()
    });
    let run = suggest(&silent, &folder, "--request-timeout 0.2 --retries 0");
    assert!(run.stderr.contains("did not answer within --request-timeout"), "{run:?}");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (options, words) in [
        (format!("--model m --endpoint http://{closed}"), "was refused; is the server running?"),
        ("--model m --endpoint nonsense".to_owned(), "needs an address"),
        ("--model m".to_owned(), "give --endpoint URL"),
    ] {
        let run = Run::of(
            folder
                .command(&format!("relations suggest rules.sleec {options}"))
                .env("no_proxy", "127.0.0.1"),
        );
        assert!(run.status == 2 && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let server = Server::start(|number, _| match number {
        0 => response(429, "Retry-After: 2\r\n", ""),
        _ => completion(GOOD, "stop"),
    });
    let start = Instant::now();
    assert_eq!(suggest(&server, &Folder::with_rules(RULES), "").status, 0);
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_large_file_is_asked_in_parts_and_only_so_many_at_once() {
    let [now, most] = [0, 0].map(|it| Arc::new(AtomicUsize::new(it)));
    let seen = Arc::clone(&most);
    let server = Server::start(move |_, _| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        now.fetch_sub(1, Ordering::SeqCst);
        completion("none", "stop")
    });
    assert_eq!(suggest(&server, &large(), "--concurrency 2").status, 0);
    let sent: Vec<_> = server.requests().iter().map(|it| it.body["messages"].to_string()).collect();
    assert!(sent.len() > 2 && most.load(Ordering::SeqCst) <= 2);
    assert!(
        (0..=300).all(|it| sent
            .iter()
            .any(|part| part.contains(&format!("step {it}.\\nevent E{it}\\n"))))
    );
}

#[test]
fn a_transcript_resumes_a_run_and_repeats_it_offline() {
    let server = Server::start(|number, _| match number {
        1 => response(400, "", ""),
        _ => completion("mutualExclusive E0 E9 // why not", "stop"),
    });
    let (folder, options) = (large(), "--transcript t --concurrency 1");
    assert_eq!(suggest(&server, &folder, options).status, 2);
    let offline = || folder.run("relations suggest rules.sleec --transcript t");
    assert!(offline().stderr.contains("the transcript lacks"));
    let torn = fs::read_to_string(folder.path().join("t")).unwrap() + r#"{"request": {"mo"#;
    folder.write("t", torn);
    let resumed = suggest(&server, &folder, options);
    let parts = suggest(&server, &folder, "--dry-run").json()["requests"].as_array().unwrap().len();
    assert_eq!((resumed.status, server.requests().len()), (0, parts + 1));
    assert_eq!(offline(), resumed);

    let run = suggest(&server, &folder, "--transcript rules.sleec");
    assert!(run.status == 2 && run.stderr.contains("some other file"), "{run:?}");
}

#[test]
fn a_stored_transcript_of_version_1_still_serves() {
    let mut command = common::wfcheck();
    command.current_dir(project().join("tests/stored/transcript-v1"));
    let run = Run::of(command.args([
        "relations",
        "suggest",
        "rules.sleec",
        "--transcript",
        "replies.jsonl",
    ]));
    assert!(run.status == 0 && run.stdout.contains("    mutualExclusive Open Close\n"), "{run:?}");
}

#[test]
fn a_short_or_escaped_key_is_hidden_too() {
    for (key, answer) in [
        ("sk-1234", completion(&format!("{GOOD} sk-1234"), "stop")),
        ("hunter", response(400, "", "bad key hunter")),
        ("sk-long/0123456789", response(400, "", r#"{"detail": "bad sk-long\/0123456789"}"#)),
    ] {
        let (server, folder) =
            (Server::start(move |_, _| answer.clone()), Folder::with_rules(RULES));
        let mut command = folder.command("relations suggest rules.sleec --transcript t");
        let run = Run::of(server.serve(&mut command).env("WFCHECK_API_KEY", key));
        let all = run.stdout + &run.stderr + &fs::read_to_string(folder.path().join("t")).unwrap();
        assert!(all.contains("[the key]") && !all.contains(&key[key.len() - 6..]), "{all}");
    }
}

#[test]
fn an_empty_reply_is_asked_for_again() {
    let server = Server::start(|number, _| completion(if number == 0 { "" } else { GOOD }, "stop"));
    let folder = Folder::with_rules(RULES);
    let statuses = [(); 3].map(|()| suggest(&server, &folder, "--transcript t").status);
    assert_eq!((statuses, server.requests().len()), ([2, 0, 0], 2));
}

#[test]
fn only_what_a_model_concludes_counts() {
    for (reply, status, kept, dropped) in [
        (
            "<think>\nwitness B A // no\n</think>\nhappenBefore A B // yes",
            0,
            vec!["happenBefore A B"],
            0,
        ),
        ("witness(A, B) // in brackets", 0, vec![], 1),
        ("None.", 0, vec![], 0),
        ("Nonetheless, I cannot help.", 2, vec![], 0),
    ] {
        let server = Server::start(|_, _| completion(reply, "stop"));
        let run = suggest(&server, &Folder::with_rules(RULES), "--format json");
        let json = run.json();
        let found = (
            run.status,
            common::each(&json["kept"], "relation"),
            json["dropped"].as_array().unwrap().len(),
        );
        assert_eq!(found, (status, kept, dropped), "{reply}");
    }
}

fn suggest_with(server: &Server, variables: &[(&str, &str)]) -> Run {
    let folder = Folder::with_rules(RULES);
    let mut command = folder.command("relations suggest rules.sleec");
    Run::of(server.serve(&mut command).envs(variables.iter().copied()))
}

#[test]
fn the_proxy_is_that_of_the_scheme() {
    // Each row sets variables to the first or the second proxy, and counts the tunnels of each.
    for (scheme, variables, no_proxy, tunnels) in [
        ("http", &[("http_proxy", "http", 0), ("HTTPS_PROXY", "http", 1)][..], "", [1, 0]),
        ("https", &[("http_proxy", "http", 0), ("HTTPS_PROXY", "http", 1)], "", [0, 1]),
        ("http", &[("HTTPS_PROXY", "http", 0)], "", [0, 0]),
        ("https", &[("HTTP_PROXY", "http", 0)], "", [0, 0]),
        ("https", &[("https_proxy", "http", 0), ("ALL_PROXY", "socks5", 1)], "", [1, 0]),
        ("http", &[("https_proxy", "http", 0), ("ALL_PROXY", "socks5", 1)], "", [0, 1]),
        ("https", &[("https_proxy", "socks5h", 0)], "localhost", [1, 0]),
        ("http", &[("all_proxy", "socks5", 0)], "localhost, 127.0.0.1", [0, 0]),
        ("http", &[("http_proxy", "http", 0)], "*", [0, 0]),
    ] {
        let server = Server::speaking(scheme, |_, _| completion(GOOD, "stop"));
        let proxies = [(); 2].map(|()| Proxy::to(server.address));
        let folder = Folder::with_rules(RULES);
        let mut command = folder.command("relations suggest rules.sleec");
        server.serve(&mut command).env("NO_PROXY", no_proxy);
        for &(name, kind, index) in variables {
            command.env(name, format!("{kind}://{}", proxies[index].address));
        }
        let run = Run::of(&mut command);
        let found = (run.status, proxies.each_ref().map(Proxy::tunnels), server.connections());
        assert_eq!(found, (0, tunnels, 1), "{scheme} {variables:?}: {run:?}");
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_bypassed() {
    let server = Server::start(|_, _| completion(GOOD, "stop"));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (kind, words) in [
        ("socks5", "through the proxy in all_proxy was refused"),
        ("socks9", "all_proxy is not the address of"),
    ] {
        let run = suggest_with(&server, &[("all_proxy", &format!("{kind}://me:secret@{closed}"))]);
        assert!(run.status == 2 && run.stderr.contains(words), "{run:?}");
        assert!(!run.stderr.contains("secret") && server.connections() == 0, "{run:?}");
    }
}

#[test]
fn a_certificate_is_trusted_only_if_named_and_a_bad_one_is_not_retried() {
    let server = Server::speaking("https", |_, _| completion(GOOD, "stop"));
    let folder = Folder::with_rules(RULES);
    let mut command = folder.command("relations suggest rules.sleec");
    let run = Run::of(server.serve(&mut command).env_remove("SSL_CERT_FILE"));
    assert!(run.status == 2 && run.stderr.contains("cannot trust https://"), "{run:?}");
    for file in ["absent.pem", "rules.sleec"] {
        let run = suggest_with(&server, &[("SSL_CERT_FILE", file)]);
        assert!(run.stderr.contains("SSL_CERT_FILE leads to no certificate"), "{run:?}");
    }
    assert_eq!((server.connections(), server.requests().len()), (1, 0));
    let run = suggest_with(&server, &[]);
    assert!(run.status == 0 && run.stdout.contains("happenBefore A B"), "{run:?}");
}

#[test]
fn a_server_that_wants_max_completion_tokens_gets_it() {
    let server = Server::start(|_, request| match request.body.get("max_tokens") {
        Some(_) => response(400, "", r#"{"error": {"message": "Use 'max_completion_tokens'."}}"#),
        None => completion("none", "stop"),
    });
    let (folder, options) = (large(), "--max-tokens 9 --transcript t --concurrency 1 --retries 0");
    let run = suggest(&server, &folder, options);
    let later = &server.requests()[1..];
    assert!(run.status == 0 && later.len() > 1, "{run:?}");
    assert!(later.iter().all(|it| it.body["max_completion_tokens"] == 9));
    assert_eq!(folder.run(&format!("relations suggest rules.sleec {options}")), run);
}

#[test]
fn content_may_be_a_list_of_parts() {
    let text = |text| json!({"type": "text", "text": text});
    let thinking = json!({"type": "thinking", "thinking": [text("witness B A // no\n")]});
    let message =
        json!({"content": [thinking, text("happenBefore "), text("A B")], "refusal": null});
    let server = Server::start(move |_, _| completion_of(message.clone(), "stop"));
    let json = suggest(&server, &Folder::with_rules(RULES), "--format json").json();
    assert_eq!(common::each(&json["kept"], "relation"), ["happenBefore A B"]);
    assert_eq!(json["dropped"], json!([]));
}

#[test]
fn a_refusal_is_no_vote_and_stays_one_in_a_transcript() {
    let server = Server::start(|_, _| completion_of(json!({"refusal": "No.\nfalse"}), "stop"));
    let folder = Folder::with(&[("rules.sleec", RULES), ("design.md", "It does B.")]);
    let argue = "argue design.md --requirements rules.sleec --transcript t";
    let run = Run::of(server.serve(&mut folder.command(argue)));
    assert!(run.status == 3 && run.stdout.contains("A reply was a refusal."), "{run:?}");
    assert!(run.stdout.contains("No."), "{run:?}");
    assert_eq!(folder.run(argue), run);
}
