//! Reads a flow and the flows that it calls, and checks that they fit together.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use deskhand_desktop::{Code, Error, Result, recording::MAX_STEPS};
use deskhand_tree::text::{quote_start, quote_unless_plain};

use super::{Place, Plan, Scope, place};
use crate::{Call, Entry, Flow, Step, Stored, placeholders, store};

/// How deep flows may call each other.
const MAX_DEPTH: usize = 8;

impl Plan {
    /// Fails on whatever can be found wrong without values, and names its file and line.
    pub fn load(file: &Path) -> Result<Self> {
        let mut loader = Loader {
            plan: Self {
                flows: vec![Stored::load(file)?],
                scopes: Vec::new(),
                places: Vec::new(),
            },
            files: vec![fs::canonicalize(file)?],
            open: Vec::new(),
            savers: BTreeMap::new(),
        };
        loader.add_scope(0, None, Vec::new())?;
        Ok(loader.plan)
    }
}

struct Loader {
    plan: Plan,
    /// The real path of each of the plan's flows.
    files: Vec<PathBuf>,
    /// The flows that have begun and not ended, outermost first.
    open: Vec<usize>,
    /// The flow that saves each value.
    savers: BTreeMap<String, usize>,
}

impl Loader {
    /// Adds one run of a flow. Returns the names of the values that it saves, also through others.
    fn add_scope(
        &mut self,
        flow: usize,
        caller: Option<(usize, Call)>,
        numbers: Vec<usize>,
    ) -> Result<BTreeSet<String>> {
        let (scope, start) = (self.plan.scopes.len(), self.plan.places.len());
        self.plan.scopes.push(Scope {
            flow,
            caller,
            numbers: numbers.clone(),
            places: start..start,
        });
        self.open.push(flow);
        let Flow {
            steps, parameters, ..
        } = self.plan.flows[flow].flow.clone();
        let mut saved = BTreeSet::new();
        for (index, entry) in steps.into_iter().enumerate() {
            let here = place(&self.plan.flows[flow], index);
            let refuse = |cause: String| Error::new(Code::InvalidFile, format!("{here}: {cause}"));
            let is_unknown =
                |name: &String| !parameters.contains_key(name) && !saved.contains(name);
            if let Some(name) = entry.parameters().into_iter().find(is_unknown) {
                return Err(refuse(format!(
                    "{} is not under [parameters], and no earlier step saves it; \
                     add it there, or write $${{ for a plain ${{",
                    quote_start(&name, 64)
                )));
            }
            match entry {
                Entry::Step(step) => {
                    self.check_step(flow, &step).map_err(refuse)?;
                    saved.extend(step.checks.save_as);
                    self.plan.places.push(Place { scope, index });
                }
                Entry::Call(call) => {
                    let called = self.called(flow, &call).map_err(refuse)?;
                    let numbers = [&numbers[..], &[index + 1]].concat();
                    saved.extend(self.add_scope(called, Some((scope, call)), numbers)?);
                }
            }
            if let Some(name) = saved.iter().find(|it| parameters.contains_key(*it)) {
                return Err(refuse(format!(
                    "it saves a value as {name}, which is a parameter; rename one of them"
                )));
            }
        }
        self.open.pop();
        self.plan.scopes[scope].places.end = self.plan.places.len();
        Ok(saved)
    }

    fn check_step(&mut self, flow: usize, step: &Step) -> std::result::Result<(), String> {
        let stored = &self.plan.flows[flow];
        if self.plan.places.len() == MAX_STEPS {
            return Err(format!(
                "with the flows that it runs, a flow has at most {MAX_STEPS} steps"
            ));
        }
        if (step.checks.context.as_ref()).is_some_and(|name| stored.contexts.get(name).is_none()) {
            return Err(format!(
                "this step's context is not in {}.context.json. Put that file beside the flow, \
                 or remove the step's `context` line to go by its selector alone",
                stored.name()
            ));
        }
        let Some(name) = &step.checks.save_as else {
            return Ok(());
        };
        match *self.savers.entry(name.clone()).or_insert(flow) {
            saver if saver == flow => Ok(()),
            saver => Err(format!(
                "{} saves a value as {name} too; rename one of them",
                self.name(saver)
            )),
        }
    }

    /// Reads the flow that a step calls, unless it is read already, and checks the call.
    fn called(&mut self, caller: usize, call: &Call) -> std::result::Result<usize, String> {
        let file = store::file_called(&self.plan.flows[caller].file, &call.flow);
        let file = file.map_err(|error| error.message)?;
        let real = fs::canonicalize(&file).unwrap_or_else(|_| file.clone());
        let called = match self.files.iter().position(|it| *it == real) {
            Some(known) => known,
            None => {
                let stored = Stored::load(&file).map_err(|error| error.message)?;
                self.plan.flows.push(stored);
                self.files.push(real);
                self.files.len() - 1
            }
        };
        if let Some(start) = self.open.iter().position(|it| *it == called) {
            let cycle = self.open[start..].iter().chain([&called]);
            let cycle = Vec::from_iter(cycle.map(|it| self.name(*it))).join(" > ");
            return Err(format!("the flows run each other in a cycle: {cycle}"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("flows may run each other only {MAX_DEPTH} deep"));
        }
        self.check_arguments(caller, called, call)?;
        Ok(called)
    }

    fn check_arguments(
        &self,
        caller: usize,
        called: usize,
        call: &Call,
    ) -> std::result::Result<(), String> {
        let [outer, inner] = [caller, called].map(|it| &self.plan.flows[it].flow.parameters);
        let flow = self.name(called);
        if let Some(name) = call.set.keys().find(|it| !inner.contains_key(*it)) {
            return Err(format!("{flow} has no parameter {}", quote_start(name, 64)));
        }
        for (name, parameter) in inner {
            let Some(template) = call.set.get(name) else {
                if parameter.default.is_some() {
                    continue;
                }
                return Err(format!(
                    "{flow} needs a value for {name}; give this step `set.{name} = \"${{{name}}}\"`"
                ));
            };
            let is_public = |it: &String| outer.get(it).is_some_and(|it| !it.secret);
            let public = placeholders::names(template).into_iter().find(is_public);
            if let Some(public) = public.filter(|_| parameter.secret) {
                return Err(format!(
                    "{flow} keeps {name} secret, so write `{public} = {{ secret = true }}` under [parameters]"
                ));
            }
        }
        Ok(())
    }

    fn name(&self, flow: usize) -> String {
        quote_unless_plain(&self.plan.flows[flow].name())
    }
}
