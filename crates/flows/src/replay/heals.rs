//! Stores what a step has healed to.

use deskhand_desktop::Result;

use super::Prepared;
use crate::{
    PastHeal, Plan,
    arguments::{set_targets, targets},
    context::{self, Context, except_named_by},
    locate::Located,
    subjects::Digests,
};

/// Writes the healed targets to the step's flow, and the live tree as its new context.
pub(super) fn store(
    plan: &mut Plan,
    prepared: &Prepared,
    mut context: Context,
    located: Located,
) -> Result<()> {
    let mut step = plan.step(prepared.at).clone();
    set_targets(&mut step.operation, located.written);
    context.targets = targets(&step.operation);
    let salt = context.salt.clone().map_or_else(context::random_hex, Ok)?;
    context.subjects = Some(context.subjects(&salt));
    // The user has said that this is the record that the step is for.
    if prepared.rules.accept && !located.subjects.is_empty() {
        let digests = Digests::new(&salt, &prepared.variables.values);
        let sealed = located.subjects.iter().map(|it| digests.seal(it, &[]));
        context.subjects = Some(sealed.collect());
    }
    context.salt = Some(salt);
    context
        .history
        .extend(located.heals.into_iter().map(|heal| PastHeal {
            at: jiff::Timestamp::now(),
            was: heal.was,
            now: heal.now.unwrap_or_default(),
            evidence: heal.evidence,
        }));
    if context.can_heal() {
        (context.tree, context.paths) = (located.tree, located.paths);
    }
    let entered = except_named_by(&context.targets, &prepared.entered);
    context::insert_placeholders(&mut context.tree, &entered);
    let (stored, index) = plan.stored_mut(prepared.at);
    step.checks.context = Some(stored.contexts.add(context, &step.operation)?);
    stored.update(index, step)
}
