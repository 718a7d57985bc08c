//! `flow check`: finds what is wrong with a flow without acting.

use deskhand_desktop::{Operation, Result};

use crate::{
    Plan, Values,
    behavior::{Behavior, has_target},
    plan::{STAND_IN, Variables},
};

impl Plan {
    /// Checks each step's arguments, and returns remarks on steps that may not do what was meant. A
    /// parameter that has no value is taken to fit.
    pub fn check(&self, given: &Values) -> Result<Vec<String>> {
        let flow = &self.main().flow;
        let open = flow
            .parameters
            .iter()
            .filter(|(_, it)| it.default.is_none());
        let mut values = Values::from_iter(open.map(|(name, _)| (name.clone(), STAND_IN.into())));
        values.extend(given.clone());
        self.validate(&Variables {
            values: flow.values(&values)?,
            ..Variables::default()
        })?;

        let mut remarks = Vec::new();
        for (at, step) in self.steps() {
            let (operation, checks) = (&step.operation, &step.checks);
            if checks.optional && !has_target(operation) && checks.context.is_none() {
                let remark = "it has no target that could be absent, so `optional` changes nothing";
                remarks.push(format!("{}: {remark}", self.place(at)));
            }
        }
        let required = self.steps().filter(|(_, step)| !step.checks.optional);
        let acting = required.filter(|(_, step)| {
            !step.operation.only_looks() || matches!(step.operation, Operation::Wait(_))
        });
        if let Some((at, step)) = acting.last()
            && Behavior::of(&step.operation).presses
            && !step.checks.expects_text()
            && step.checks.expect_checked.is_none()
            && step.checks.expect_gone.is_empty()
        {
            let remark =
                "no message tells that it has worked; give it an `expect` with the app's message";
            remarks.push(format!("{}: {remark}", self.place(at)));
        }
        Ok(remarks)
    }
}
