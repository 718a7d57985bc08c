//! Cell addresses, as spreadsheets write them.

use std::{fmt, str::FromStr};

/// Counted from 0: `B3` is row 2, column 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellAddress {
    pub row: u32,
    pub column: u32,
}

impl fmt::Display for CellAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut letters = String::new();
        let mut rest = u64::from(self.column) + 1;
        while rest > 0 {
            letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        write!(f, "{letters}{}", u64::from(self.row) + 1)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a cell's address is its column's letters and its row's number, such as B2")]
pub struct NotACell;

impl FromStr for CellAddress {
    type Err = NotACell;

    fn from_str(text: &str) -> Result<Self, NotACell> {
        let digits = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let letters = &text[..text.len() - digits.len()];
        if !(1..=3).contains(&letters.len()) || digits.starts_with('+') {
            return Err(NotACell);
        }
        let place = |letter: u8| u32::from(letter.to_ascii_uppercase() - b'A') + 1;
        let column = letters
            .bytes()
            .fold(0, |sum, letter| sum * 26 + place(letter))
            - 1;
        let row = digits
            .parse::<u32>()
            .ok()
            .and_then(|row| row.checked_sub(1));
        Ok(Self {
            row: row.ok_or(NotACell)?,
            column,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_read_and_print_alike() {
        for (text, row, column) in [
            ("A1", 0, 0),
            ("Z9", 8, 25),
            ("AA10", 9, 26),
            ("XFD2", 1, 16383),
        ] {
            let address = CellAddress { row, column };
            assert_eq!(text.to_lowercase().parse::<CellAddress>().unwrap(), address);
            assert_eq!(address.to_string(), text);
        }
        for text in ["", "A", "7", "A0", "A+1", "Total1", "É1"] {
            assert!(text.parse::<CellAddress>().is_err(), "{text}");
        }
    }
}
