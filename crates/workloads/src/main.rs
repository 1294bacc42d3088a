use std::process::ExitCode;

use windlass_workloads::{Cli, handover};

fn main() -> ExitCode {
    handover::commands::main().unwrap_or_else(windlass_runtime::main::<Cli>)
}
