//! Reads the reply out of a chat completion.

use serde_json::Value;

use crate::api::internal::Reply;

/// The reply in a response's body, or `None` if that is no chat completion.
pub(super) fn reply(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = choice.get("message").filter(|it| it.is_object())?;
    let mut refusal = message["refusal"].as_str().unwrap_or_default().to_owned();
    let text = match &message["content"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        // Parts of other types, such as `thinking`, are not what the model concludes.
        Value::Array(parts) => {
            refusal += &joined(parts, "refusal")?;
            joined(parts, "text")?
        }
        _ => return None,
    };
    let has_reason = !refusal.trim().is_empty();
    Some(Reply {
        text: if has_reason { refusal } else { text },
        is_cut_off: choice["finish_reason"] == "length",
        is_refusal: has_reason || choice["finish_reason"] == "content_filter",
    })
}

/// The text of the parts of one type. Each part has it in a field that is named after the type.
fn joined(parts: &[Value], kind: &str) -> Option<String> {
    parts.iter().filter(|part| part["type"] == kind).map(|part| part[kind].as_str()).collect()
}
