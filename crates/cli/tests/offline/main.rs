//! What the command does with no cluster.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod files;
mod validate;

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

fn run_as(program: impl AsRef<Path>, args: &str, input: &[u8]) -> (i32, String) {
    let mut command = Command::new(program.as_ref());
    command
        .args(args.split_whitespace())
        .env("KUBECONFIG", "/nonexistent")
        .env_remove("KUBERNETES_SERVICE_HOST");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It may have ended without reading.
    _ = child.stdin.take().unwrap().write_all(input);
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

fn run(args: &str, input: impl AsRef<[u8]>) -> (i32, String) {
    run_as(env!("CARGO_BIN_EXE_windlass"), args, input.as_ref())
}

/// As `line field`.
fn errors(input: impl AsRef<[u8]>) -> Vec<String> {
    let report: serde_json::Value = run("validate -f - -o json", input).1.parse().unwrap();
    let place =
        |error: &serde_json::Value| format!("{} {}", error["line"], error["field"].as_str().unwrap_or("-"));
    report["errors"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn every_help_page_fits_80_columns() {
    for command in ["", "plan", "why", "status", "validate", "takeover check", "completion"] {
        let (code, help) = run(&format!("{command} --help"), "");
        assert!(code == 0 && help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }
}

#[test]
fn as_a_plugin_it_calls_itself_kubectl_windlass() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("kubectl-windlass");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_windlass"), &link).unwrap();

    assert!(run_as(link, "plan --help", b"").1.contains("Usage: kubectl windlass plan"));
    assert!(run("completion bash", "").1.contains("--fail-on"));
}

#[test]
fn a_cluster_that_cannot_be_reached_gives_one_line() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let kubeconfig = tempfile::NamedTempFile::new().unwrap();
    let cluster = format!("clusters: [{{name: c, cluster: {{server: 'http://{closed}'}}}}]");
    std::fs::write(&kubeconfig, format!("{cluster}\ncontexts: [{{name: here, context: {{cluster: c}}}}]"))
        .unwrap();
    let flag = format!("--kubeconfig {}", kubeconfig.path().display());

    for (args, text) in [
        (
            format!("status {flag} --context here"),
            format!("error: cannot reach the cluster at {closed}: Connection refused"),
        ),
        (format!("why tc/db {flag} --context there"), "there".into()),
        ("takeover check".into(), "error: cannot use the kubeconfig".into()),
    ] {
        let (code, said) = run(&args, "");
        assert!(code == 2 && said.lines().count() == 1 && said.contains(&text), "{args}: {said}");
    }
}
