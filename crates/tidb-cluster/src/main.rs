use std::{path::Path, process::ExitCode};

fn main() -> ExitCode {
    let mut words = std::env::args_os();
    // Under this name it stands in for upstream's program, in Deployments that keep upstream's command.
    let is_named_discovery =
        words.next().is_some_and(|program| Path::new(&program).ends_with("tidb-discovery"));
    if is_named_discovery || words.next().is_some_and(|word| word == "discovery") {
        return windlass_tidb_cluster::discovery::main();
    }
    windlass_runtime::main::<windlass_tidb_cluster::Cli>()
}
