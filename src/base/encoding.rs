//! The one decoder: it turns bytes into text, and text back into the same bytes.
//!
//! A byte-order mark names the encoding. Without one, text is UTF-16 if its first two characters
//! have a zero byte each, or else UTF-8 if it is valid as that, or else Windows-1252.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding as Codec, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// The size of the largest file that is read.
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    codec: &'static Codec,
    has_mark: bool,
}

impl Default for Encoding {
    fn default() -> Self {
        Encoding { codec: UTF_8, has_mark: false }
    }
}

impl Encoding {
    /// The number of bytes that a prefix of a file's text takes, with the byte-order mark.
    pub fn length(self, prefix: &str) -> usize {
        self.encode(prefix).map_or(0, |bytes| bytes.len())
    }

    /// The bytes of `text`, or `None` if this encoding lacks one of its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = [if self.has_mark { "\u{FEFF}" } else { "" }, text].concat();
        // encoding_rs does not write UTF-16.
        if [UTF_16LE, UTF_16BE].contains(&self.codec) {
            let order = if self.codec == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            return Some(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, is_lossy) = self.codec.encode(&text);
        (!is_lossy).then(|| bytes.into_owned())
    }
}

/// The text of a file without its byte-order mark, or the reason why it is not text.
pub(crate) fn decode(bytes: &[u8]) -> Result<(String, Encoding), Box<Diagnostic>> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        let diagnostic = Diagnostic::new(Code::LimitExceeded, Span::default(), message);
        return Err(Box::new(diagnostic.with_help("split it into smaller files")));
    }
    refuse_documents(bytes)?;
    let unmarked = || (unmarked_utf16(bytes).unwrap_or_else(|| utf8_or_windows_1252(bytes)), 0);
    let (codec, mark_length) = Codec::for_bom(bytes).unwrap_or_else(unmarked);
    let body = &bytes[mark_length..];
    let Some(text) = codec.decode_without_bom_handling_and_without_replacement(body) else {
        let what = format!("damaged text: it starts as {} but does not go on so", codec.name());
        return Err(not_plain_text(&what, SAVE_AS_TEXT));
    };
    refuse_documents(text.as_bytes())?;
    if text.contains('\0') {
        return Err(not_plain_text("a binary file, not text", SAVE_AS_TEXT));
    }
    Ok((text.into_owned(), Encoding { codec, has_mark: mark_length > 0 }))
}

/// Turns a stream in UTF-16 into UTF-8, and drops a byte-order mark. `start` is its first four
/// bytes. Other streams pass through, since only their end could tell UTF-8 from Windows-1252.
pub(crate) fn decode_stream(start: Vec<u8>, rest: impl Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(unmarked_utf16(&start)).utf8_passthru(true).strip_bom(true);
    builder.build(Cursor::new(start).chain(rest))
}

/// The text of one piece of what [`decode_stream`] gives, such as a cell of a table.
pub(crate) fn decode_piece(bytes: &[u8]) -> Cow<'_, str> {
    utf8_or_windows_1252(bytes).decode_without_bom_handling(bytes).0
}

fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Codec> {
    match bytes {
        [b'\t'..=0xFF, 0, b'\t'..=0xFF, 0, ..] => Some(UTF_16LE),
        [0, b'\t'..=0xFF, 0, b'\t'..=0xFF, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn utf8_or_windows_1252(bytes: &[u8]) -> &'static Codec {
    if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }
}

/// An error at the first invalid byte of a file that is partly in UTF-8, and so was decoded into
/// `text` as Windows-1252.
pub(crate) fn mixed_encodings(bytes: &[u8], text: &str, encoding: Encoding) -> Option<Diagnostic> {
    (encoding.codec == WINDOWS_1252).then_some(())?;
    bytes.utf8_chunks().find(|chunk| !chunk.valid().is_ascii())?;
    let (start, stray) = text.char_indices().nth(bytes.utf8_chunks().next()?.valid().len())?;
    let message = "the file is in UTF-8 but for this character, so its other symbols are misread";
    let error =
        Diagnostic::new(Code::NotPlainText, Span::new(start, start + stray.len_utf8()), message);
    Some(error.with_help("type it again, and save the file as UTF-8"))
}

const SAVE_AS_TEXT: &str = "save the rules as plain text, in UTF-8";

fn refuse_documents(bytes: &[u8]) -> Result<(), Box<Diagnostic>> {
    const FROM_EDITOR: &str = "save it as plain text: in Word, choose File > Save As > Plain Text; \
                               in TextEdit, Format > Make Plain Text";
    const SIGNATURES: [(&[u8], &str, &str); 6] = [
        (b"{\\rtf", "rich text (RTF), not plain text", FROM_EDITOR),
        (b"PK\x03\x04", "a Word document or another zipped file, not plain text", FROM_EDITOR),
        (b"\xD0\xCF\x11\xE0", "a Word or other Office document, not plain text", FROM_EDITOR),
        (b"%PDF-", "a PDF document, not plain text", "copy the rules into a plain text file"),
        (b"\xFF\xFE\0\0", "UTF-32 text, which is not supported", SAVE_AS_TEXT),
        (b"\0\0\xFE\xFF", "UTF-32 text, which is not supported", SAVE_AS_TEXT),
    ];
    match SIGNATURES.iter().find(|(signature, ..)| bytes.starts_with(signature)) {
        Some((_, what, help)) => Err(not_plain_text(what, help)),
        None => Ok(()),
    }
}

fn not_plain_text(what: &str, help: &str) -> Box<Diagnostic> {
    let message = format!("this is {what}");
    Box::new(Diagnostic::new(Code::NotPlainText, Span::default(), message).with_help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_comes_back_as_it_was() {
        let text = "// café – the user’s wish\r\ndef_start";
        let unicode = itertools::iproduct!([UTF_8, UTF_16LE, UTF_16BE], [false, true]);
        for (codec, has_mark) in unicode.chain([(WINDOWS_1252, false)]) {
            let encoding = Encoding { codec, has_mark };
            let bytes = encoding.encode(text).unwrap();
            assert_eq!(decode(&bytes), Ok((text.to_owned(), encoding)));
            let mut streamed = Vec::new();
            decode_stream(bytes[..4].to_vec(), &bytes[4..]).read_to_end(&mut streamed).unwrap();
            assert_eq!(decode_piece(&streamed), text);
        }
    }

    #[test]
    fn windows_1252_keeps_every_byte_and_invents_none() {
        let bytes: Vec<u8> = (1..=255).collect();
        let (text, encoding) = decode(&bytes).unwrap();
        assert_eq!(encoding.encode(&text), Some(bytes));
        assert_eq!(encoding.encode("≥"), None);
    }

    #[test]
    fn what_is_not_text_is_named() {
        let too_large = vec![b' '; MAX_FILE_BYTES + 1];
        let cases: [(&[u8], &str); 10] = [
            (b"{\\rtf1 def_start}", "rich text (RTF)"),
            (b"\xEF\xBB\xBF{\\rtf1", "rich text (RTF)"),
            (b"PK\x03\x04\x14\0", "Word document"),
            (b"\xD0\xCF\x11\xE0\xA1", "Office document"),
            (b"%PDF-1.7", "PDF"),
            (b"\x7FELF\x02\x01\x01\0", "binary"),
            (b"\xFF\xFE\0\0d\0\0\0", "UTF-32"),
            (b"\xFF\xFEd\0e", "UTF-16LE"),
            (b"\xEF\xBB\xBFcaf\xE9", "UTF-8"),
            (&too_large, "32 MiB"),
        ];
        for (bytes, expected) in cases {
            let message = decode(bytes).unwrap_err().message;
            assert!(message.contains(expected), "{message}");
        }
    }
}
