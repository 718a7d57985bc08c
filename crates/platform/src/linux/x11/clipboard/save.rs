//! Copying the clipboard out of the program that owns it.

use std::time::Instant;

use x11rb::{
    CURRENT_TIME, NONE,
    connection::Connection,
    protocol::{
        Event,
        xproto::{Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, Property, Window},
    },
};

use super::{Format, Server};
use crate::{
    Result,
    clipboard::{MAX_BYTES, not_saved},
    linux::display::{Job, SECRET_FORMAT, paste::OWNER_WAIT},
};

struct Reader<'a> {
    x: Server,
    window: Window,
    job: &'a Job,
    started: Instant,
    room: usize,
}

/// Connects, and asks the clipboard's owner for its formats. The flag says that one marks a password.
fn list_formats(job: &Job) -> Result<(Reader<'_>, Vec<Atom>, bool)> {
    // A new connection, so that a late answer to an earlier attempt cannot pass for this one's.
    let x = Server::connect()?;
    let (list, secret) = (x.atoms.TARGETS, x.atom(SECRET_FORMAT)?);
    let window = x.hidden_window()?;
    let mut reader = Reader {
        x,
        window,
        job,
        started: Instant::now(),
        room: MAX_BYTES,
    };
    let list = reader.read(list)?;
    let list = list.ok_or_else(|| not_saved("its owner does not list its formats"))?;
    let targets: Vec<_> = list
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|it| Atom::from_ne_bytes(*it))
        .collect();
    let is_secret = targets.contains(&secret);
    Ok((reader, targets, is_secret))
}

/// Whether a password manager has marked the clipboard. False if its owner lists no formats.
pub fn is_secret(job: &Job) -> bool {
    list_formats(job).is_ok_and(|(.., is_secret)| is_secret)
}

pub fn every_format(job: &Job) -> Result<Vec<Format>> {
    let (mut reader, targets, is_secret) = list_formats(job)?;
    if is_secret {
        return Err(not_saved("it holds a password"));
    }
    let atoms = reader.x.atoms;
    // These are commands, or refer to resources that end with the owner.
    let not_data = [
        NONE,
        atoms.TARGETS,
        atoms.MULTIPLE,
        atoms.TIMESTAMP,
        atoms.SAVE_TARGETS,
        atoms.DELETE,
        atoms.INSERT_PROPERTY,
        atoms.INSERT_SELECTION,
        AtomEnum::PIXMAP.into(),
        AtomEnum::BITMAP.into(),
    ];
    (targets
        .into_iter()
        .filter(|target| !not_data.contains(target)))
    .filter_map(|target| reader.read(target).transpose())
    .collect()
}

impl Reader<'_> {
    /// Reads one format. `None` if the owner declines.
    fn read(&mut self, target: Atom) -> Result<Option<Format>> {
        let atoms = self.x.atoms;
        (self.x.link).convert_selection(
            self.window,
            atoms.CLIPBOARD,
            target,
            atoms._DESKHAND_DATA,
            CURRENT_TIME,
        )?;
        let answer = self.next(|event| matches!(event, Event::SelectionNotify(_)))?;
        if matches!(answer, Event::SelectionNotify(answer) if answer.property == NONE) {
            return Ok(None);
        }
        let mut whole = self.take()?;
        if whole.type_ == atoms.INCR {
            whole.value.clear();
            loop {
                self.next(|event| matches!(event, Event::PropertyNotify(it) if it.state == Property::NEW_VALUE))?;
                let piece = self.take()?;
                if piece.value.is_empty() {
                    break;
                }
                (whole.type_, whole.format) = (piece.type_, piece.format);
                whole.value.extend(piece.value);
            }
        }
        let format = Format {
            target,
            kind: whole.type_,
            unit: whole.format,
            bytes: whole.value.into(),
        };
        Ok((format.kind != NONE && format.kind != atoms.INCR).then_some(format))
    }

    fn take(&mut self) -> Result<GetPropertyReply> {
        let (name, words) = (self.x.atoms._DESKHAND_DATA, (self.room / 4) as u32);
        let reply = self
            .x
            .link
            .get_property(true, self.window, name, AtomEnum::ANY, 0, words)?
            .reply()?;
        if reply.bytes_after > 0 {
            return Err(not_saved("it is too large to keep"));
        }
        self.room = self.room.saturating_sub(reply.value.len());
        Ok(reply)
    }

    fn next(&self, wanted: impl Fn(&Event) -> bool) -> Result<Event> {
        self.x.link.flush()?;
        let mut found = None;
        self.job
            .until(OWNER_WAIT.saturating_sub(self.started.elapsed()), || {
                while found.is_none()
                    && let Some(event) = self.x.link.poll_for_event()?
                {
                    found = Some(event).filter(&wanted);
                }
                Ok(found.is_some())
            })?;
        found.ok_or_else(|| not_saved("its owner does not answer"))
    }
}
