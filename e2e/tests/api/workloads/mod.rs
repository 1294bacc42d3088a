//! `windlass-workloads`, with stand-ins for the scheduler and the kubelets.

mod cloneset;
mod program;

const NONE: [&str; 0] = [];
