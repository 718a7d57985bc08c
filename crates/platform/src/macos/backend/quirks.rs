//! The table of what each UI toolkit needs before it gives a tree, and how it is recognised.
//!
//! No other code tests for a toolkit: AX's other workarounds are harmless in every app.

use std::fs;

use super::system::RunningApp;

/// The attribute that VoiceOver sets. It also makes AppKit animate every move and resize, so it is
/// set only where nothing else works.
pub const ENHANCED: &str = "AXEnhancedUserInterface";

#[derive(Clone, Copy)]
enum Toolkit {
    Chromium,
    Electron,
    Gecko,
    /// AppKit, Catalyst, WebKit and the rest.
    Other,
}

impl Toolkit {
    /// Recognises a toolkit by the app's bundle id, or by a framework in its bundle.
    fn of(app: &RunningApp) -> Self {
        if app.id.starts_with("org.mozilla.") {
            return Self::Gecko;
        }
        let frameworks = app
            .bundle
            .iter()
            .flat_map(|bundle| fs::read_dir(bundle.join("Contents/Frameworks")));
        let engine = frameworks.flatten().flatten().find_map(|entry| {
            // Each browser that is built on Chromium names this framework after itself.
            Some(
                match entry
                    .file_name()
                    .to_str()?
                    .strip_suffix(" Framework.framework")?
                {
                    "Electron" => Self::Electron,
                    _ => Self::Chromium,
                },
            )
        });
        engine.unwrap_or(Self::Other)
    }
}

/// Returns the attribute that must be set before the app builds its tree, if it needs one.
pub fn tree_switch(app: &RunningApp) -> Option<&'static str> {
    match Toolkit::of(app) {
        // These build a page's tree only for what they take to be a screen reader.
        Toolkit::Chromium | Toolkit::Gecko => Some(ENHANCED),
        // It has a switch of its own, without the side effects of `ENHANCED`.
        Toolkit::Electron => Some("AXManualAccessibility"),
        Toolkit::Other => None,
    }
}
