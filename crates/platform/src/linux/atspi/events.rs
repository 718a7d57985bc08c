//! Listens to an app's signals, and turns them into events. It makes no call to the app.

use std::sync::Arc;

use futures_util::StreamExt;
use tokio::task::AbortHandle;
use zbus::{Connection, MatchRule, Message, MessageStream, message::Type, zvariant::ObjectPath};

use super::{
    menus::Shown,
    object::{Part, handle},
    peer::{GTK_SUFFIX, Process},
};
use crate::{AppEvent, EventKind};

/// Records the signals of one peer.
pub struct Listener {
    pub process: Arc<Process>,
    /// The peer's name, which is part of its elements' handles.
    pub peer_name: String,
    /// Only for a toolkit whose open menus or tool tips are in no tree.
    pub shown: Option<Shown>,
}

impl Listener {
    /// Subscribes to the peer's signals, and records them until the task is aborted.
    pub async fn start(self, bus: &Connection) -> zbus::Result<AbortHandle> {
        let rule = MatchRule::builder()
            .msg_type(Type::Signal)
            .sender(self.bus_name())?
            .build();
        let mut signals = MessageStream::for_match_rule(rule, bus, Some(1024)).await?;
        let task = tokio::spawn(async move {
            while let Some(Ok(signal)) = signals.next().await {
                self.record(&signal);
            }
        });
        Ok(task.abort_handle())
    }

    fn bus_name(&self) -> &str {
        self.peer_name.trim_end_matches(GTK_SUFFIX)
    }

    /// Records one signal. Its source never matches a spreadsheet's cell or a run of text, whose
    /// handles are made from their parent's. An app with a second peer for its GTK dialogs gets
    /// each event twice, since only a call could tell which of the two handles a read would give.
    fn record(&self, signal: &Message) {
        let (header, body) = (signal.header(), signal.body());
        let (Some(interface), Some(member), Some(path)) =
            (header.interface(), header.member(), header.path())
        else {
            return;
        };
        let Some(class) = interface.strip_prefix("org.a11y.atspi.Event.") else {
            return;
        };
        // Every event begins with these two. The rest can be a whole text, and is not parsed.
        let start = body.data().deserialize::<(&str, i32)>();
        let (detail, number) = start.map(|(start, _)| start).unwrap_or_default();
        if member == "StateChanged" {
            self.track_state(path, detail, number != 0);
        }
        if let Some(kind) = kind(class, member, detail, number != 0) {
            let source = Some(handle(self.process.pid, &self.peer_name, path, Part::Whole));
            self.process.events.push(AppEvent { source, kind });
        }
    }

    fn track_state(&self, path: &ObjectPath<'_>, state: &str, is_set: bool) {
        match (state, &self.shown) {
            ("focused", _) if is_set => {
                let address = (self.bus_name().to_owned(), path.clone().into());
                *self.process.focused.lock() = Some(address);
            }
            ("showing", Some(shown)) => shown.note(path, is_set),
            _ => {}
        }
    }
}

/// Classifies a signal. `None` for one that says nothing about the app's content.
fn kind(class: &str, member: &str, detail: &str, is_set: bool) -> Option<EventKind> {
    Some(match (class, member, detail) {
        // GTK sends the first at every layout, and our own reads cause the second.
        (_, "BoundsChanged", _) | (_, "StateChanged", "defunct") => return None,
        ("Window", ..) => EventKind::Window,
        ("Focus", ..) | (_, "StateChanged", "focused") | (_, "ActiveDescendantChanged", _) => {
            EventKind::Focus
        }
        (_, "StateChanged", "showing") if is_set => EventKind::Added,
        (_, "StateChanged", "showing") => EventKind::Children,
        (_, "StateChanged", _) => EventKind::State,
        (_, "PropertyChange", "accessible-name") => EventKind::Name,
        (_, "PropertyChange", "accessible-value") => EventKind::Value,
        (_, "TextChanged", _) => EventKind::Text,
        (_, "SelectionChanged" | "TextSelectionChanged" | "TextCaretMoved", _) => {
            EventKind::Selection
        }
        (_, "LoadComplete", _) => EventKind::Loaded,
        (_, "ChildrenChanged", "add" | "add:system" | "add/system") | (_, "RowInserted", _) => {
            EventKind::Added
        }
        (_, "ChildrenChanged" | "ModelChanged", _) => EventKind::Children,
        (_, "RowDeleted" | "RowReordered", _) => EventKind::Children,
        (_, "ColumnInserted" | "ColumnDeleted" | "ColumnReordered", _) => EventKind::Children,
        _ => EventKind::Other,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use zbus::zvariant::Value;

    use super::{
        super::object::{Locator, ROOT},
        *,
    };

    const FIELD: &str = "/org/a11y/atspi/accessible/12";

    fn listener(peer_name: &str) -> Listener {
        Listener {
            process: Process::new(7),
            peer_name: peer_name.into(),
            shown: None,
        }
    }

    /// Builds a signal, such as `Event.Object.TextChanged`, in the form that toolkits send.
    fn signal(path: &str, name: &str, detail: &str, number: i32) -> Message {
        let (interface, member) = name.rsplit_once('.').unwrap();
        let body = (
            detail,
            number,
            0,
            Value::from("text"),
            HashMap::<&str, Value>::new(),
        );
        let builder = Message::signal(path, format!("org.a11y.atspi.{interface}"), member);
        builder.unwrap().build(&body).unwrap()
    }

    fn events_of(listener: &Listener, signal: &Message) -> Vec<AppEvent> {
        let mut events = listener.process.events.subscribe();
        listener.record(signal);
        events.take().unwrap()
    }

    #[test]
    fn each_signal_gives_its_kind_or_no_event() {
        use EventKind::*;
        for (name, detail, expected) in [
            ("Event.Object.ChildrenChanged", "add", Some(Added)),
            ("Event.Object.ChildrenChanged", "remove", Some(Children)),
            ("Event.Object.StateChanged", "showing", Some(Added)),
            ("Event.Object.RowDeleted", "", Some(Children)),
            ("Event.Document.LoadComplete", "", Some(Loaded)),
            ("Event.Object.PropertyChange", "accessible-name", Some(Name)),
            (
                "Event.Object.PropertyChange",
                "accessible-value",
                Some(Value),
            ),
            (
                "Event.Object.PropertyChange",
                "accessible-role",
                Some(Other),
            ),
            ("Event.Object.TextChanged", "insert:system", Some(Text)),
            ("Event.Object.TextCaretMoved", "", Some(Selection)),
            ("Event.Object.SelectionChanged", "", Some(Selection)),
            ("Event.Object.StateChanged", "checked", Some(State)),
            ("Event.Object.StateChanged", "focused", Some(Focus)),
            ("Event.Object.ActiveDescendantChanged", "", Some(Focus)),
            ("Event.Window.Activate", "", Some(Window)),
            ("Event.Object.Announcement", "", Some(Other)),
            ("Event.Object.StateChanged", "defunct", None),
            ("Event.Object.BoundsChanged", "", None),
            ("Cache.AddAccessible", "", None),
        ] {
            let events = events_of(&listener(":1.5"), &signal(FIELD, name, detail, 1));
            let kinds: Vec<_> = events.iter().map(|event| event.kind).collect();
            assert_eq!(kinds, expected.as_slice(), "{name} {detail}");
        }
    }

    #[test]
    fn the_source_is_the_handle_of_the_element_or_of_the_app() {
        let source = |peer_name, path| {
            let signal = signal(path, "Event.Object.ChildrenChanged", "add", 0);
            events_of(&listener(peer_name), &signal)
                .remove(0)
                .source
                .unwrap()
        };
        for peer_name in [":1.5", ":1.5+gtk"] {
            let element = Locator {
                pid: 7,
                address: (peer_name.into(), FIELD.try_into().unwrap()),
                part: Part::Whole,
            };
            assert_eq!(Locator::parse(&source(peer_name, FIELD)), Some(element));
            assert_eq!(source(peer_name, ROOT).as_str(), "7");
        }
    }

    #[test]
    fn a_signal_with_a_malformed_body_is_still_an_event() {
        let builder = Message::signal(FIELD, "org.a11y.atspi.Event.Object", "StateChanged");
        let events = events_of(
            &listener(":1.5"),
            &builder.unwrap().build(&u32::MAX).unwrap(),
        );
        assert_eq!(events[0].kind, EventKind::State);
    }

    #[test]
    fn only_gaining_the_focus_is_remembered() {
        let listener = listener(":1.5");
        listener.record(&signal(FIELD, "Event.Object.StateChanged", "focused", 1));
        listener.record(&signal("/other", "Event.Object.StateChanged", "focused", 0));
        let field = (":1.5".into(), FIELD.try_into().unwrap());
        assert_eq!(*listener.process.focused.lock(), Some(field));
    }
}
