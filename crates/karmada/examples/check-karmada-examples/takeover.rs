//! Takes over what upstream's operator really installed.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use windlass_karmada::tarball::{Bundle, Conversion, Tarball};
use windlass_runtime::Timestamp;

use crate::{
    documents, ensure_at_rest,
    openssl::{LEAVES, Pki},
    world::{World, days},
};

/// The world's control plane node.
const NODE: &str = "192.0.2.2";

pub fn check(recorded: &Path, crds: Arc<Bundle>) -> Result<()> {
    let pki = Pki::generate(NODE)?;
    let before = load(recorded, &pki, crds)?;
    let mut world = before.clone();
    ensure_untouched(&before, &mut world)?;
    ensure!(world.condition("Adopted") == "True/TakenOver", "it does not count as adopted");
    ensure_untouched(&before, world.annotate("apply-all-fields", "true")).context("after opting in")?;
    ensure_differences_show(&before)?;
    ensure_renewal(&before, &pki).context("renewing")?;
    println!("Karmada: took over the recorded objects unchanged, and renewed their certificates");
    Ok(())
}

/// With the blanks filled, and all pods ready.
fn load(recorded: &Path, pki: &Pki, crds: Arc<Bundle>) -> Result<World> {
    let mut host = documents(&recorded.join("host.yaml"))?;
    let mut world = World::with(host.remove(0));
    world.now = Timestamp::now();
    let port = host.iter().find_map(|it| it["spec"]["ports"][0]["nodePort"].as_i64());
    let kubeconfig = pki.kubeconfig(&format!("https://{NODE}:{}", port.context("there is no node port")?))?;
    for mut object in host {
        for (name, value) in object.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
            *value = match &**name {
                "karmada.config" => kubeconfig.clone(),
                _ => pki.file(&name.replace("tls.", "karmada."))?,
            };
        }
        world.local.put(object);
    }
    world.api.put(json!({"kind": "Namespace", "metadata": {"name": "karmada-system"}}));
    let bundle = format!(r#""caBundle":{}"#, pki.file("ca.crt")?);
    for object in documents(&recorded.join("karmada-api.yaml"))? {
        world.api.put(object.to_string().replace(r#""caBundle":"""#, &bundle).parse()?);
    }
    // The recording leaves the CRDs out.
    let authority = world.file("cert", "ca.crt");
    let conversion =
        Conversion { service: "karmada-webhook", namespace: "karmada-system", authority: &authority };
    for (name, _) in crds.digests(&conversion) {
        world.api.put(crds.render(name, &conversion).context("cannot render a CRD")?);
    }
    world.tarball = Tarball::Ready(crds);
    world.roll_out();
    Ok(world)
}

fn ensure_untouched(before: &World, world: &mut World) -> Result<()> {
    while world.pass() || world.roll_out() {
        ensure!(
            world.condition("Ready") == "True/Completed",
            "it stopped being Ready: {}",
            world.message("Ready")
        );
        ensure!(world.log.len() < 1000, "it keeps writing: {}", world.last_plan);
    }
    ensure_at_rest(world)?;
    ensure!(world.events.is_empty(), "it warned: {:?}", world.events);
    for (old, new) in [(&before.local, &world.local), (&before.api, &world.api)] {
        for id in old.objects.keys().chain(new.objects.keys()) {
            let difference = json_patch::diff(&substance(old.get(id)), &substance(new.get(id)));
            let paths = Vec::from_iter(difference.iter().map(|operation| operation.path().as_str()));
            ensure!(paths.is_empty(), "{id} changed at {paths:?}");
        }
    }
    Ok(())
}

/// All but the status, what the server counts, and our receipt.
fn substance(object: &Value) -> Value {
    let mut object = object.clone();
    let metadata = json!({"generation": null, "resourceVersion": null, "annotations": {
        "windlass.dev/applied": null,
        "windlass.dev/apply-all-fields": null,
    }});
    json_patch::merge(&mut object, &json!({"status": null, "metadata": metadata}));
    object
}

/// That nothing differed means something only if a difference would have shown.
fn ensure_differences_show(before: &World) -> Result<()> {
    let mut world = before.clone();
    world.tamper("Deployment/scheduler", "spec: {template: {spec: {priorityClassName: other}}}");
    world.tamper("Service/webhook", "spec: {selector: {other: label}}").settle();
    let count = world.message("SpecApplied").matches("differed from the spec at the takeover").count();
    ensure!(count == 2, "of two differences, {count} showed");
    Ok(())
}

fn ensure_renewal(before: &World, pki: &Pki) -> Result<()> {
    let mut world = before.clone();
    ensure_at_rest(world.settle().run_for(days(400)))?;
    ensure!(world.roots() == before.roots(), "a CA or a key changed");
    ensure!(!world.take_restarts().contains(&"etcd".into()), "etcd restarted");
    for [pair, issuer, _, purposes] in LEAVES {
        let (old, new) = (before.certificate(pair), world.certificate(pair));
        ensure!(
            new.subject() == old.subject() && new.names() == old.names(),
            "{pair}.crt says something else"
        );
        pki.verify(new.pem(), issuer, purposes, world.now.as_second())?;
    }
    Ok(())
}
