//! The desktop service and its client: operations, refs, policy and flows.
