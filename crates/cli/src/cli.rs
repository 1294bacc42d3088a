//! The command line, and the exit codes.

use std::{path::Path, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    cluster::{self, Cluster, Connection},
    plan, screen,
    screen::Format,
    status, takeover, validate, why,
};

const EXAMPLES: &str = "\
Examples:
  windlass plan -f pool.yaml          What would applying this do?
  windlass why mcp/worker             What is it waiting for?
  windlass status --watch             How far is everything?
  windlass validate -R -f manifests/  Is this right? Needs no cluster
  windlass takeover check             Could Windlass replace the operators here?";

/// Shows what a change will do before you make it, and why one is stuck.
/// It changes nothing.
#[derive(Parser)]
#[command(name = "windlass", version, after_help = EXAMPLES, verbatim_doc_comment)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print json or yaml, for a program to read
    #[arg(
        short,
        long,
        global = true,
        value_name = "FORMAT",
        hide_possible_values = true,
        display_order = 50
    )]
    output: Option<Format>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// Show what applying manifests would do
    Plan(plan::Args),
    /// Show what an object is waiting for, and what would unblock it
    Why(why::Args),
    /// Show everything that Windlass manages
    Status(status::Args),
    /// Check manifests, with no cluster
    Validate(validate::Args),
    /// Prepare to replace an upstream operator
    #[command(subcommand)]
    Takeover(Takeover),
    /// Print the completion script for a shell
    Completion {
        /// bash, zsh, fish, elvish or powershell
        #[arg(hide_possible_values = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
enum Takeover {
    /// Show what Windlass would write, restart or leave unserved
    Check(takeover::Args),
}

/// As `kubectl diff` and `diff` have them, and one more.
#[derive(Clone, Copy)]
pub enum Exit {
    Nothing = 0,
    /// A change, a wait, a fault or an objection: whatever the command looks for.
    Found = 1,
    Error = 2,
    /// `--fail-on`.
    Forbidden = 3,
}

pub fn main() -> ExitCode {
    let called = std::env::args_os().next().unwrap_or_default();
    let is_plugin = Path::new(&called).file_name().is_some_and(|name| name == "kubectl-windlass");
    let command = Cli::command().bin_name(if is_plugin { "kubectl windlass" } else { "windlass" });
    let cli = Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|executor| {
        let outcome = executor.block_on(cli.run());
        executor.shutdown_background();
        outcome
    });
    let exit = outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", screen::one_line(&cluster::explain(&error)));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

impl Cli {
    async fn run(self) -> anyhow::Result<Exit> {
        let (cluster, format) = (Cluster::connect(&self.connection), self.output);
        match self.command {
            Command::Plan(args) => plan::run(args, cluster, format).await,
            Command::Why(args) => why::run(args, cluster, format).await,
            Command::Status(args) => status::run(args, &cluster.await?, format).await,
            Command::Validate(args) => validate::run(&args, format),
            Command::Takeover(Takeover::Check(args)) => takeover::run(args, &cluster.await?, format).await,
            Command::Completion { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "windlass", &mut script);
                screen::print(&String::from_utf8(script)?).map(|_| Exit::Nothing)
            }
        }
    }
}
