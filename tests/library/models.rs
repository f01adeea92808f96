//! Models by node, their animation and their loading.
