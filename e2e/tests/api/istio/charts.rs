//! Where charts may come from, and helm's limits. `render` shares that code with the controller.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{Router, http::StatusCode, routing::get};
use windlass_e2e::binary;
use windlass_istio_stand_in::{HUB, OLD, archive, write_release};

use super::*;

/// The manifests, or the error.
async fn render(mesh: &Mesh, text: &str, flags: &str) -> Result<String, String> {
    let (file, mut command) = (mesh.folder.path().join("input.yaml"), Command::new(binary("istio")));
    fs::write(&file, text).unwrap();
    command.args(["render", "-f"]).arg(file);
    let output = tokio::process::Command::from(mesh.with_charts(command, flags)).output().await.unwrap();
    let [printed, logged] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success() || printed.is_empty(), "{printed}");
    if output.status.success() { Ok(printed) } else { Err(logged) }
}

fn resource(spec: &str) -> String {
    format!("kind: IstioOperator\nspec: {spec}\n")
}

#[tokio::test]
async fn render_reads_a_file_however_it_was_saved_and_names_what_is_wrong() {
    let mesh = Mesh::new().await;
    let plain = resource(&only_gateway("edge"));
    let expected = render(&mesh, &plain, "").await.unwrap();
    assert!(expected.contains(&format!("image: {HUB}/proxyv2:1.30.0")), "{expected}");
    let json: Value = serde_saphyr::from_str(&plain).unwrap();

    for saved in [
        format!("\u{feff}# Edge\n---\nkind: Namespace\n---\n{plain}---\n").replace('\n', "\r\n"),
        json!({"kind": "List", "items": [json]}).to_string(),
    ] {
        assert_eq!(render(&mesh, &saved, "").await.unwrap(), expected);
    }
    for (text, message) in [
        ("kind: Namespace".into(), "no object of the kind IstioOperator"),
        (plain.replace("spec", "sepc"), "sepc: unknown key"),
        (format!("{plain}---\n{plain}"), "twice"),
        (
            resource("{profile: small}"),
            r#"has no profile "small", only ["ambient", "default", "empty", "minimal"]"#,
        ),
    ] {
        let error = render(&mesh, &text, "").await.unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[tokio::test]
async fn a_resource_reads_nothing_outside_the_folder_of_charts() {
    let mesh = Mesh::new().await;
    let outside = mesh.folder.path().join("outside");
    write_release(&outside, OLD).unwrap();
    symlink(&outside, mesh.charts.join("link")).unwrap();

    for root in [outside.to_str().unwrap(), "../outside", "link", "/nowhere"] {
        for (key, rest) in [("installPackagePath", ""), ("profile", "/profiles/empty.yaml")] {
            let spec = format!("{{{key}: {root}/{OLD}/manifests{rest}}}");
            let error = render(&mesh, &resource(&spec), "--force").await.unwrap_err();
            assert!(error.contains(&format!("spec.{key}: there is no")), "{error}");
        }
    }
    let inside = format!(
        "{{installPackagePath: {}/{OLD}/manifests, profile: {OLD}/manifests/profiles/minimal.yaml}}",
        mesh.charts.display()
    );
    assert!(render(&mesh, &resource(&inside), "").await.unwrap().contains(&format!("/pilot:{OLD}")));
}

#[tokio::test]
async fn a_helm_that_hangs_is_ended() {
    let mesh = Mesh::new().await;
    let helm = mesh.folder.path().join("hanging-helm");
    fs::write(&helm, "#!/bin/sh\nexec sleep 600\n").unwrap();
    fs::set_permissions(&helm, fs::Permissions::from_mode(0o755)).unwrap();

    let error =
        render(&mesh, &resource("{}"), &format!("--render-timeout=100ms --helm={}", helm.display())).await;

    assert!(error.unwrap_err().contains("spec.components.base: helm did not finish within --render-timeout"));
}

#[tokio::test]
async fn a_missing_version_is_downloaded_checked_and_kept() {
    let mesh = Mesh::new().await;
    let (source, is_up) = (mesh.folder.path().join("published"), Arc::new(AtomicBool::new(false)));
    write_release(&source, "1.25.0").unwrap();
    let (packed, checksum) = archive(&source, "1.25.0").unwrap();
    let (serving, sum) = (is_up.clone(), checksum.clone());
    let published =
        async move || if serving.load(Ordering::SeqCst) { Ok(sum) } else { Err(StatusCode::BAD_GATEWAY) };
    let routes = Router::new()
        .route("/1.25.0/istio-1.25.0-linux-amd64.tar.gz", get(async move || packed))
        .route("/1.25.0/istio-1.25.0-linux-amd64.tar.gz.sha256", get(published))
        .route("/1.26.0/istio-1.26.0-linux-amd64.tar.gz", get(async || "cut short"))
        .route("/1.26.0/istio-1.26.0-linux-amd64.tar.gz.sha256", get(async move || checksum));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let flags = format!("--download=true --releases-url=http://{}", listener.local_addr().unwrap());
    let server = tokio::spawn(axum::serve(listener, routes).into_future());
    let _controller = mesh.start(&flags).await;

    mesh.declare("edge", "1.25.0", &only_gateway("edge")).await;
    mesh.status("edge", "ERROR", ".sha256: the server answered 502").await;
    is_up.store(true, Ordering::SeqCst);
    mesh.healthy("edge").await;

    let text = resource(&only_gateway("edge"));
    let render = async |more: &str| render(&mesh, &text, &format!("{flags} --istio-version={more}")).await;
    assert!(render("1.26.0").await.unwrap_err().contains("not the one published beside it"));
    let pinned = format!("1.25.0 --release-checksums=1.25.0={}", "0".repeat(64));
    assert!(render(&pinned).await.unwrap_err().contains("not the one in --release-checksums"));
    is_up.store(false, Ordering::SeqCst);
    server.abort();
    assert!(render("1.25.0").await.unwrap().contains("proxyv2:1.25.0"));
}
