//! The result of healing: a verdict on each old element.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    Element, Evidence,
    judge::judge,
    links::{ElementIndex, Links, PackedIndex},
    search::pair,
};

/// Whether an old element was found in the new tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Found, with nothing changed that identifies it.
    Same,
    /// Found, although something changed.
    Healed,
    /// There is a likely candidate, which must not be acted on unasked.
    Suggested,
    Gone,
}

impl Verdict {
    pub fn is_found(self) -> bool {
        matches!(self, Self::Same | Self::Healed)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Healed => "healed",
            Self::Suggested => "suggested",
            Self::Gone => "gone",
        })
    }
}

/// Why a candidate is only suggested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Window,
    Name,
    Role,
    Label,
    Row,
    Group,
    Contents,
    Rival,
    Moved,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Window => "it is in another window or page",
            Self::Name => "it has another name",
            Self::Role => "it is another kind of element",
            Self::Label => "it has another label",
            Self::Row => "it is in another row",
            Self::Group => "it is in another group",
            Self::Contents => "it has other contents",
            Self::Rival => "it cannot be told from others like it",
            Self::Moved => "it is in another place, and too little else identifies it",
        })
    }
}

/// How much change still counts as healed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caution {
    /// A name may be reworded a little.
    #[default]
    Balanced,
    /// Any change of wording is only suggested.
    Strict,
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Balanced => "balanced",
            Self::Strict => "strict",
        })
    }
}

impl FromStr for Caution {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Balanced, Self::Strict].into_iter();
        all.find(|caution| text.eq_ignore_ascii_case(&caution.to_string()))
            .ok_or("the caution is either balanced or strict")
    }
}

/// What became of one old element. Paths are child indices from the root.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub old: Vec<usize>,
    pub new: Option<Vec<usize>>,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// Words that identify it changed: its name, its label, or those of its row.
    pub reworded: bool,
    pub evidence: Evidence,
}

/// A [`Finding`] in compact form, without paths.
#[derive(Clone, Copy)]
pub(crate) struct Decision {
    pub new: PackedIndex,
    pub verdict: Verdict,
    pub doubt: Option<Doubt>,
    pub reworded: bool,
    pub evidence: Evidence,
}

impl Decision {
    pub fn gone() -> Self {
        Self {
            new: PackedIndex::default(),
            verdict: Verdict::Gone,
            doubt: None,
            reworded: false,
            evidence: Evidence::default(),
        }
    }
}

/// A one-to-one match of two trees.
pub struct Matching {
    pub(crate) decisions: Vec<Decision>,
    links: [Links; 2],
}

/// Matches all of `old` to `new`.
pub fn heal(old: &Element, new: &Element, caution: Caution) -> Matching {
    let pairs = pair(old, new);
    Matching {
        decisions: judge(&pairs, caution),
        links: pairs.trees.map(|tree| tree.links),
    }
}

impl Matching {
    /// One finding for each old element, in reading order.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        (0..self.decisions.len()).map(|old| self.finding(old))
    }

    /// The finding for the old element at this path.
    pub fn find(&self, path: &[usize]) -> Option<Finding> {
        Some(self.finding(self.links[0].at(path)?))
    }

    fn finding(&self, old: ElementIndex) -> Finding {
        let decision = self.decisions[old];
        Finding {
            old: self.links[0].path(old),
            new: decision.new.get().map(|new| self.links[1].path(new)),
            verdict: decision.verdict,
            doubt: decision.doubt,
            reworded: decision.reworded,
            evidence: decision.evidence,
        }
    }
}
