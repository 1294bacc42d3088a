//! Moves a pool's nodes to its rendered config, within the budget.
