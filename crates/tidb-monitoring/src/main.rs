fn main() -> std::process::ExitCode {
    windlass_runtime::main::<windlass_tidb_monitoring::Cli>()
}
