//! The editor's features, through the JSON facade.

use serde_json::{Value, json};
use wfcheck::{CancelToken, Options};

const RULES: &str = "\
def_start
  event Fall
  event Café
def_end

rule_start
  R1 when Fall then Café within 5 minutes
  R2 when Fall then not Café within 10 minutes
rule_end
";

fn call(text: &str, query: Value, options: &Options) -> Value {
    let request = json!({"version": 1, "job": "editor", "text": text, "query": query});
    serde_json::from_str(&wfcheck::call(&request.to_string(), options)).unwrap()
}

fn ask(text: &str, query: Value) -> Value {
    let mut response = call(text, query, &Options::default());
    assert_eq!(response["output"]["version"], 1, "{response}");
    response["output"]["result"].take()
}

/// The span of the first occurrence of `part` in the rules.
fn span(part: &str) -> Value {
    let start = RULES.find(part).unwrap();
    json!({"start": start, "end": start + part.len()})
}

fn applied(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|it| edit["span"][it].as_u64().unwrap() as usize);
        result.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    result
}

#[test]
fn names_are_found_by_their_offset_in_bytes() {
    let offset = RULES.rfind("Café").unwrap();
    let at = |feature: &str| ask(RULES, json!({"feature": feature, "offset": offset}));
    let here = json!({"start": offset, "end": offset + "Café".len()});
    assert_eq!(at("name"), here);
    assert_eq!(at("definition"), span("Café"));
    assert_eq!(at("hover"), json!({"span": here, "text": "event Café"}));
    assert_eq!(at("references").as_array().unwrap().len(), 3);
    assert_eq!(
        at("completion")[0],
        json!({"label": "Fall", "kind": "event", "detail": "event Fall", "text": null, "snippet": null})
    );
    let edits = ask(RULES, json!({"feature": "rename", "offset": offset, "name": "Tea"}));
    assert_eq!(applied(RULES, &edits), RULES.replace("Café", "Tea"));
}

#[test]
fn a_text_has_an_outline_folds_highlights_and_a_layout() {
    let of = |feature: &str| ask(RULES, json!({"feature": feature}));
    assert_eq!(
        of("outline")[0]["children"][1],
        json!({"name": "Café", "kind": "event", "span": span("event Café"), "selection": span("Café"), "children": []})
    );
    let definitions = span(RULES.split("\n\n").next().unwrap());
    assert_eq!(of("folding")[0], json!({"span": definitions, "is_comment": false}));
    let fall = json!({"span": span("Fall"), "kind": "event", "is_definition": true});
    assert_eq!(of("highlighting")[2], fall);
    let (untidy, query) = (RULES.replace("  ", " "), json!({"feature": "formatting"}));
    assert_eq!(applied(&untidy, &ask(&untidy, query.clone())), RULES);
    assert_eq!(ask("rule_start R1 when", query), Value::Null);
}

#[test]
fn errors_and_findings_come_with_actions_that_remove_them() {
    let run = |text: &str, it: &str| call(text, json!({"feature": it}), &Options::default());
    let actions =
        |text: &str, it: &str| ask(text, json!({"feature": it, "start": 0, "end": text.len()}));

    let misspelt = RULES.replace("R1 when Fall", "R1 when Fal");
    let error = run(&misspelt, "lint");
    assert_eq!(error["outcome"], "bad-input");
    let (error, fix) = (&error["output"]["result"][0], &actions(&misspelt, "quick-fixes")[0]);
    assert_eq!(error["severity"], "error");
    assert_eq!(fix["fixes"], json!({"code": "undeclared-name", "span": error["span"]}));
    assert_eq!(applied(&misspelt, &fix["edits"]), RULES);

    assert_eq!(run(RULES, "lint")["outcome"], "clean");
    let checked = run(RULES, "check");
    assert_eq!(checked["outcome"], "issue");
    assert!(checked["output"]["result"].to_string().contains(r#""code":"vacuous""#), "{checked}");
    assert_eq!(actions(RULES, "quick-fixes"), json!([]));
    let repairs = actions(RULES, "actions");
    let repaired = applied(RULES, &repairs[1]["edits"]);
    assert_eq!(run(&repaired, "check")["outcome"], "clean");
}

#[test]
fn a_faulty_or_cancelled_query_is_an_error() {
    for query in [
        json!({"feature": "hover", "offset": RULES.find('é').unwrap() + 1}),
        json!({"feature": "hover", "offset": RULES.len() + 1}),
        json!({"feature": "hover"}),
        json!({"feature": "outline", "offset": 0}),
        json!({"feature": "rename", "offset": span("Café")["start"], "name": "Fall"}),
    ] {
        let response = call(RULES, query.clone(), &Options::default());
        assert_eq!(response["error"]["kind"], "request", "{query}");
    }
    assert_eq!(ask("not\0text", json!({"feature": "hover", "offset": 6})), Value::Null);
    let token = CancelToken::new();
    token.cancel();
    let response =
        call(RULES, json!({"feature": "check"}), &Options::default().cancel_token(token));
    assert_eq!(response["error"]["kind"], "cancelled");
}

#[test]
fn renaming_takes_in_a_repeated_definition() {
    let text = RULES.replace("def_end", "event Fall def_end");
    let query = json!({"feature": "rename", "offset": span("Fall")["start"], "name": "Trip"});
    assert_eq!(applied(&text, &ask(&text, query)), text.replace("Fall", "Trip"));
}

const RANKED: &str = "\
def_start
  event Give
  event Stop
  measure heat: decimal
  state agreed: from Give until Stop
def_end
rule_start
  // Consent comes first.
  // wfcheck: owner Lead nurse
  // wfcheck: source GDPR Art. 7
  Ban never Stop when not agreed
  Duty when heat > 37.5 becomes true then Stop
  group firm: Ban
  firm overrides Duty
";

fn ranked(feature: &str, last: &str, name: Option<&str>) -> Value {
    let mut query = json!({"feature": feature, "offset": RANKED.rfind(last).unwrap()});
    name.into_iter().for_each(|name| query["name"] = name.into());
    ask(&format!("{RANKED}rule_end"), query)
}

#[test]
fn states_groups_and_ranked_rules_are_found_and_renamed() {
    for name in ["agreed", "firm", "Ban", "Duty", "Give"] {
        assert_eq!(ranked("definition", name, None)["start"], RANKED.find(name).unwrap());
        assert_eq!(ranked("references", name, None).as_array().unwrap().len(), 2, "{name}");
        let edits = ranked("rename", name, Some("other"));
        assert_eq!(applied(RANKED, &edits), RANKED.replace(name, "other"));
    }
}

#[test]
fn one_of_two_rules_that_a_priority_names_at_once_is_not_renamed() {
    let text = format!("{RANKED}Duty when Give then Stop rule_end");
    let query = json!({"feature": "rename", "offset": RANKED.len(), "name": "Other"});
    let response = call(&text, query, &Options::default()).to_string();
    assert!(response.contains("means every rule that is called `Duty`"), "{response}");
}

#[test]
fn a_hover_tells_of_states_priorities_owners_and_sources() {
    for (place, ending) in [
        ("agreed", "The state agreed is true from Give until Stop. It is false at the start."),
        ("firm", "The group firm stands for Ban."),
        ("overrides", "Where Ban stands in the way of Duty, the latter gives way."),
        ("Duty", "It is overridden by Ban."),
        (
            "Ban",
            "It overrides Duty.\n\nConsent comes first.\n\nOwner: Lead nurse\nSource: GDPR Art. 7",
        ),
    ] {
        let hover = ranked("hover", place, None);
        assert!(hover["text"].as_str().unwrap().ends_with(ending), "{hover}");
    }
}

#[test]
fn completion_knows_priorities_the_past_and_repetition() {
    for (typed, first) in [
        ("Duty overrides ", "Ban Duty firm"),
        ("Duty, ", "Ban Duty firm"),
        ("Duty, Ban ", "overrides"),
        ("group more: Duty, ", "Ban Duty firm"),
        ("group more: ", "Ban Duty firm"),
        ("R at ", "most"),
        ("R at most 3 ", "Give Stop"),
        ("R at most 3 Give ", "within"),
        ("R at most 3 Give within 1 day ", "if overridden then rule"),
        ("R when heat > 2 ", "and or becomes true"),
        ("R when heat > 2 becomes true ", "then"),
        ("R when Give and ", "heat agreed"),
        ("R when Give and 2 < ", "heat"),
        ("R when Give and Stop ", "happened"),
        ("R when Give and Stop happened ", "in the last and or then"),
        ("R when Give and count of ", "Give Stop"),
        ("R when Give and count of Stop in the last 2 ", "seconds"),
        ("R when Give then Stop ", "within eventually immediately every"),
        ("R when Give then Stop every 2 ", "seconds"),
        ("R when Give then Stop within [1 s, 2 ", "seconds"),
        ("R when Give then Stop if ", "overridden then"),
        ("R when Give then Stop if overridden then ", "Give Stop not"),
        ("// wfcheck: ", "source owner"),
        ("// wfcheck: owner ", "Lead nurse"),
        ("rule_end def_start state on: ", "from"),
        ("rule_end def_start state on: from Give, ", "Give Stop"),
        ("rule_end def_start state on: from Give ", "until initially"),
        ("rule_end def_start fluent on <{Give}, {", "Give Stop"),
    ] {
        let text = format!("{RANKED}{typed}");
        let found = ask(&text, json!({"feature": "completion", "offset": text.len()}));
        let labels = found.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap());
        let labels = labels.collect::<Vec<_>>().join(" ");
        assert!(labels.starts_with(first), "{typed}: {labels}");
    }
}
