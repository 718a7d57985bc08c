//! Which scenes a seed gives, and which changes each of them undergoes.

use fastrand::Rng;

use crate::change::Change;
use crate::records::Record;
use crate::scene::{Company, Scene, Targeting, steps};
use crate::screen::Layout::{self, *};
use crate::screen::{Screen, Toolkit};

const IN_PAGES: [Layout; 13] = [
    Table,
    List,
    Cards,
    PlainCards,
    Sections,
    Checklist,
    Heading,
    Lines,
    Definitions,
    Form,
    MasterDetail,
    Selection,
    Selected,
];
const IN_WINDOWS: [Layout; 10] = [
    Table,
    List,
    Cards,
    Sections,
    Checklist,
    Lines,
    Form,
    MasterDetail,
    Selection,
    Selected,
];

/// Pairs that share their recording.
pub struct Group {
    pub scene: Scene,
    pub pairs: Vec<Pair>,
}

pub struct Pair {
    /// What the report calls it.
    pub line: String,
    pub change: Change,
    pub screen: Screen,
    /// The record that the replay is about, as it was before the change.
    pub target: Record,
}

pub fn generate(seed: u64) -> Vec<Group> {
    let rng = &mut Rng::with_seed(seed);
    let mut made = Vec::new();
    let mut groups = Vec::new();
    for scene in scenes(rng) {
        let layout = scene.screen.layout;
        let count = if scene.toolkit == Toolkit::Chromium {
            7
        } else {
            4
        };
        // The changes that this layout has had least come first, and of those the rarest.
        let mut changes: Vec<_> = Change::ALL
            .into_iter()
            .filter(|it| it.fits(&scene))
            .collect();
        rng.shuffle(&mut changes);
        changes.sort_by_key(|&change| {
            let uses = made.iter().filter(|&&(_, it)| it == change);
            (
                uses.clone().filter(|&&(it, _)| it == layout).count(),
                uses.count(),
            )
        });
        let mut pairs = Vec::new();
        for change in changes.into_iter().take(count) {
            made.push((layout, change));
            pairs.push(pair(rng, made.len(), &scene, change));
        }
        groups.push(Group { scene, pairs });
    }
    groups
}

/// Three scenes for each layout of a page, and one for each of a window in each toolkit.
fn scenes(rng: &mut Rng) -> Vec<Scene> {
    let pages = IN_PAGES
        .into_iter()
        .flat_map(|it| [(Toolkit::Chromium, it); 3]);
    let windows = IN_WINDOWS
        .into_iter()
        .flat_map(|it| [(Toolkit::Gtk, it), (Toolkit::Qt, it)]);
    let turn = rng.usize(..4);
    let scenes = pages
        .chain(windows)
        .enumerate()
        .map(|(number, (toolkit, layout))| {
            let steps = steps(toolkit, layout);
            let step = if number % 3 == 0 {
                steps[0]
            } else {
                steps[rng.usize(..steps.len())]
            };
            let targeting = if (number + turn).is_multiple_of(5) {
                Targeting::Parameter
            } else {
                rng.choice([Targeting::Ref, Targeting::Position]).unwrap()
            };
            let company = match (number + turn) % 7 {
                0 => Company::Nobody,
                2 | 5 => Company::Namesake,
                _ => Company::Others,
            };
            Scene::new(rng, toolkit, layout, step, targeting, company)
        });
    scenes.collect()
}

fn pair(rng: &mut Rng, number: usize, scene: &Scene, change: Change) -> Pair {
    let mut screen = scene.screen.clone();
    let mut target = scene.record().clone();
    if scene.targeting == Targeting::Parameter {
        if screen.layout.shows_one() {
            screen.records = vec![scene.stranger(rng, &[])];
        }
        target = screen.records[(scene.target + 2) % screen.records.len()].clone();
        if screen.layout == Selected {
            screen.selected = Some(target.id);
        }
    }
    change.apply(rng, scene, &mut screen, &target);
    let line = format!(
        "#{number:03} {:?} {:?} {change:?} {:?} {:?} by {:?}, among {:?}: {}",
        scene.toolkit,
        scene.screen.layout,
        scene.kind,
        screen.step,
        scene.targeting,
        scene.company,
        target.name
    );
    Pair {
        line,
        change,
        screen,
        target,
    }
}
