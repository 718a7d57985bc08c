//! Accessibility trees as plain data: nodes, outlines, diffs and selectors.
