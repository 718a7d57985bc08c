//! The evidence for and against an old and a new element being the same.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How one property compares between an old and a new element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Same,
    Similar,
    /// Only one of the two has it.
    OneSided,
    Different,
}

impl Signal {
    pub(crate) fn of(same: bool) -> Self {
        if same { Self::Same } else { Self::Different }
    }

    /// Compares two texts, or their digests, where empty or zero means absent.
    pub(crate) fn of_text<T: Default + PartialEq>(old: T, new: T) -> Option<Self> {
        match (old == T::default(), new == T::default()) {
            (true, true) => None,
            (false, false) => Some(Self::of(old == new)),
            _ => Some(Self::OneSided),
        }
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Same => "same",
            Self::Similar => "similar",
            Self::OneSided => "on one side only",
            Self::Different => "different",
        })
    }
}

/// Whether the signal is `Same` or `Similar`.
pub(crate) fn agrees(signal: Option<Signal>) -> bool {
    matches!(signal, Some(Signal::Same | Signal::Similar))
}

macro_rules! evidence {
    ($($(#[$doc:meta])* $signal:ident: $points:expr,)*) => {
        /// One signal for each thing that was compared; none where neither element has it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct Evidence {
            $($(#[$doc])*
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub $signal: Option<Signal>,)*
        }

        impl Evidence {
            pub fn signals(&self) -> impl Iterator<Item = (&'static str, Signal)> {
                let all = [$((stringify!($signal), self.$signal),)*];
                all.into_iter().filter_map(|(name, signal)| Some((name, signal?)))
            }

            /// Scores the pair, to rank the candidates for one element. The rules in `judge` decide
            /// whether the best one is trusted.
            pub(crate) fn points(&self) -> i32 {
                0 $(+ self.$signal.map_or(0, |signal| $points[signal as usize]))*
            }
        }
    };
}

// Points for: same, similar, one-sided, different.
evidence! {
    role: [0, -15, 0, -60],
    name: [55, 42, -34, -18],
    /// The static text beside it.
    label: [20, 16, 0, -12],
    /// The nearest element with a name of its own, such as the first cell of its row.
    landmark: [10, 8, 0, -5],
    id: [30, 0, -3, 0],
    class: [3, 0, -8, -8],
    /// Similar where a wrapper came or went in between.
    parent: [12, 4, 0, 0],
    /// Same where both neighbours are as before, similar for one.
    siblings: [18, 9, 0, 0],
    descendants: [50, 38, -10, -20],
    size: [10, 3, 0, -6],
    /// Relative to its parent or its window.
    position: [14, 3, 0, 0],
    /// Whether the window or page around it is the one that was recorded.
    window: [0, 0, 0, 0],
}

impl Evidence {
    /// Groups the names of the compared properties by their signal, starting with `Same`.
    pub fn by_signal(&self) -> impl Iterator<Item = (Signal, Vec<&'static str>)> {
        use Signal::*;
        [Same, Similar, OneSided, Different]
            .into_iter()
            .filter_map(|wanted| {
                let signals = self.signals().filter(|&(_, signal)| signal == wanted);
                let names = Vec::from_iter(signals.map(|(name, _)| name));
                (!names.is_empty()).then_some((wanted, names))
            })
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups =
            (self.by_signal()).map(|(signal, names)| format!("{signal}: {}", names.join(", ")));
        f.write_str(&Vec::from_iter(groups).join("; "))
    }
}
