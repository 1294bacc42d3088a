use k8s_openapi::{ByteString, DeepMerge};
use serde_json::{Value, json};
use windlass_runtime::{Key, Object, Write};

use super::{NOW, view};
use crate::boot::{
    BOOT_IMAGE, Writes,
    machine_sets::plan::{Observed, plan},
    stream::Stream,
};

const ARCHITECTURE: &str = "capacity.cluster-autoscaler.kubernetes.io/labels";
const STOCK: &str = "projects/rhcos-cloud/global/images/old";

fn stream(release: Option<&str>) -> Result<Stream, String> {
    let images = |name: &str| {
        let aws = json!({"regions": {"north": {"image": format!("ami-{name}")}}});
        json!({"images": {"aws": aws, "gcp": {"project": "rhcos-cloud", "name": name}}})
    };
    let stream = json!({"architectures": {"x86_64": images("intel"), "aarch64": images("arm")}});
    let map = json!({"metadata": {"name": "map"}, "data": {"stream": stream.to_string(), "releaseVersion": "4.19.0"}});
    Stream::read(&view(&map), release, true)
}

fn machine_set(mut provider: Value, metadata: Value) -> Value {
    provider["userDataSecret"] = json!({"name": "user-data"});
    let mut set = json!({
        "metadata": {"name": "set", "annotations": {ARCHITECTURE: "a=b, kubernetes.io/arch=arm64"}},
        "spec": {"template": {"spec": {"providerSpec": {"value": provider}}}},
    });
    set["metadata"].merge_from(metadata);
    set
}

fn on_aws(ami: &str, region: &str) -> Value {
    let provider =
        json!({"kind": "AWSMachineProviderConfig", "ami": {"id": ami}, "placement": {"region": region}});
    machine_set(provider, json!({"annotations": {BOOT_IMAGE: "ami-ours"}}))
}

fn on_gcp(image: &str, metadata: Value) -> Value {
    let disks = json!([{"image": "data"}, {"boot": true, "image": image, "sizeGb": 100}]);
    machine_set(json!({"kind": "GCPMachineProviderSpec", "disks": disks}), metadata)
}

fn observed(set: &Value, selection: Value, stub: Value) -> Observed {
    let managers =
        json!([{"resource": "machinesets", "apiGroup": "machine.openshift.io", "selection": selection}]);
    let secret =
        json!({"metadata": {"name": "user-data"}, "data": {"userData": ByteString(stub.to_string().into())}});
    Observed {
        configuration: view(
            &json!({"metadata": {"name": "cluster"}, "spec": {"managedBootImages": {"machineManagers": managers}}}),
        ),
        sets: vec![view(set)],
        stream: stream(None),
        user_data: [("user-data".into(), Object::from_json(&secret).unwrap())].into(),
        written: Writes::default(),
    }
}

fn opted_in(set: &Value) -> Observed {
    observed(set, json!({"mode": "All"}), json!({"ignition": {"version": "3.2.0"}}))
}

/// Each patch's kind and body, in order.
fn patches(observed: &Observed) -> Vec<(String, Value)> {
    let patch = |write: &Write| match write {
        Write::Patch(patch) => (patch.target.kind.name().to_owned(), patch.body.clone()),
        _ => panic!("only patches are expected"),
    };
    plan(observed, NOW).writes().map(patch).collect()
}

#[track_caller]
fn assert_untouched(observed: &Observed, words: &str) {
    let [(kind, status)] = &patches(observed)[..] else { panic!("{}", plan(observed, NOW)) };
    assert!(kind == "MachineConfiguration" && status.to_string().contains(words), "{status}");
}

#[test]
fn a_set_gets_the_image_for_its_cloud_and_architecture() {
    let provider =
        |set| patches(&opted_in(&set))[0].1["spec"]["template"]["spec"]["providerSpec"]["value"].clone();

    assert_eq!(provider(on_aws("ami-ours", "north")), json!({"ami": {"id": "ami-arm"}}));
    let boot = json!({"boot": true, "image": "projects/rhcos-cloud/global/images/arm", "sizeGb": 100});
    assert_eq!(provider(on_gcp(STOCK, json!({}))), json!({"disks": [{"image": "data"}, boot]}));
}

#[test]
fn a_set_that_is_not_ours_to_change_is_named_and_left() {
    let mut windows = on_gcp(STOCK, json!({}));
    windows["spec"]["template"]["metadata"] = json!({"labels": {"machine.openshift.io/os-id": "Windows"}});
    let owner = json!({"ownerReferences": [{"apiVersion": "v1", "kind": "Other", "name": "a", "uid": "1"}]});
    for (set, words) in [
        (on_aws("ami-custom", "north"), "set has a custom image"),
        (on_gcp("projects/mine/global/images/a", json!({})), "set has a custom image"),
        (on_gcp(STOCK, owner), "set has an owner"),
        (windows, "set runs Windows"),
        (on_aws("ami-ours", "south"), "the stream has no AMI for aarch64"),
        (on_gcp(STOCK, json!({"annotations": {ARCHITECTURE: "a=b"}})), "has no kubernetes.io/arch"),
    ] {
        assert_untouched(&opted_in(&set), words);
    }
}

#[test]
fn nothing_changes_without_opting_in_on_another_releases_stream_or_in_a_fight() {
    let set = on_aws("ami-ours", "north");
    let partial =
        json!({"mode": "Partial", "partial": {"machineResourceSelector": {"matchLabels": {"a": "b"}}}});
    for selection in [json!({"mode": "None"}), partial] {
        assert_untouched(&observed(&set, selection, json!({})), "0 of 0 MachineSets");
    }
    assert_untouched(&Observed { stream: stream(Some("4.20.0")), ..opted_in(&set) }, "it is for 4.19.0");
    let written = Writes([(Key::from("set"), ("ami-arm".into(), 3))].into());
    assert_untouched(&Observed { written, ..opted_in(&set) }, "another writer has undone ami-arm 3 times");
}

#[test]
fn a_stub_of_version_2_is_lifted_first_unless_that_would_lose_something() {
    let (set, sources) = (on_gcp(STOCK, json!({})), json!([{"source": "https://config.test"}]));
    let mut stub = json!({"ignition": {"version": "2.2.0", "config": {"append": sources}}, "storage": {}});

    let written = patches(&observed(&set, json!({"mode": "All"}), stub.clone()));

    assert_eq!(
        Vec::from_iter(written.iter().map(|it| &it.0)),
        ["Secret", "MachineSet", "MachineConfiguration"]
    );
    let ByteString(lifted) = serde_json::from_value(written[0].1["data"]["userData"].clone()).unwrap();
    let expected = json!({"ignition": {"version": "3.5.0", "config": {"merge": sources}}});
    assert_eq!(serde_json::from_slice::<Value>(&lifted).unwrap(), expected);

    stub["storage"] = json!({"files": [{"path": "/etc/a"}]});
    assert_untouched(&observed(&set, json!({"mode": "All"}), stub), "convert it to version 3");
}
