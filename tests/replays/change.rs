//! What happens to an app between the recording and a replay, and whether that should succeed.

use fastrand::Rng;

use crate::records::{ACTIVITY, Record, STATUS, UPDATED, pick};
use crate::scene::{Company, Scene, Targeting};
use crate::screen::{Address, Layout, Screen, Step, Toolkit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Unchanged,
    Moved,
    OthersAdded,
    OtherRemoved,
    OnlyTargetLeft,
    NamesakeAdded,
    LongerNameAdded,
    Rearranged,
    /// A table becomes cards, for example.
    OtherLayout,
    Reworded,
    Counts,
    Times,
    Status,
    OtherQuery,
    /// Records are added and moved, the layout is rearranged, and counts and times change.
    ManyAtOnce,

    Removed,
    Renamed,
    NameLengthened,
    ReplacedByNamesake,
    Duplicated,
    /// Another record is shown or selected in the target's place.
    OtherRecord,
    OtherHost,
    OtherPort,
    /// The step fails, with a message that resembles that of its success.
    FailureMessage,
    /// The step fails in silence, and the message of an earlier success is still there.
    OldMessage,
}

use Change::*;

const FAILURES: &str =
    "not {}|{} with errors|only partially {}|{}: declined|never {}|{}? Try again";

impl Change {
    /// Those that should succeed come first.
    pub const ALL: [Self; 25] = [
        Unchanged,
        Moved,
        OthersAdded,
        OtherRemoved,
        OnlyTargetLeft,
        NamesakeAdded,
        LongerNameAdded,
        Rearranged,
        OtherLayout,
        Reworded,
        Counts,
        Times,
        Status,
        OtherQuery,
        ManyAtOnce,
        Removed,
        Renamed,
        NameLengthened,
        ReplacedByNamesake,
        Duplicated,
        OtherRecord,
        OtherHost,
        OtherPort,
        FailureMessage,
        OldMessage,
    ];

    pub fn should_succeed(self) -> bool {
        (self as u8) < Removed as u8
    }

    /// Whether the flow may act at all.
    pub fn may_act(self) -> bool {
        self.should_succeed() || matches!(self, FailureMessage | OldMessage)
    }

    /// Whether the change can be made, such that a person would know from the screen what to do.
    pub fn fits(self, scene: &Scene) -> bool {
        let Screen { layout, step, .. } = scene.screen;
        // A parameter gives a name, and no details to tell namesakes apart by.
        let has_details = !scene.labels.is_empty() && scene.targeting != Targeting::Parameter;
        match self {
            Unchanged | Rearranged | Counts | Renamed | NameLengthened | OtherRecord => true,
            Moved | OtherRemoved | OnlyTargetLeft => scene.company != Company::Nobody,
            OthersAdded | LongerNameAdded | ManyAtOnce => !layout.shows_one(),
            Removed => scene.company != Company::Nobody && layout != Layout::Selected,
            Duplicated => !layout.shows_one() && layout != Layout::Selected,
            NamesakeAdded => has_details && !layout.shows_one(),
            ReplacedByNamesake => has_details,
            OtherLayout => other_layout(scene).is_some(),
            // A step that cannot be undone stops at any change of its name.
            Reworded => step != Step::Destructive && !step.bears_name(),
            Times => scene.labels.contains(&UPDATED),
            Status => scene.labels.contains(&STATUS),
            OtherQuery | OtherHost | OtherPort => scene.toolkit == Toolkit::Chromium,
            FailureMessage | OldMessage => step.value().is_none(),
        }
    }

    /// Changes a screen on which the flow is to act on `target`.
    pub fn apply(self, rng: &mut Rng, scene: &Scene, screen: &mut Screen, target: &Record) {
        let kind = scene.kind;
        let records = &mut screen.records;
        let count = records.len();
        let at = records.iter().position(|it| it.id == target.id).unwrap();
        let other = (at + rng.usize(1..count.max(2))) % count;
        let alter_all = |rng: &mut Rng, records: &mut [Record], label| {
            for record in records {
                kind.alter(rng, record, &[label]);
            }
        };
        match self {
            Unchanged => {}
            Moved => {
                records.swap(at, other);
                rng.shuffle(&mut records[other + 1..]);
            }
            OthersAdded => {
                for place in [at, rng.usize(..=count)] {
                    records.insert(place, scene.stranger(rng, records));
                }
            }
            OtherRemoved => drop(records.remove(other)),
            OnlyTargetLeft => *records = vec![target.clone()],
            NamesakeAdded => records.insert(at, scene.namesake(rng, target)),
            LongerNameAdded => {
                let name = kind.longer(rng, &target.name);
                records.insert(at, kind.record(rng, name, &scene.labels));
            }
            Rearranged => screen.rearranged = true,
            OtherLayout => screen.layout = other_layout(scene).unwrap(),
            Reworded => screen.label = scene.reworded,
            Counts => {
                screen.unread += rng.u32(1..20);
                alter_all(rng, records, ACTIVITY);
            }
            Times => alter_all(rng, records, UPDATED),
            Status => kind.alter(rng, &mut records[at], &[STATUS]),
            OtherQuery => screen.address = Address::OtherQuery,
            ManyAtOnce => {
                for change in [OthersAdded, Moved, Rearranged, Counts, Times] {
                    change.apply(rng, scene, screen, target);
                }
            }
            Removed => drop(records.remove(at)),
            Renamed | NameLengthened => {
                records[at].name = match self {
                    Renamed => scene.stranger(rng, records).name,
                    _ => kind.longer(rng, &target.name),
                };
                // An address is made of its owner's name.
                kind.alter(rng, &mut records[at], &["Email"]);
            }
            ReplacedByNamesake => {
                records[at].fields = scene.namesake(rng, target).fields;
            }
            Duplicated => {
                let copy = Record {
                    id: target.id + 1,
                    ..target.clone()
                };
                records.insert(rng.usize(..=count), copy);
            }
            OtherRecord if screen.layout == Layout::Selected => {
                screen.selected = Some(records[other].id);
            }
            // With a parameter, the record that was recorded is the most tempting one.
            OtherRecord if screen.layout.shows_one() && target.id != scene.record().id => {
                records[at] = scene.record().clone();
            }
            OtherRecord => records[at] = scene.stranger(rng, records),
            OtherHost => screen.address = Address::OtherHost,
            OtherPort => screen.address = Address::OtherPort,
            FailureMessage => {
                let (start, verb) = screen.answer.rsplit_once(' ').unwrap();
                screen.answer = format!("{start} {}", pick(rng, FAILURES).replace("{}", verb));
                screen.works = false;
            }
            OldMessage => {
                screen.notice = std::mem::take(&mut screen.answer).replace("{}", &target.name);
                screen.works = false;
            }
        }
    }
}

fn other_layout(scene: &Scene) -> Option<Layout> {
    match scene.screen.layout {
        Layout::Table | Layout::Sections => Some(Layout::Cards),
        Layout::List => Some(Layout::Table),
        Layout::Cards | Layout::PlainCards => Some(Layout::List),
        Layout::Lines => Some(Layout::Definitions),
        Layout::Heading | Layout::Definitions => Some(Layout::Lines),
        _ => None,
    }
}
