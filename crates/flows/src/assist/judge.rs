//! Finds the evidence for one step's checks among an agent's actions.

use deskhand_desktop::{
    Operation,
    recording::{Age, Message, RecordedStep, messages},
};
use deskhand_expect::{Echoes, Expected, lingers, showing};
use deskhand_tree::{Node, Selector, Snapshot, States, selector::Name};

use crate::{
    Step,
    arguments::targets,
    behavior::Behavior,
    doubts::{instead, lack_of_change, objection},
};

pub(super) enum Verdict {
    Met,
    Unmet(String),
    Unchecked,
}

pub(super) struct Judge<'a> {
    actions: &'a [RecordedStep],
    entered: &'a [&'a str],
    secrets: &'a [String],
    /// The actions that stand for a step already. One "Saved" does not do for two steps.
    taken: Vec<usize>,
}

/// One of the agent's actions, between the trees before and after it.
struct Moment<'a> {
    index: usize,
    action: &'a RecordedStep,
    before: &'a Node,
    after: &'a Node,
}

impl<'a> Judge<'a> {
    pub fn new(actions: &'a [RecordedStep], entered: &'a [&'a str], secrets: &'a [String]) -> Self {
        Self {
            actions,
            entered,
            secrets,
            taken: Vec::new(),
        }
    }

    /// `first` and `last` are the step's app before and after the agent's turn. `suggested` is what
    /// the replay took for the step's target under another name.
    pub fn step(
        &mut self,
        step: &Step,
        suggested: Option<&Selector>,
        first: Option<&Snapshot>,
        last: Option<&Snapshot>,
    ) -> Verdict {
        let app = last.or(first).map(|it| it.app.name.as_str());
        let nothing = Node::default();
        let [first, last] = [first, last].map(|it| it.map_or(&nothing, |it| &it.root));
        let mut moments = moments(self.actions, app, first, last);
        let all = Vec::from_iter(moments.iter().map(|it| &it.action.effects));
        let trees = Vec::from_iter(moments.iter().map(|it| it.after).chain([last]));
        moments.retain(|it| !self.taken.contains(&it.index));
        let echoes = Echoes {
            entered: self.entered,
            app: app.unwrap_or_default(),
            ..Echoes::default()
        };
        let checks = &step.checks;
        let in_fields = Behavior::of(&step.operation).enters_text;

        let mut expected = checks.expected();
        if let Operation::Wait(wait) = &step.operation
            && let Ok(selector) = wait.selector.parse()
        {
            let holds = |tree: &&Node| showing(&selector, tree).next().is_none() == wait.gone;
            match (trees.iter().any(holds), wait.gone) {
                (true, _) => {}
                (false, true) => return Verdict::Unmet(format!("{selector} is still there")),
                (false, false) => return Verdict::Unmet(format!("{selector} has not appeared")),
            }
        }
        expected.retain(|it| !trees.iter().any(|tree| it.is_state_in(tree, in_fields)));
        for expected in &expected {
            match moments
                .iter()
                .find(|it| it.brings_up(step, suggested, expected, echoes))
            {
                Some(moment) => self.taken.push(moment.index),
                None => {
                    return Verdict::Unmet(format!("{expected} has not appeared{}", instead(all)));
                }
            }
        }
        for selector in &checks.expect_gone {
            let shows = |tree| lingers(selector, tree, echoes);
            let mut all = self::moments(self.actions, app, first, last).into_iter();
            let closing = all.rfind(|it| shows(it.before) && !shows(it.after));
            let doubt = (closing.as_ref().filter(|_| !checks.expects_text()))
                .and_then(|it| objection(&it.action.operation, &it.action.effects, |_| false));
            if closing.is_none() && shows(last) {
                return Verdict::Unmet(format!("{selector} is still there"));
            } else if let Some(doubt) = doubt {
                return Verdict::Unmet(format!("{selector} is gone, but {doubt}"));
            }
        }
        if let Some(wanted) = checks.expect_checked
            && !self.is_checked(step, wanted, &moments, last)
        {
            let state = if wanted { "checked" } else { "unchecked" };
            return Verdict::Unmet(format!("its target is not {state}"));
        }
        if checks.expects_text() || checks.expect_checked.is_some() {
            Verdict::Met
        } else if checks.expect_change {
            self.change(step, &moments, last)
        } else if checks.expect_gone.is_empty() && !matches!(step.operation, Operation::Wait(_)) {
            Verdict::Unchecked
        } else {
            Verdict::Met
        }
    }

    /// Whether the box ends in the wanted state, or was put in it before its form was reset or left.
    fn is_checked(
        &mut self,
        step: &Step,
        wanted: bool,
        moments: &[Moment<'_>],
        last: &Node,
    ) -> bool {
        let target = target_of(step);
        let on_box = moments
            .iter()
            .filter(|it| it.action.effects.checked.is_some() && it.may_be_on(step));
        let toggles = Vec::from_iter(on_box);
        let is_wanted = |it: &&&Moment<'_>| it.action.effects.checked == Some(wanted);
        if let Some(moment) = toggles.iter().find(is_wanted) {
            self.taken.push(moment.index);
            return true;
        }
        let mut boxes = target.iter().flat_map(|it| showing(it, last));
        boxes.any(|it| it.role.is_checkable() && it.is(States::CHECKED) == wanted)
    }

    /// Text must have been entered, and any other step needs an action that changed something.
    fn change(&mut self, step: &Step, moments: &[Moment<'_>], last: &Node) -> Verdict {
        let Some(text) = text_of(&step.operation) else {
            let mut own = moments
                .iter()
                .filter(|it| text_of(&it.action.operation).is_none() && it.may_be_on(step));
            let mut doubts = own.clone().filter_map(Moment::doubt);
            return match own.find(|it| it.doubt().is_none()) {
                Some(moment) => {
                    self.taken.push(moment.index);
                    Verdict::Met
                }
                None => Verdict::Unmet(
                    (doubts.next_back()).unwrap_or("no action of the agent made its change".into()),
                ),
            };
        };
        if (self.secrets.iter()).any(|it| !it.is_empty() && text.contains(it.as_str())) {
            return Verdict::Unchecked;
        }
        let is_it = |other: &str| match &step.operation {
            Operation::Set(_) => other.trim().eq_ignore_ascii_case(&text),
            _ => other.contains(&text),
        };
        let has_entered = |it: &Moment<'_>| {
            let mut target = it.target().into_iter();
            it.may_be_on(step)
                && (text_of(&it.action.operation).is_some_and(|other| is_it(&other))
                    || target.any(|option| option.role.is_item() && is_it(&option.name)))
        };
        let target = target_of(step);
        let mut fields = target.iter().flat_map(|it| showing(it, last));
        match moments.iter().any(has_entered) || fields.any(|it| is_it(&it.value)) {
            true => Verdict::Met,
            false => Verdict::Unmet("its text was not entered".into()),
        }
    }
}

impl Moment<'_> {
    fn target(&self) -> Option<&Node> {
        self.action.tree.as_ref()?.at(self.action.paths.first()?)
    }

    /// Whether it can stand for the step. It cannot if the step's target was there, and it was
    /// aimed at another control of that kind.
    fn may_be_on(&self, step: &Step) -> bool {
        let (Some(selector), Some(target)) = (target_of(step), self.target()) else {
            return true;
        };
        let mut rivals = showing(&selector, self.before)
            .filter(|it| it.role == target.role)
            .peekable();
        rivals.peek().is_none() || rivals.any(|it| std::ptr::eq(it, target))
    }

    fn doubt(&self) -> Option<String> {
        let RecordedStep {
            operation, effects, ..
        } = self.action;
        objection(operation, effects, |_| false).or_else(|| lack_of_change(operation, effects))
    }

    /// Whether the message or window came with this action, or in the time before the next.
    fn brings_up(
        &self,
        step: &Step,
        suggested: Option<&Selector>,
        expected: &Expected,
        echoes: Echoes<'_>,
    ) -> bool {
        let is_target = |node: &Node| self.target().is_some_and(|it| std::ptr::eq(it, node));
        let is_renamed = suggested.is_some_and(|it| showing(it, self.before).any(is_target));
        let former = target_of(step).and_then(|mut it| it.steps.pop()?.name);
        let echoes = Echoes {
            former_target: former.as_ref().filter(|_| is_renamed).map(Name::text),
            target: self.target().map_or("", |it| &it.name),
            ..echoes
        };
        let effects = &self.action.effects;
        let shows = |tree: &Node| {
            let all = messages(&Node::default(), tree);
            !expected.messages_in(tree, &all, echoes).is_empty()
                || !expected.windows_in(tree, echoes).is_empty()
        };
        let is_expected = |it: &Message| expected.says(it, echoes);
        let stays = shows(self.after);
        let is_said = (stays || expected.is_plain()) && effects.messages.iter().any(is_expected);
        if effects.opened.iter().any(|it| expected.titles(it, echoes)) {
            return true;
        }
        if !shows(self.before) {
            return is_said || stays;
        }
        let says_more = (effects.messages.iter())
            .any(|it| it.age == Age::New && !it.in_item && !is_expected(it));
        let is_inside = |window: &&Node| window.walk().any(is_target);
        let is_own_window = stays
            && expected
                .windows_in(self.before, echoes)
                .iter()
                .any(is_inside);
        let has_emptied = stays && step.checks.empties_field && effects.emptied;
        let is_clearing = text_of(&self.action.operation).is_some_and(|text| text.is_empty());
        objection(&self.action.operation, effects, is_expected).is_none()
            && (is_said || is_own_window || has_emptied && !says_more && !is_clearing)
    }
}

/// The actions in one app, or in all if that app was never seen.
fn moments<'a>(
    actions: &'a [RecordedStep],
    app: Option<&str>,
    first: &'a Node,
    last: &'a Node,
) -> Vec<Moment<'a>> {
    let mut own = Vec::from_iter(actions.iter().enumerate());
    own.retain(|(_, action)| app.is_none_or(|app| app == action.app));
    let tree = |at: usize| own[at].1.tree.as_ref();
    let moment = |at: usize| Moment {
        index: own[at].0,
        action: own[at].1,
        before: (0..=at).rev().find_map(tree).unwrap_or(first),
        after: (at + 1..own.len()).find_map(tree).unwrap_or(last),
    };
    let acts = |at: &usize| !own[*at].1.operation.only_looks();
    (0..own.len()).filter(acts).map(moment).collect()
}

fn target_of(step: &Step) -> Option<Selector> {
    targets(&step.operation).first()?.parse().ok()
}

fn text_of(operation: &Operation) -> Option<String> {
    (operation.clone().text_mut()).map(|text| text.trim().to_owned())
}
