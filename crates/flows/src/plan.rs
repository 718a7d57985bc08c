//! A flow together with the flows that it runs, laid out as one list of steps.

mod commits;
mod load;

use std::{collections::BTreeSet, ops::Range};

use deskhand_desktop::{Code, Error, Result, recording::conceal};

pub(crate) use commits::Stake;

use crate::{Call, Step, Stored, Values, behavior::has_target, placeholders};

/// A flow that is ready to run. All its files are read, and each placeholder has a source.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Each file once. The first is the flow that was asked for.
    flows: Vec<Stored>,
    scopes: Vec<Scope>,
    /// The steps in the order in which they run. The other methods take a position in this list.
    places: Vec<Place>,
}

/// One run of a flow: the outermost one, or one that a step calls.
#[derive(Clone, Debug)]
struct Scope {
    flow: usize,
    /// The scope of the calling step, and that step.
    caller: Option<(usize, Call)>,
    /// The numbers of the calling steps, outermost first.
    numbers: Vec<usize>,
    places: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    scope: usize,
    /// Which `[[step]]` of that scope's flow.
    index: usize,
}

/// The values that fill a step's placeholders.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    pub values: Values,
    /// The names of those that come from a row or an app. They are only ever text.
    pub data: BTreeSet<String>,
}

impl Variables {
    /// Adds the values that steps have saved, except under the name of a parameter.
    pub fn with_saved(mut self, saved: &Values) -> Self {
        for (name, value) in saved {
            if !self.values.contains_key(name) {
                self.values.insert(name.clone(), value.clone());
                self.data.insert(name.clone());
            }
        }
        self
    }

    /// Whether data would bring a tab or a line break into this text.
    pub fn has_keys(&self, template: &str) -> bool {
        let has = |name: &String| {
            self.data.contains(name) && self.values[name].contains(['\t', '\n', '\r'])
        };
        placeholders::names(template).iter().any(has)
    }

    pub fn has_data(&self, template: &str) -> bool {
        (placeholders::names(template).iter()).any(|name| self.data.contains(name))
    }
}

impl Plan {
    /// The flow that was asked for.
    pub fn main(&self) -> &Stored {
        &self.flows[0]
    }

    pub fn step_count(&self) -> usize {
        self.places.len()
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        (0..self.places.len()).map(|at| (at, self.step(at)))
    }

    pub(crate) fn step(&self, at: usize) -> &Step {
        let entry = &self.stored(at).flow.steps[self.places[at].index];
        entry.step().expect("a call has no place of its own")
    }

    /// The flow that a step stands in.
    pub(crate) fn stored(&self, at: usize) -> &Stored {
        &self.flows[self.scopes[self.scope(at)].flow]
    }

    /// The same, to store a heal in, with the step's index there.
    pub(crate) fn stored_mut(&mut self, at: usize) -> (&mut Stored, usize) {
        let Place { scope, index } = self.places[at];
        (&mut self.flows[self.scopes[scope].flow], index)
    }

    /// Tells one run of a called flow from another.
    pub(crate) fn scope(&self, at: usize) -> usize {
        self.places[at].scope
    }

    /// The numbers of the steps that call a step's flow, outermost first, and then its own.
    pub(crate) fn numbers(&self, at: usize) -> Vec<usize> {
        let Place { scope, index } = self.places[at];
        [&self.scopes[scope].numbers[..], &[index + 1]].concat()
    }

    /// The scope of a step, and then those that it is called from.
    fn lineage(&self, at: usize) -> impl Iterator<Item = &Scope> {
        let caller = |scope: &&Scope| Some(&self.scopes[scope.caller.as_ref()?.0]);
        std::iter::successors(Some(&self.scopes[self.scope(at)]), caller)
    }

    /// The app of a step that names none. `instead` takes the place of the outermost flow's.
    pub(crate) fn app(&self, at: usize, instead: Option<&String>) -> Option<String> {
        let mut apps = self.lineage(at).map(|it| &self.flows[it.flow].flow.app);
        let own = apps.find_map(Option::as_ref);
        let is_main = own == self.main().flow.app.as_ref();
        instead.filter(|_| is_main).or(own).cloned()
    }

    /// The steps that are passed over if this one finds no target: itself if it is optional, or the
    /// rest of an optional call whose first target it has.
    pub(crate) fn optional_from(&self, at: usize) -> Option<Range<usize>> {
        let is_first_target = |scope: &&Scope| {
            let has_one = |at: &usize| {
                let step = self.step(*at);
                has_target(&step.operation) && !step.checks.optional
            };
            (scope.caller.as_ref()).is_some_and(|(_, call)| call.optional)
                && scope.places.clone().find(has_one) == Some(at)
        };
        let call = self.lineage(at).filter(is_first_target).last();
        (call.map(|scope| at..scope.places.end))
            .or_else(|| self.step(at).checks.optional.then_some(at..at + 1))
    }

    /// The names under which steps save values, in the order of those steps.
    pub(crate) fn saved_names(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let names = self.steps().filter_map(|(_, it)| it.checks.save_as.clone());
        names.filter(|name| seen.insert(name.clone())).collect()
    }

    /// The parameters of a step's flow, given those of the outermost one.
    pub(crate) fn parameters(&self, at: usize, given: &Variables, saved: &Values) -> Variables {
        self.parameters_of(&self.scopes[self.scope(at)], given, saved)
    }

    fn parameters_of(&self, scope: &Scope, given: &Variables, saved: &Values) -> Variables {
        let Some((caller, call)) = &scope.caller else {
            return given.clone();
        };
        let outer = (self.parameters_of(&self.scopes[*caller], given, saved)).with_saved(saved);
        let mut own = Variables::default();
        for (name, parameter) in &self.flows[scope.flow].flow.parameters {
            let template = call.set.get(name);
            if template.is_some_and(|it| outer.has_data(it)) {
                own.data.insert(name.clone());
            }
            let fill = |text: &String| placeholders::fill(text, |it| outer.values.get(it).cloned());
            let value = template.map(fill).or_else(|| parameter.default.clone());
            own.values.insert(name.clone(), value.unwrap_or_default());
        }
        own
    }

    /// A step's variables before anything has run, with a stand-in for each saved value.
    pub(crate) fn variables_ahead(&self, at: usize, given: &Variables) -> Variables {
        let names = self.saved_names().into_iter();
        let saved = Values::from_iter(names.map(|name| (name, STAND_IN.into())));
        self.parameters(at, given, &saved).with_saved(&saved)
    }

    /// The values of the secret parameters of all its flows.
    pub(crate) fn secrets(&self, given: &Variables) -> Vec<String> {
        let of_scope = |scope: &Scope| {
            let declared = &self.flows[scope.flow].flow.parameters;
            let values = self.parameters_of(scope, given, &Values::new()).values;
            let is_secret = move |name: &String| declared.get(name).is_some_and(|it| it.secret);
            (values.into_iter()).filter_map(move |(name, value)| is_secret(&name).then_some(value))
        };
        self.scopes.iter().flat_map(of_scope).collect()
    }

    /// Finds a step whose arguments would be bad with these values, and so stop the flow half way.
    pub(crate) fn validate(&self, given: &Variables) -> Result<()> {
        let (mut scope, mut variables) = (None, Variables::default());
        for (at, step) in self.steps() {
            if scope.replace(self.scope(at)) != Some(self.scope(at)) {
                variables = self.variables_ahead(at, given);
            }
            if let Err(mut error) = step.with_values(&variables) {
                conceal(&mut error.message, &self.secrets(given));
                return Err(self.error_at(at, error.code, &error.message));
            }
        }
        Ok(())
    }

    /// Names a step's file, line and number.
    pub(crate) fn place(&self, at: usize) -> String {
        place(self.stored(at), self.places[at].index)
    }

    fn error_at(&self, at: usize, code: Code, cause: &str) -> Error {
        Error::new(code, format!("{}: {cause}", self.place(at)))
    }
}

/// Fits wherever a value may stand: in a name, a position, a cell's address or a check box.
pub(crate) const STAND_IN: &str = "1";

fn place(stored: &Stored, index: usize) -> String {
    let (file, line) = (stored.file.display(), stored.flow.steps[index].line());
    format!("{file}, line {line}, step {}", index + 1)
}

#[cfg(test)]
pub(crate) mod tests;
