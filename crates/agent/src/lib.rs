//! The ACP client, conversations and their store.
