//! What the server offers, and which function answers each request.

use lsp_server::ErrorCode;
use lsp_types::{
    CodeActionParams, ReferenceParams, RenameParams, TextDocumentIdentifier,
    TextDocumentPositionParams, TextEdit, Url,
};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::Document;
use super::server::OpenFile;
use super::{actions, completion, hover, navigation, outline};
use crate::sleec::format::format;

pub(super) type Answer = Result<Value, Refusal>;

pub(super) struct Refusal(pub ErrorCode, pub String);

impl Refusal {
    pub fn because(reason: String) -> Self {
        Refusal(ErrorCode::RequestFailed, reason)
    }

    pub fn not_open(uri: &Url) -> Self {
        Refusal(ErrorCode::InvalidParams, format!("{uri} is not open"))
    }
}

/// What the editor has said that it can show.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    snippets: bool,
    nested_outline: bool,
}

impl Abilities {
    pub fn of(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        Abilities {
            snippets: text["completion"]["completionItem"]["snippetSupport"] == true,
            nested_outline: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
        }
    }
}

pub(super) fn introduction() -> Value {
    json!({
        "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            // With whole texts, one lost message cannot leave the two sides apart.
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
                "legend": {"tokenTypes": outline::TOKEN_TYPES, "tokenModifiers": ["declaration"]},
                "full": true,
            },
        },
    })
}

pub(super) fn parameters<P: DeserializeOwned>(params: Value) -> Result<P, Refusal> {
    serde_json::from_value(params).map_err(|it| Refusal(ErrorCode::InvalidParams, it.to_string()))
}

pub(super) fn answer(
    files: &FxHashMap<Url, OpenFile>,
    abilities: Abilities,
    method: &str,
    params: Value,
) -> Answer {
    let file = || {
        let TextDocumentIdentifier { uri } = parameters(params["textDocument"].clone())?;
        files.get(&uri).ok_or_else(|| Refusal::not_open(&uri))
    };
    let document = || file().map(|file| &**file.document());
    let at = || {
        let TextDocumentPositionParams { position, .. } = parameters(params.clone())?;
        document().map(|document| document.offset(position))
    };
    Ok(match method.strip_prefix("textDocument/").unwrap_or_default() {
        "completion" => json!(completion::at(document()?, at()?, abilities.snippets)),
        "hover" => json!(hover::at(document()?, at()?)),
        "definition" => json!(navigation::definition(document()?, at()?)),
        "references" => {
            let ReferenceParams { context, .. } = parameters(params.clone())?;
            json!(navigation::references(document()?, at()?, context.include_declaration))
        }
        "documentHighlight" => {
            let places = navigation::references(document()?, at()?, true);
            places.iter().map(|place| json!({"range": place.range})).collect()
        }
        "prepareRename" => json!(navigation::name_at(document()?, at()?)),
        "rename" => {
            let RenameParams { new_name, .. } = parameters(params.clone())?;
            json!(navigation::rename(document()?, at()?, &new_name).map_err(Refusal::because)?)
        }
        "documentSymbol" => outline::symbols(document()?, abilities.nested_outline),
        "foldingRange" => json!(outline::folds(document()?)),
        "semanticTokens/full" => json!({"data": outline::semantic_tokens(document()?)}),
        "formatting" => json!(formatting(document()?)?),
        "codeAction" => {
            let CodeActionParams { range, context, .. } = parameters(params.clone())?;
            json!(actions::within(file()?, range, context.only.as_deref()))
        }
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("there is no {method}"))),
    })
}

fn formatting(document: &Document) -> Result<Option<Vec<TextEdit>>, Refusal> {
    // Its errors are on show already, and a refusal would interrupt every format-on-save.
    if document.loaded.spec.is_none() {
        return Ok(None);
    }
    let text = format(&document.loaded, None)
        .map_err(|errors| Refusal::because(errors.into_iter().map(|it| it.message).collect()))?
        .text;
    let differs = text != document.source().text();
    let edit = differs.then(|| TextEdit::new(document.range(document.whole()), text));
    Ok(Some(edit.into_iter().collect()))
}
