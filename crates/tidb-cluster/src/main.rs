fn main() -> std::process::ExitCode {
    windlass_tidb_members::main::<windlass_tidb_cluster::Cli>()
}
