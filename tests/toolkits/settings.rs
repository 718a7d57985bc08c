//! `set`, `type` and `menu` reach the model of an app that hears only of what a user does.
