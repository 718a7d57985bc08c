//! Tree files: our own JSON, `UiElementInfo` trees, and locator repositories.

use deskhand_tree::{MAX_DEPTH, Node, Snapshot};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use crate::{Element, Locator, uitree::UiElementInfo};

pub const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_OBJECTS: usize = 1_000_000;
/// Each level of a tree is an object and an array. A few more hold the envelope and the leaves.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 8;

/// The contents of a file that `deskhand heal` reads.
pub enum TreeFile {
    Tree(Element),
    Locators(Vec<Locator>),
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("line {0}: it holds more than the limit of {MAX_OBJECTS} objects")]
    TooMany(usize),
    #[error("line {0}: it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep(usize),
    #[error("line {0}: it is not UTF-8 text (UTF-16, perhaps); save it as UTF-8")]
    NotUtf8(usize),
    #[error("it is not valid: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it has format version {0}, and this deskhand reads version 1; update deskhand")]
    Version(serde_json::Value),
    #[error("locator {0} has no {1}")]
    Locator(usize, &'static str),
    #[error(
        "it is not a tree: expected the output of `deskhand see --format json` or `--format uitree`, \
         or a locator repository"
    )]
    Unknown,
}

/// The keys by which the formats are told apart.
#[derive(Deserialize)]
#[serde(expecting = "a tree, which is a JSON object")]
struct FormatKeys {
    #[serde(alias = "SchemaVersion")]
    version: Option<serde_json::Value>,
    root: Option<IgnoredAny>,
    role: Option<IgnoredAny>,
    #[serde(rename = "ControlType")]
    control_type: Option<IgnoredAny>,
    #[serde(rename = "Children")]
    children: Option<IgnoredAny>,
    #[serde(rename = "Locators")]
    locators: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Repository {
    locators: Vec<StoredLocator>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "a locator")]
struct StoredLocator {
    locator_key: Option<String>,
    snapshot: Option<UiElementInfo>,
}

impl TreeFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, FileError> {
        let text = checked_json(bytes)?;
        let marks: FormatKeys = from_json(text)?;
        if let Some(version) = marks
            .version
            .filter(|version| version.as_f64() != Some(1.0))
        {
            return Err(FileError::Version(version));
        }
        if marks.locators.is_some() {
            locators(from_json(text)?).map(Self::Locators)
        } else if marks.root.is_some() {
            Ok(Self::Tree((&from_json::<Snapshot>(text)?.root).into()))
        } else if marks.role.is_some() {
            Ok(Self::Tree((&from_json::<Node>(text)?).into()))
        } else if marks.control_type.or(marks.children).is_some() {
            Ok(Self::Tree(from_json::<UiElementInfo>(text)?.into()))
        } else {
            Err(FileError::Unknown)
        }
    }
}

fn locators(repository: Repository) -> Result<Vec<Locator>, FileError> {
    let stored = repository.locators.into_iter().zip(1..);
    let locators = stored.map(|(stored, number)| {
        let key = stored.locator_key.filter(|key| !key.trim().is_empty());
        let mut snapshot = (stored.snapshot).ok_or(FileError::Locator(number, "Snapshot"))?;
        Ok(Locator {
            key: key.ok_or(FileError::Locator(number, "LocatorKey"))?,
            parent_type: snapshot.parent_control_type.take().unwrap_or_default(),
            index: snapshot.sibling_index,
            count: snapshot.sibling_count,
            element: snapshot.into(),
        })
    });
    locators.collect()
}

/// Reads JSON that holds trees, within the limits of a tree file.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FileError> {
    from_json(checked_json(bytes)?)
}

/// Decodes a file as UTF-8, and drops its byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<&str, FileError> {
    let text = str::from_utf8(bytes)
        .map_err(|error| FileError::NotUtf8(line_at(bytes, error.valid_up_to())))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes[..offset]
        .iter()
        .filter(|&&byte| byte == b'\n')
        .count()
}

/// Checks the limits before parsing, because the parser recurses.
fn checked_json(bytes: &[u8]) -> Result<&str, FileError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FileError::TooLarge);
    }
    let text = decode(bytes)?;
    let (mut depth, mut objects, mut in_string, mut escaped) = (0_usize, 0, false, false);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => {
                depth += 1;
                objects += usize::from(byte == b'{');
                if depth > MAX_NESTING {
                    return Err(FileError::TooDeep(line_at(text.as_bytes(), offset)));
                } else if objects > MAX_OBJECTS {
                    return Err(FileError::TooMany(line_at(text.as_bytes(), offset)));
                }
            }
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(text)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, FileError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let value = T::deserialize(&mut reader)?;
    reader.end()?;
    Ok(value)
}
