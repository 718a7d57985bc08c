//! What `doctor` reports.

/// The result of really using one part of the system, for `doctor`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    /// A lower-case word or two: `display`, `accessibility`, `input`, `screenshots`, `ocr`.
    pub check: String,
    pub ok: bool,
    pub detail: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
    /// The main work is possible without it.
    #[serde(default)]
    pub optional: bool,
}

impl Finding {
    pub fn passed(check: &str, detail: impl Into<String>) -> Self {
        let (check, detail) = (check.to_owned(), detail.into());
        Self {
            check,
            ok: true,
            detail,
            remedy: String::new(),
            optional: false,
        }
    }

    pub fn failed(check: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            ok: false,
            remedy: remedy.into(),
            ..Self::passed(check, detail)
        }
    }

    #[must_use]
    pub fn optional(self) -> Self {
        Self {
            optional: true,
            ..self
        }
    }
}
