//! `cargo xtask cluster`: a cluster that stays up between commands.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};
use clap::Subcommand;
use windlass_cluster::{Cluster, ControlPlane};

#[derive(Subcommand)]
pub enum Action {
    /// Start three nodes, and print the path of the kubeconfig
    Up {
        /// Start only etcd and kube-apiserver, which needs neither root nor Docker
        #[arg(long)]
        api_only: bool,
    },
    /// Remove the cluster, or what a killed run left of it
    Down,
    /// Run a command with KUBECONFIG set, and kubectl and helm on PATH
    Exec {
        program: OsString,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run a command on a node, as root
    Node {
        node: String,
        program: String,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
}

pub fn run(action: Action, name: &str) -> Result<()> {
    match action {
        Action::Up { api_only: true } => println!("{}", ControlPlane::keep(name)?.display()),
        Action::Up { api_only: false } => {
            let mut cluster = Cluster::up(name)?;
            cluster.keep()?;
            eprintln!("{}", usage(&cluster, name));
            println!("{}", cluster.kubeconfig().display());
        }
        Action::Down => {
            Cluster::down(name)?;
            ControlPlane::stop_kept(name)?;
        }
        Action::Exec { program, args } => {
            let cluster = find(name)?;
            let path = env::var_os("PATH").unwrap_or_default();
            let path =
                env::join_paths(iter::once(cluster.programs().bin().into()).chain(env::split_paths(&path)))?;
            become_command(
                Command::new(program).args(args).env("KUBECONFIG", cluster.kubeconfig()).env("PATH", path),
            )?;
        }
        Action::Node { node, program, args } => {
            become_command(find(name)?.node(&node)?.command(&program)?.args(args))?
        }
    }
    Ok(())
}

pub fn find(name: &str) -> Result<Cluster> {
    Cluster::find(name)?
        .with_context(|| format!("cluster {name} is not up; start it with `cargo xtask cluster up`"))
}

/// Replaces this process, so that the command has the terminal, the signals and the exit code to itself.
fn become_command(command: &mut Command) -> Result<()> {
    Err(command.exec()).with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// How to use a cluster that has been left up.
pub fn usage(cluster: &Cluster, name: &str) -> String {
    let task = match name {
        crate::DEFAULT_CLUSTER => "cargo xtask cluster".to_owned(),
        _ => format!("cargo xtask cluster --name {name}"),
    };
    let [_, worker, _] = cluster.nodes();
    format!(
        "The cluster is up. To use it and to remove it:\n  \
         {task} exec kubectl get nodes\n  \
         {task} node {} systemctl status kubelet\n  \
         {task} down",
        worker.name
    )
}
