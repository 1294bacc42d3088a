//! `windlass-workloads`, with stand-ins for the scheduler and the kubelets.

mod cloneset;
mod handover;
mod program;
mod webhooks;
mod daemonset;
mod program;
mod statefulset;

const NONE: [&str; 0] = [];
