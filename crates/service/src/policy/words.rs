//! The words and app names that the policy goes by.

use deskhand_platform::App;
use deskhand_tree::phrases::{mentions, spaced};

/// Terminals, and other apps that run what is typed into them.
const TERMINALS: &str = "terminal|xterm|uxterm|rxvt|urxvt|st|konsole|kitty|alacritty|foot|footclient|wezterm|ghostty|\
     tilix|terminator|terminology|ptyxis|kgx|console|guake|yakuake|tilda|sakura|qterminal|lxterminal|iterm|iterm2|\
     warp|hyper|tabby|krunner|rofi|dmenu|gmrun|appfinder|script editor";

/// Apps that run or install the files that they open.
const INTERPRETERS: &str = "python|python2|python3|idle|java|openjdk|jar launcher|javalauncher|wine|mono|node|perl|ruby|\
     bash|sh|autorun|installer|install|gdebi|software|discover|appimagelauncher|automator|shortcuts";

const PASSWORD_KEEPERS: &str = "1password|onepassword|bitwarden|keepass|keepass2|keepassx|keepassxc|lastpass|dashlane|\
     enpass|nordpass|proton pass|strongbox|macpass|qtpass|seahorse|passwords|gnome secrets|world secrets|\
     kwalletmanager|kwalletmanager5|kwalletd5|kwalletd6|keychain access|keychainaccess|securityagent|coreautha|\
     localauthentication|loginwindow|gcr prompter|pinentry|askpass|ksshaskpass|polkit|lxpolkit|policykit|policykit1";

/// Programs whose only windows ask the user to allow something, and the shell, which asks for others.
const PERMISSION_PROMPTS: &str = "gnome shell|hyprland share picker|usernotificationcenter|universalaccessauthwarn|\
     coreservicesuiagent";

/// They ask the user to share the screen or the keyboard, and also show other apps' file dialogs.
const PORTALS: &str = "xdg desktop portal|impl portal";

const BROWSERS: &str = "chrome|chromium|firefox|safari|edge|edgemac|brave|vivaldi|opera|arc|librewolf|waterfox|\
     floorp|zen|epiphany|falkon|konqueror|qutebrowser|orion|yandex|web browser|tor browser|mullvad browser";

/// The path of deskhand's settings, or a key that only they have.
pub(super) fn names_our_settings(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("deskhand") && text.contains("config.toml")
        || ["trusted_apps", "trusted_sites", "blocked_apps"]
            .iter()
            .any(|key| text.contains(key))
}

fn app_mentions(app: &App, phrases: &str) -> bool {
    [&app.name, &app.id]
        .into_iter()
        .chain(&app.aliases)
        .any(|name| mentions(&spaced(name), phrases))
}

pub fn is_terminal(app: &App) -> bool {
    app_mentions(app, TERMINALS)
}

pub(super) fn runs_what_it_opens(app: &App) -> bool {
    is_terminal(app) || app_mentions(app, INTERPRETERS)
}

pub(super) fn guards_secrets(app: &App) -> bool {
    app_mentions(app, PASSWORD_KEEPERS)
}

pub(super) fn asks_for_permissions(app: &App) -> bool {
    app_mentions(app, PERMISSION_PROMPTS)
}

pub fn is_portal(app: &App) -> bool {
    app_mentions(app, PORTALS)
}

pub(super) fn is_browser(app: &App) -> bool {
    app_mentions(app, BROWSERS)
}

/// GTK 4 names a widget that has no label after its class, such as `NautilusGridCell`.
pub(super) fn is_class_name(name: &str) -> bool {
    const KINDS: [&str; 12] = [
        "Cell", "Row", "Item", "View", "Widget", "Box", "Button", "Tile", "Child", "Page", "Bin",
        "Window",
    ];
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && (KINDS.iter()).any(|kind| name.strip_suffix(kind).is_some_and(|rest| rest.len() > 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apps_are_known_by_any_of_their_names() {
        let app = |name: &str, id: &str| App {
            name: name.into(),
            id: id.into(),
            ..App::default()
        };
        assert!(guards_secrets(&app("", "org.keepassxc.KeePassXC")));
        assert!(guards_secrets(&app("Pinentry-gtk-2", "")));
        assert!(is_terminal(&app("XTerm", "debian-xterm")));
        assert!(
            !is_terminal(&app("Sticky Notes", ""))
                && !guards_secrets(&app("Mousepad", "org.xfce.mousepad"))
        );
    }
}
