//! `windlass-workloads`, with stand-ins for the scheduler and the kubelets.

mod budget;
mod cloneset;
mod daemonset;
mod forecast;
mod handover;
mod jobs;
mod program;
mod sidecarset;
mod statefulset;
mod webhooks;

const NONE: [&str; 0] = [];
