//! What the server offers, and which function answers each request.

use lsp_server::ErrorCode;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::convert;
use super::snapshot::{OpenFile, Uri};
use crate::api::editor;

pub(super) type Answer = Result<Value, RequestError>;

pub(super) struct RequestError(pub ErrorCode, pub String);

impl RequestError {
    fn failed(reason: String) -> Self {
        RequestError(ErrorCode::RequestFailed, reason)
    }

    pub fn not_open(uri: &str) -> Self {
        RequestError(ErrorCode::InvalidParams, format!("{uri} is not open"))
    }
}

/// What the editor has said that it can show.
#[derive(Clone, Copy)]
pub(super) struct ClientCapabilities {
    snippets: bool,
    nested_outline: bool,
    prepares_rename: bool,
}

impl ClientCapabilities {
    pub fn of(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        ClientCapabilities {
            snippets: text["completion"]["completionItem"]["snippetSupport"] == true,
            nested_outline: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            prepares_rename: text["rename"]["prepareSupport"] == true,
        }
    }
}

pub(super) fn initialize_result(client: ClientCapabilities) -> Value {
    // The protocol allows the options of renaming only for a client that has `prepareSupport`.
    let rename =
        if client.prepares_rename { json!({"prepareProvider": true}) } else { json!(true) };
    let token_types = convert::TOKEN_TYPES.map(|(_, name)| name);
    json!({
        "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            // Asking for whole texts keeps the server in step even if a message is lost.
            "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL},
            "completionProvider": {"triggerCharacters": ["{"]},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": rename,
            "documentSymbolProvider": true,
            "foldingRangeProvider": true,
            "documentFormattingProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "semanticTokensProvider": {
                "legend": {"tokenTypes": token_types, "tokenModifiers": ["declaration"]},
                "full": true,
            },
        },
    })
}

/// The parameter at a JSON pointer. One that is absent reads as `null`.
pub(super) fn parameter<P: DeserializeOwned>(
    params: &Value,
    pointer: &str,
) -> Result<P, RequestError> {
    P::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|why| RequestError(ErrorCode::InvalidParams, format!("{pointer}: {why}")))
}

pub(super) fn answer(
    files: &FxHashMap<Uri, OpenFile>,
    client: ClientCapabilities,
    method: &str,
    params: Value,
) -> Answer {
    let file = || {
        let uri: Uri = parameter(&params, "/textDocument/uri")?;
        files.get(&uri).ok_or_else(|| RequestError::not_open(&uri))
    };
    let snapshot = || file().map(|file| &**file.snapshot());
    let cursor = || {
        let snapshot = snapshot()?;
        let position = parameter(&params, "/position")?;
        Ok((snapshot, &snapshot.document, snapshot.offset(position)))
    };
    Ok(match method.strip_prefix("textDocument/").unwrap_or_default() {
        "completion" => {
            let (_, document, at) = cursor()?;
            let items = editor::completions(document, at).into_iter().enumerate();
            items.map(|(rank, it)| json!(convert::completion(rank, it, client.snippets))).collect()
        }
        "hover" => {
            let (file, document, at) = cursor()?;
            // As plain text, nothing from the file can become a link or a picture.
            json!(editor::hover(document, at).map(|it| json!({
                "contents": {"kind": "plaintext", "value": it.text},
                "range": file.range(it.span),
            })))
        }
        "definition" => {
            let (file, document, at) = cursor()?;
            json!(editor::definition(document, at).map(|span| file.location(span)))
        }
        "references" => {
            let with_definition = parameter(&params, "/context/includeDeclaration")?;
            let (file, document, at) = cursor()?;
            let spans = editor::references(document, at, with_definition);
            spans.into_iter().map(|span| file.location(span)).collect()
        }
        "documentHighlight" => {
            let (file, document, at) = cursor()?;
            let spans = editor::references(document, at, true);
            spans.into_iter().map(|span| json!({"range": file.range(span)})).collect()
        }
        "prepareRename" => {
            let (file, document, at) = cursor()?;
            json!(editor::name_at(document, at).map(|span| file.range(span)))
        }
        "rename" => {
            let new_name: String = parameter(&params, "/newName")?;
            let (file, document, at) = cursor()?;
            let edits = editor::rename(document, at, &new_name).map_err(RequestError::failed)?;
            file.workspace_edit(edits)
        }
        "documentSymbol" => {
            let (file, is_nested) = (snapshot()?, client.nested_outline);
            let blocks = editor::outline(&file.document).into_iter();
            let entries = blocks.flat_map(|it| if is_nested { vec![it] } else { it.children });
            entries.map(|entry| file.symbol(&entry, is_nested)).collect()
        }
        "foldingRange" => json!(snapshot()?.folding_ranges()),
        "semanticTokens/full" => json!({"data": snapshot()?.semantic_tokens()}),
        "formatting" => {
            let file = snapshot()?;
            json!(
                file.document.format().map_err(RequestError::failed)?.map(|it| file.text_edits(it))
            )
        }
        _ => return Err(RequestError(ErrorCode::MethodNotFound, format!("there is no {method}"))),
    })
}
