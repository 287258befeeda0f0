//! Bytes to text, and back to the same bytes.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// The size of the largest file that is read.
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;

/// How a file's text is stored. `mark` tells whether it starts with a byte-order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8 { mark: bool },
    Utf16 { big_endian: bool, mark: bool },
    Windows1252,
}

impl Default for Encoding {
    fn default() -> Self {
        Encoding::Utf8 { mark: false }
    }
}

impl Encoding {
    /// How many bytes of a file hold this start of its text, with the byte-order mark.
    pub fn length(self, start: &str) -> usize {
        match self {
            Encoding::Utf8 { mark } => 3 * usize::from(mark) + start.len(),
            Encoding::Utf16 { mark, .. } => 2 * (usize::from(mark) + start.encode_utf16().count()),
            Encoding::Windows1252 => start.chars().count(),
        }
    }

    /// The bytes of `text`, or nothing if this encoding lacks one of its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let prefix = |mark| if mark { "\u{FEFF}" } else { "" };
        match self {
            Encoding::Utf8 { mark } => Some([prefix(mark), text].concat().into_bytes()),
            Encoding::Utf16 { big_endian, mark } => {
                let units = prefix(mark).encode_utf16().chain(text.encode_utf16());
                let order = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(units.flat_map(order).collect())
            }
            Encoding::Windows1252 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

/// The text of a file without its byte-order mark, or why it has none.
pub(crate) fn decode(bytes: &[u8]) -> Result<(String, Encoding), Box<Diagnostic>> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        let diagnostic = Diagnostic::new(Code::LimitExceeded, Span::default(), message);
        return Err(Box::new(diagnostic.with_help("split it into smaller files")));
    }
    refuse_documents(bytes)?;
    let (encoding, body) = detect(bytes);
    let codec = match encoding {
        Encoding::Utf8 { .. } => encoding_rs::UTF_8,
        Encoding::Utf16 { big_endian: true, .. } => UTF_16BE,
        Encoding::Utf16 { big_endian: false, .. } => UTF_16LE,
        Encoding::Windows1252 => WINDOWS_1252,
    };
    let Some(text) = codec.decode_without_bom_handling_and_without_replacement(body) else {
        let what = format!("damaged text: it starts as {} but does not go on so", codec.name());
        return Err(not_plain_text(&what, SAVE_AS_TEXT));
    };
    refuse_documents(text.as_bytes())?;
    if text.contains('\0') {
        return Err(not_plain_text("a binary file, not text", SAVE_AS_TEXT));
    }
    Ok((text.into_owned(), encoding))
}

/// For a file that was read as Windows-1252 into `text`, the place of the first byte that made it
/// so, if other characters of it look like UTF-8.
pub(crate) fn mixed_encodings(bytes: &[u8], text: &str) -> Option<Diagnostic> {
    bytes.utf8_chunks().find(|chunk| !chunk.valid().is_ascii())?;
    let (start, stray) = text.char_indices().nth(bytes.utf8_chunks().next()?.valid().len())?;
    let message = "the file is in UTF-8 but for this character, so its other symbols are misread";
    let error =
        Diagnostic::new(Code::NotPlainText, Span::new(start, start + stray.len_utf8()), message);
    Some(error.with_help("type it again, and save the file as UTF-8"))
}

fn detect(bytes: &[u8]) -> (Encoding, &[u8]) {
    let utf16 = |big_endian, mark| Encoding::Utf16 { big_endian, mark };
    match bytes {
        [0xEF, 0xBB, 0xBF, body @ ..] => (Encoding::Utf8 { mark: true }, body),
        [0xFF, 0xFE, body @ ..] => (utf16(false, true), body),
        [0xFE, 0xFF, body @ ..] => (utf16(true, true), body),
        // A file starts with a keyword, a comment or a space, whose high bytes are zero.
        [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..] => (utf16(false, false), bytes),
        [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => (utf16(true, false), bytes),
        _ if std::str::from_utf8(bytes).is_ok() => (Encoding::Utf8 { mark: false }, bytes),
        _ => (Encoding::Windows1252, bytes),
    }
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
        let mut encodings = vec![Encoding::Windows1252];
        for mark in [false, true] {
            encodings.push(Encoding::Utf8 { mark });
            encodings.extend([false, true].map(|big_endian| Encoding::Utf16 { big_endian, mark }));
        }
        for encoding in encodings {
            let bytes = encoding.encode(text).unwrap();
            assert_eq!(decode(&bytes), Ok((text.to_owned(), encoding)));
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
