//! The version of an app in which a flow is recorded.

use fastrand::Rng;

use crate::records::{ACTIVITY, Kind, Record, STATUS, UPDATED, pick};
use crate::screen::{Address, Layout, Screen, Step, Toolkit};

/// Who else is on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Company {
    Others,
    Nobody,
    /// Others, one of which has the target's name.
    Namesake,
}

pub struct Scene {
    pub toolkit: Toolkit,
    pub kind: Kind,
    pub screen: Screen,
    /// The position of the record that the flow acts on.
    pub target: usize,
    pub company: Company,
    /// The labels of each record's fields.
    pub labels: Vec<&'static str>,
    /// The control's name after a slight rewording.
    pub reworded: &'static str,
    pub targeting: Targeting,
}

/// How the recorded commands name their controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Targeting {
    Ref,
    Position,
    /// By the record's name, which is a parameter of the flow.
    Parameter,
}

/// The steps that a layout can have. The first is the one with most at stake.
pub fn steps(toolkit: Toolkit, layout: Layout) -> Vec<Step> {
    if layout == Layout::Checklist {
        return vec![Step::NameCheck];
    }
    let mut steps = vec![Step::Destructive, Step::Harmless];
    if !layout.has_toolbar() {
        steps.extend([Step::Check, Step::Field]);
        if toolkit == Toolkit::Chromium {
            steps.push(Step::Link);
            steps.extend(layout.repeats_controls().then_some(Step::NameLink));
        }
    }
    steps
}

impl Scene {
    /// The scene has other company if its layout or its targeting needs that.
    pub fn new(
        rng: &mut Rng,
        toolkit: Toolkit,
        layout: Layout,
        step: Step,
        targeting: Targeting,
        company: Company,
    ) -> Self {
        let kind = match layout {
            Layout::Checklist => Kind::People,
            _ => rng.choice(Kind::ALL).unwrap(),
        };
        let may_be_bare = matches!(layout, Layout::Cards | Layout::Sections | Layout::Checklist);
        let mut labels = Vec::new();
        if !may_be_bare || rng.u8(..3) > 0 {
            labels.extend(kind.details());
            labels.extend(
                [STATUS, UPDATED, ACTIVITY]
                    .into_iter()
                    .filter(|_| rng.bool()),
            );
        }
        let company = match company {
            _ if layout.shows_one() => Company::Nobody,
            _ if targeting == Targeting::Parameter => Company::Others,
            Company::Nobody if layout.repeats_controls() => Company::Nobody,
            Company::Namesake if !labels.is_empty() => Company::Namesake,
            _ => Company::Others,
        };

        let words = kind.words();
        let (label, reworded, past) = wording(rng, kind, step);
        let answer = match step.value() {
            Some(_) => String::new(),
            None if rng.u8(..3) == 0 => format!("{{}} was {past}"),
            None => format!("{} {past}", words.noun),
        };
        let screen = Screen {
            address: Address::Recorded,
            title: words.title,
            noun: words.noun,
            name_label: words.name_label,
            layout,
            records: Vec::new(),
            selected: None,
            step,
            label,
            neighbour: (step != Step::NameCheck && rng.bool())
                .then(|| pick(rng, "History|Compare")),
            notice: String::new(),
            answer,
            works: true,
            removes: step == Step::Destructive && layout.repeats_controls() && rng.bool(),
            numbered: rng.u8(..3) == 0,
            rearranged: false,
            unread: rng.u32(2..9),
        };
        let mut scene = Self {
            toolkit,
            kind,
            screen,
            target: 0,
            company,
            labels,
            reworded,
            targeting,
        };
        scene.fill(rng);
        scene
    }

    pub fn record(&self) -> &Record {
        &self.screen.records[self.target]
    }

    /// A record whose name is neither in this scene nor among `others`.
    pub fn stranger(&self, rng: &mut Rng, others: &[Record]) -> Record {
        let name = self
            .kind
            .name(rng, &[&self.screen.records, others].concat());
        self.kind.record(rng, name, &self.labels)
    }

    /// Another record of the same name, with other details than any of that name in this scene.
    pub fn namesake(&self, rng: &mut Rng, of: &Record) -> Record {
        loop {
            let record = self.kind.record(rng, of.name.clone(), &self.labels);
            let mut namesakes = self.screen.records.iter().filter(|it| it.name == of.name);
            if namesakes.all(|it| (0..2).all(|n| it.fields[n] != record.fields[n])) {
                return record;
            }
        }
    }

    fn fill(&mut self, rng: &mut Rng) {
        let count = match self.company {
            Company::Nobody => 1,
            _ => rng.usize(3..=5),
        };
        for _ in 0..count {
            let record = self.stranger(rng, &[]);
            self.screen.records.push(record);
        }
        self.target = rng.usize(..count);
        let next = (self.target + 1) % count;
        if self.company == Company::Namesake {
            self.screen.records[next] = self.namesake(rng, self.record());
        }
        self.screen.selected = match self.screen.layout {
            Layout::Selected => Some(self.record().id),
            Layout::MasterDetail => Some(self.screen.records[next].id),
            _ => None,
        };
    }
}

/// A control's name, the same slightly reworded, and the verb of the message that follows a press.
fn wording(rng: &mut Rng, kind: Kind, step: Step) -> (&'static str, &'static str, &'static str) {
    let choices: &[_] = match step {
        Step::Destructive => {
            let (label, past) = pick(rng, kind.words().commitments).split_once(' ').unwrap();
            return (label, label, past);
        }
        Step::Harmless => &[
            ("Edit", "Edit details", "opened"),
            ("Pin", "Pin item", "pinned"),
        ],
        Step::Link => &[
            ("View", "View details", "opened"),
            ("Details", "Show details", "loaded"),
        ],
        Step::NameLink | Step::NameCheck => &[("", "", "opened")],
        Step::Check => &[
            ("Follow", "Follow this", ""),
            ("Important", "Mark important", ""),
        ],
        Step::Field => &[("Note", "Your note", ""), ("Remark", "Remark text", "")],
    };
    choices[rng.usize(..choices.len())]
}
