//! The part of Kubernetes' defaults that upstream writes into templates.

use serde_json::{Value, json};

use super::fill::{each, fill, fill_at, part};
use crate::encoding::Quantity;

const FILE_MODE: i32 = 0o644;
const PROBE_TIMINGS: [(&str, i32); 4] =
    [("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)];

pub(super) fn template(template: &mut Value) {
    let Some(spec) = part(template, "spec") else { return };
    fill(spec, "dnsPolicy", "ClusterFirst");
    fill(spec, "restartPolicy", "Always");
    fill(spec, "schedulerName", "default-scheduler");
    fill(spec, "securityContext", json!({}));
    fill(spec, "terminationGracePeriodSeconds", 30);
    round_quantities(spec, "/overhead");
    volumes(spec);
    // Unlike Kubernetes, whatever the tag: so the policy stays the same when the image changes in place.
    each(spec, "containers").for_each(|main| fill(main, "imagePullPolicy", "Always"));
    for list in ["initContainers", "containers"] {
        for item in each(spec, list) {
            container(item);
            probe(item, "startupProbe");
        }
    }
}

pub(super) fn claim(claim: &mut Value) {
    if let Some(status) = part(claim, "status") {
        fill(status, "phase", "Pending");
    }
    for path in ["/spec/resources/limits", "/spec/resources/requests", "/status/capacity"] {
        round_quantities(claim, path);
    }
}

/// The defaults that a sidecar shares with a template's container, which leave out the startup probe.
pub fn container(container: &mut Value) {
    let is_latest = follows_latest(container["image"].as_str().unwrap_or_default());
    fill(container, "imagePullPolicy", if is_latest { "Always" } else { "IfNotPresent" });
    fill(container, "terminationMessagePath", "/dev/termination-log");
    fill(container, "terminationMessagePolicy", "File");
    each(container, "ports").for_each(|port| fill(port, "protocol", "TCP"));
    each(container, "env").for_each(|variable| fill_at(variable, "/valueFrom/fieldRef", "apiVersion", "v1"));
    round_quantities(container, "/resources/limits");
    round_quantities(container, "/resources/requests");
    probe(container, "livenessProbe");
    probe(container, "readinessProbe");
    http_get(container, "/lifecycle/postStart/httpGet");
    http_get(container, "/lifecycle/preStop/httpGet");
}

/// The defaults of the `volumes` in the spec of a pod or a SidecarSet.
pub fn volumes(spec: &mut Value) {
    for volume in each(spec, "volumes") {
        if volume
            .as_object()
            .is_some_and(|fields| fields.iter().all(|(key, source)| key == "name" || source.is_null()))
        {
            fill(volume, "emptyDir", json!({}));
        }
        fill_at(volume, "/hostPath", "type", "");
        for source in ["/secret", "/configMap", "/downwardAPI", "/projected"] {
            fill_at(volume, source, "defaultMode", FILE_MODE);
        }
        downward_api(volume);
        for source in volume.get_mut("projected").into_iter().flat_map(|projected| each(projected, "sources"))
        {
            downward_api(source);
            fill_at(source, "/serviceAccountToken", "expirationSeconds", 3600);
        }
    }
}

fn downward_api(source: &mut Value) {
    for file in source.get_mut("downwardAPI").into_iter().flat_map(|files| each(files, "items")) {
        fill_at(file, "/fieldRef", "apiVersion", "v1");
    }
}

fn probe(container: &mut Value, key: &str) {
    let Some(probe) = container.get_mut(key).filter(|probe| probe.is_object()) else { return };
    for (timing, default) in PROBE_TIMINGS {
        if probe[timing].is_null() || probe[timing] == 0 {
            probe[timing] = default.into();
        }
    }
    http_get(probe, "/httpGet");
}

fn http_get(root: &mut Value, path: &str) {
    fill_at(root, path, "path", "/");
    fill_at(root, path, "scheme", "HTTP");
}

/// Kubernetes holds no resource finer than a thousandth.
fn round_quantities(root: &mut Value, path: &str) {
    for value in
        root.pointer_mut(path).and_then(Value::as_object_mut).into_iter().flat_map(|list| list.values_mut())
    {
        if let Some(rounded) = Quantity::read(value).and_then(|quantity| quantity.rounded_to_milli()) {
            *value = rounded.to_string().into();
        }
    }
}

/// Whether `image` is a well-formed name that has the tag `latest`, or neither tag nor digest.
fn follows_latest(image: &str) -> bool {
    let (named, digest) =
        image.split_once('@').map_or((image, None), |(named, digest)| (named, Some(digest)));
    let is_host =
        |first: &str| first.contains(['.', ':']) || first.contains(|c: char| c.is_ascii_uppercase());
    let path = named.split_once('/').filter(|(first, _)| is_host(first)).map_or(named, |(_, path)| path);
    let (repository, tag) =
        path.split_once(':').map_or((path, None), |(repository, tag)| (repository, Some(tag)));
    let is_word = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'))
    };
    repository.split('/').all(is_word) && tag.map_or(digest.is_none(), |tag| tag == "latest")
}
