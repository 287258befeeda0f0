//! What the server offers, and which function answers each request.

use lsp_server::ErrorCode;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, ReferenceParams, RenameParams,
    TextDocumentIdentifier, TextDocumentPositionParams, Url,
};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::convert;
use super::snapshot::OpenFile;
use crate::api::{Options, editor};
use crate::base::source::Span;

pub(super) type Answer = Result<Value, RequestError>;

pub(super) struct RequestError(pub ErrorCode, pub String);

impl RequestError {
    fn failed(reason: String) -> Self {
        RequestError(ErrorCode::RequestFailed, reason)
    }

    pub fn not_open(uri: &Url) -> Self {
        RequestError(ErrorCode::InvalidParams, format!("{uri} is not open"))
    }
}

/// What the editor has said that it can show.
#[derive(Clone, Copy)]
pub(super) struct ClientCapabilities {
    snippets: bool,
    nested_outline: bool,
}

impl ClientCapabilities {
    pub fn of(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        ClientCapabilities {
            snippets: text["completion"]["completionItem"]["snippetSupport"] == true,
            nested_outline: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
        }
    }
}

pub(super) fn initialize_result() -> Value {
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
            "renameProvider": {"prepareProvider": true},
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

pub(super) fn parameters<P: DeserializeOwned>(params: Value) -> Result<P, RequestError> {
    serde_json::from_value(params)
        .map_err(|it| RequestError(ErrorCode::InvalidParams, it.to_string()))
}

pub(super) fn answer(
    files: &FxHashMap<Url, OpenFile>,
    client: ClientCapabilities,
    method: &str,
    params: Value,
) -> Answer {
    let file = || {
        let TextDocumentIdentifier { uri } = parameters(params["textDocument"].clone())?;
        files.get(&uri).ok_or_else(|| RequestError::not_open(&uri))
    };
    let snapshot = || file().map(|file| &**file.snapshot());
    let cursor = || {
        let snapshot = snapshot()?;
        let TextDocumentPositionParams { position, .. } = parameters(params.clone())?;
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
            let ReferenceParams { context, .. } = parameters(params.clone())?;
            let (file, document, at) = cursor()?;
            let spans = editor::references(document, at, context.include_declaration);
            spans.into_iter().map(|span| json!(file.location(span))).collect()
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
            let RenameParams { new_name, .. } = parameters(params.clone())?;
            let (file, document, at) = cursor()?;
            let edits = editor::rename(document, at, &new_name).map_err(RequestError::failed)?;
            json!(file.workspace_edit(edits))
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
        "codeAction" => {
            let request = parameters(params.clone())?;
            json!(code_actions(file()?, request))
        }
        _ => return Err(RequestError(ErrorCode::MethodNotFound, format!("there is no {method}"))),
    })
}

fn code_actions(file: &OpenFile, request: CodeActionParams) -> Vec<CodeAction> {
    let is_wanted = |kind: &_| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    if request.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Vec::new();
    }
    let (snapshot, analysis) = (file.snapshot(), file.published.as_ref());
    let [start, end] = [request.range.start, request.range.end].map(|at| snapshot.offset(at));
    let actions =
        editor::actions(&snapshot.document, analysis, Span { start, end }, &Options::default());
    let published = analysis.map_or(&[][..], |it| &it.diagnostics);
    actions.into_iter().map(|action| snapshot.code_action(action, published)).collect()
}
