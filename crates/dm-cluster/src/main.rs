fn main() -> std::process::ExitCode {
    windlass_tidb_members::main::<windlass_dm_cluster::Cli>()
}
