//! What the user can change.

use serde::{Deserialize, Serialize};

use crate::Chord;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub hotkeys: Hotkeys,
    pub theme: Theme,
    /// Holding the Ask hotkey opens the microphone.
    pub dictation: bool,
    /// Dictation waits in the field instead of being sent.
    pub review_dictation: bool,
}

/// `[launcher]`
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Appearance {
    pub theme: Theme,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    #[serde(alias = "System")]
    System,
    #[serde(alias = "Light")]
    Light,
    #[serde(alias = "Dark")]
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hotkey {
    Toggle,
    Ask,
    Chat,
}

impl Hotkey {
    pub const ALL: [Self; 3] = [Self::Toggle, Self::Ask, Self::Chat];

    /// Its key in the settings file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Toggle => "toggle",
            Self::Ask => "ask",
            Self::Chat => "chat",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Toggle => "Show or hide the bar",
            Self::Ask => "Ask, or hold to talk",
            Self::Chat => "New chat window",
        }
    }
}

/// `[hotkeys]`, as written. A chord is parsed when it is bound, so that a bad chord disables only
/// its own hotkey. An empty one is off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hotkeys {
    pub toggle: String,
    pub ask: String,
    pub chat: String,
}

impl Default for Hotkeys {
    fn default() -> Self {
        Self {
            toggle: "super+\\".into(),
            ask: "super+j".into(),
            chat: "super+shift+n".into(),
        }
    }
}

impl Hotkeys {
    pub fn get(&self, hotkey: Hotkey) -> &str {
        match hotkey {
            Hotkey::Toggle => &self.toggle,
            Hotkey::Ask => &self.ask,
            Hotkey::Chat => &self.chat,
        }
    }

    pub fn chord(&self, hotkey: Hotkey) -> Option<Chord> {
        self.get(hotkey).parse().ok()
    }

    pub(crate) fn set(&mut self, hotkey: Hotkey, chord: String) {
        match hotkey {
            Hotkey::Toggle => self.toggle = chord,
            Hotkey::Ask => self.ask = chord,
            Hotkey::Chat => self.chat = chord,
        }
    }

    /// Returns the chords to bind, and why each of the others cannot be.
    pub(crate) fn check(&self) -> (Vec<(Hotkey, Chord)>, Vec<crate::HotkeyProblem>) {
        let (mut usable, mut problems) = (Vec::<(Hotkey, Chord)>::new(), Vec::new());
        for hotkey in Hotkey::ALL {
            if self.get(hotkey).trim().is_empty() {
                continue;
            }
            let cause = match self.get(hotkey).parse::<Chord>() {
                Err(error) => error.to_string(),
                Ok(chord) if !chord.can_be_global() => {
                    format!("{} would be taken from every app", chord.label())
                }
                Ok(chord) => match usable.iter().find(|(_, other)| *other == chord) {
                    Some((other, _)) => {
                        format!("{} is already the {} hotkey", chord.label(), other.name())
                    }
                    None => {
                        usable.push((hotkey, chord));
                        continue;
                    }
                },
            };
            problems.push(crate::HotkeyProblem { hotkey, cause });
        }
        (usable, problems)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_chord_costs_only_its_own_hotkey() {
        for (ask, cause) in [
            ("super+jay", "\"jay\" is not a key"),
            ("shift+j", "from every app"),
            ("Cmd+Backslash", "already the toggle hotkey"),
        ] {
            let hotkeys = Hotkeys {
                ask: ask.into(),
                ..Hotkeys::default()
            };
            let (usable, problems) = hotkeys.check();
            assert_eq!((usable.len(), problems.len()), (2, 1));
            assert!(problems[0].cause.contains(cause), "{problems:?}");
        }
    }
}
