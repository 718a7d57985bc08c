//! Answering the programs that ask for the clipboard while we own it.

use std::{collections::HashMap, sync::mpsc::SyncSender, time::Instant};

use x11rb::{
    NONE,
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode,
            Property, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Window,
        },
    },
    wrapper::ConnectionExt as _,
};

use super::{Contents, Format, Owner};
use crate::Result;

/// Larger data goes in pieces of this size, which fits in any server's largest request.
const PIECE: usize = 128 << 10;

/// The incremental transfers in progress, by destination, each with the number of bytes sent.
type Transfers = HashMap<(Window, Atom), (Format, usize)>;

impl Owner {
    /// Answers requests until the display ends. Signals `lost` when another program takes the
    /// clipboard.
    pub(super) fn serve(&self, lost: &SyncSender<()>) {
        let mut transfers = Transfers::new();
        while let Ok(event) = self.x.link.wait_for_event() {
            // An error means that the requestor has gone, which affects no other.
            let _ = self.handle(&event, &mut transfers);
            let _ = self.x.link.flush();
            if matches!(event, Event::SelectionClear(_)) {
                let _ = lost.try_send(());
            }
        }
    }

    fn handle(&self, event: &Event, transfers: &mut Transfers) -> Result<()> {
        match event {
            Event::SelectionRequest(request) => {
                // Very old programs name no property.
                let property = if request.property == NONE {
                    request.target
                } else {
                    request.property
                };
                let given = self.answer(request, property, transfers).unwrap_or(false);
                let notice = SelectionNotifyEvent {
                    response_type: SELECTION_NOTIFY_EVENT,
                    sequence: 0,
                    time: request.time,
                    requestor: request.requestor,
                    selection: request.selection,
                    target: request.target,
                    property: if given { property } else { NONE },
                };
                self.x
                    .link
                    .send_event(false, request.requestor, EventMask::NO_EVENT, notice)?;
            }
            Event::PropertyNotify(change) if change.state == Property::DELETE => {
                let place = (change.window, change.atom);
                if let Some((format, done)) = transfers.remove(&place) {
                    let end = format.bytes.len().min(done + PIECE);
                    self.write(place, &format, &format.bytes[done..end])?;
                    if end > done {
                        transfers.insert(place, (format, end));
                    }
                }
            }
            Event::DestroyNotify(gone) => transfers.retain(|place, _| place.0 != gone.window),
            Event::SelectionClear(_) => {
                let mut contents = self.contents.lock();
                if self.current()? != self.window {
                    contents.saved.clear();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(
        &self,
        request: &SelectionRequestEvent,
        property: Atom,
        transfers: &mut Transfers,
    ) -> Result<bool> {
        let (link, atoms) = (&self.x.link, &self.x.atoms);
        let requestor_pid = self.x.pid(request.requestor)?;
        let mut contents = self.contents.lock();
        let Contents { saved, offer } = &mut *contents;
        let formats = match offer {
            Some(offer)
                if offer.reader.is_none()
                    || requestor_pid.is_none()
                    || requestor_pid == offer.reader =>
            {
                if offer.formats.iter().any(|it| it.target == request.target) {
                    offer.taken = Some(Instant::now());
                }
                &offer.formats
            }
            _ => &*saved,
        };
        let window = request.requestor;
        if request.target == atoms.TARGETS {
            let targets: Vec<_> = formats
                .iter()
                .map(|it| it.target)
                .chain([atoms.TARGETS])
                .collect();
            link.change_property32(
                PropMode::REPLACE,
                window,
                property,
                AtomEnum::ATOM,
                &targets,
            )?;
            return Ok(true);
        }
        let Some(format) = formats.iter().find(|it| it.target == request.target) else {
            return Ok(false);
        };
        if format.bytes.len() <= PIECE {
            self.write((window, property), format, &format.bytes)?;
        } else {
            let events = EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY;
            link.change_window_attributes(
                window,
                &ChangeWindowAttributesAux::new().event_mask(events),
            )?;
            link.change_property32(
                PropMode::REPLACE,
                window,
                property,
                atoms.INCR,
                &[format.bytes.len() as u32],
            )?;
            transfers.insert((window, property), (format.clone(), 0));
        }
        Ok(true)
    }

    fn write(
        &self,
        (window, property): (Window, Atom),
        format: &Format,
        bytes: &[u8],
    ) -> Result<()> {
        let items = (bytes.len() / usize::from(format.unit / 8).max(1)) as u32;
        (self.x.link).change_property(
            PropMode::REPLACE,
            window,
            property,
            format.kind,
            format.unit,
            items,
            bytes,
        )?;
        Ok(())
    }
}
