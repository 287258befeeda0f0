//! Escapes text from a file or a path, so that it cannot control the terminal that shows it.

/// Whether a character can move the cursor, start an escape sequence or reorder the text round it.
pub(crate) fn is_hazard(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One harmless character for each character, so that columns stay as they are.
pub(crate) fn stand_in(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => '\t',
        '\0'..='\x1f' => {
            char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or('\u{fffd}')
        }
        '\x7f' => '␡',
        _ if is_hazard(character) => '\u{fffd}',
        _ => character,
    }
}

/// The text as one harmless line.
pub(crate) fn visible(text: &str) -> String {
    text.chars()
        .map(|character| if character == '\t' { ' ' } else { stand_in(character) })
        .collect()
}
