//! Types into one app, on the virtual keyboard or the portal's.

use std::time::Duration;

use tokio::runtime::Handle;
use xkeysym::Keysym;

use super::windows::Desktop;
use crate::{
    Arrival, ByProcess, Receiver, Result,
    clipboard::Clipboard,
    linux::display::{CHARACTERS_AHEAD, Job, focus_lost, keysyms, paste, process},
};

/// How long an app may take to learn that it has the keyboard again, as after a consent dialog.
const FOCUS_WAIT: Duration = Duration::from_secs(1);

/// How long a key may take through the portal and the compositor.
const DELIVERY_TIME: Duration = Duration::from_millis(200);

/// The keys that [`Typist::type_code_points`] uses.
pub const CODE_POINT_KEYS: &str = "u0123456789abcdef ";

pub trait Keyboard {
    /// Refuses a key that would not arrive.
    fn check(&self, _held: &[Keysym], _keysym: Keysym) -> Result<()> {
        Ok(())
    }

    /// Presses and releases the first of `upcoming`, with modifiers held around it.
    fn tap(&mut self, held: &[Keysym], upcoming: &[Keysym]) -> Result<()>;

    /// Returns once the compositor has handled every key so far.
    fn round_trip(&mut self) -> Result<()>;

    /// Restores whatever typing changed, such as the keymap.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

pub struct Typist<'a> {
    keyboard: &'a mut dyn Keyboard,
    desktop: &'a Desktop,
    runtime: &'a Handle,
    to: Receiver,
    job: &'a Job,
}

impl<'a> Typist<'a> {
    pub fn new(
        keyboard: &'a mut dyn Keyboard,
        desktop: &'a Desktop,
        runtime: &'a Handle,
        to: Receiver,
        job: &'a Job,
    ) -> Self {
        Self {
            keyboard,
            desktop,
            runtime,
            to,
            job,
        }
    }

    pub fn send(&mut self, held: &[Keysym], keysyms: &[Keysym]) -> Result<()> {
        if keysyms.is_empty() {
            return Ok(());
        }
        (keysyms.iter()).try_for_each(|keysym| self.keyboard.check(held, *keysym))?;
        self.catch_up()?;
        if !self.job.until(FOCUS_WAIT, || self.has_focus())? {
            return Err(focus_lost());
        }
        let sent = self.tap_each(held, keysyms);
        sent.and(self.keyboard.finish())
    }

    /// Types what `has_key` accepts, and leaves each run of other characters to `otherwise`.
    pub fn text(
        &mut self,
        text: &str,
        has_key: impl Fn(char) -> bool,
        otherwise: impl Fn(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        let characters: Vec<_> = text.chars().collect();
        for run in characters.chunk_by(|a, b| has_key(*a) == has_key(*b)) {
            let piece: String = run.iter().collect();
            match has_key(run[0]) {
                true => self.send(&[], &keysyms::of_text(&piece)?)?,
                false => otherwise(self, &piece)?,
            }
        }
        Ok(())
    }

    /// Enters characters by their code points. See
    /// [`Quirk::AcceptsCodePoints`](crate::linux::quirks::Quirk::AcceptsCodePoints).
    pub fn type_code_points(&mut self, text: &str) -> Result<()> {
        text.chars().try_for_each(|character| {
            self.send(&[Keysym::Control_L, Keysym::Shift_L], &[Keysym::u])?;
            self.send(
                &[],
                &keysyms::of_text(&format!("{:x} ", u32::from(character)))?,
            )
        })
    }

    pub fn paste(
        &mut self,
        text: &str,
        arrival: Option<&Arrival>,
        clipboard: &Clipboard,
        in_terminal: bool,
    ) -> Result<()> {
        let (held, key): (&[_], _) = if in_terminal {
            (&[Keysym::Control_L, Keysym::Shift_L], Keysym::v)
        } else if self.keyboard.check(&[Keysym::Control_L], Keysym::v).is_ok() {
            (&[Keysym::Control_L], Keysym::v)
        } else {
            (&[Keysym::Shift_L], Keysym::Insert)
        };
        let loan = clipboard.lend(text, None, self.job.deadline())?;
        self.catch_up()?;
        loan.expect_read()?;
        self.send(held, &[key])?;
        paste::wait_until_taken(self.job, arrival, loan, || self.catch_up())
    }

    fn tap_each(&mut self, held: &[Keysym], keysyms: &[Keysym]) -> Result<()> {
        for at in 0..keysyms.len() {
            if at > 0 {
                // Return and Tab can move the focus, so it is checked before the next key.
                let pause = at % CHARACTERS_AHEAD == 0
                    || matches!(keysyms[at - 1], Keysym::Return | Keysym::Tab);
                if pause {
                    self.catch_up()?;
                }
                // Asking sway is cheap; asking every app is not.
                if (pause || self.desktop.sway.is_some()) && !self.has_focus()? {
                    return Err(focus_lost());
                }
            }
            self.job.sending()?;
            self.desktop.own_keys.sent(DELIVERY_TIME);
            self.keyboard.tap(held, &keysyms[at..])?;
        }
        Ok(())
    }

    /// Waits for the app to handle its events. Only the compositor can ping a Wayland app, so this
    /// watches the process.
    fn catch_up(&mut self) -> Result<()> {
        process::wait_briefly(self.to.app.pid(), self.job, || self.keyboard.round_trip())
    }

    fn has_focus(&self) -> Result<bool> {
        let focus = self
            .runtime
            .block_on(self.desktop.focus(self.job.deadline()))?;
        Ok(focus.is_some_and(|focus| focus.is(self.to)))
    }
}
