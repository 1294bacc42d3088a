use std::process::ExitCode;

fn main() -> ExitCode {
    windlass_runtime::main::<windlass_istio::Cli>()
}
