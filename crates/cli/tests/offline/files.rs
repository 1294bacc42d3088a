//! Files as people save them.

use proptest::{prelude::*, test_runner::RngSeed};

use super::{errors, run};

const CONFIG: &str = "\
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: motd # a comment
  labels: &role {machineconfiguration.openshift.io/role: worker}
  annotations: {<<: *role}
spec:
  config:
    ignition: {version: 3.5.0}
    storage:
      files:
        - {path: /etc/motd, mode: 0644, contents: {source: 'data:,hello'}}
  fips: maybe
";

#[test]
fn every_way_of_saving_a_file_gives_the_same_error_on_the_same_line() {
    let utf16 = Vec::from_iter(format!("\u{feff}{CONFIG}").encode_utf16().flat_map(u16::to_le_bytes));
    let crlf = CONFIG.replace('\n', "\r\n");

    for saved in [CONFIG.into(), format!("\u{feff}{crlf}").into_bytes(), utf16, CONFIG.trim_end().into()] {
        assert_eq!(errors(saved), ["13 spec.fips"]);
    }
}

#[test]
fn lines_count_through_empty_documents_lists_and_streams_of_json() {
    let indented = CONFIG.replace('\n', "\n    ");
    let json = "{\n\t\"apiVersion\": \"machineconfiguration.openshift.io/v1\",\n\t\"kind\": \"MachineConfig\",\n\t\
                \"metadata\": {\"name\": \"a\"},\n\t\"spec\": {\"fips\": 1}\n}\n";
    let typed =
        "apiVersion: pingcap.com/v1alpha1\nkind: BackupList\nitems:\n- metadata: {name: a}\n  spek: {}\n";

    assert_eq!(
        errors(format!("---\n# nothing\n---\nnull\n---\n{CONFIG}---\n{CONFIG}")),
        ["18 spec.fips", "32 spec.fips"]
    );
    assert_eq!(errors(format!("apiVersion: v1\nkind: List\nitems:\n  - {indented}")), ["16 spec.fips"]);
    assert_eq!(errors(json.repeat(2)), ["5 spec.fips", "11 spec.fips"]);
    assert_eq!(errors(typed), ["4 spec", "5 spek"]);
}

#[test]
fn what_readers_take_in_different_ways_is_refused_and_what_kubectl_lets_pass_is_not() {
    let valid = CONFIG.replace("maybe", "false");

    assert_eq!(
        errors(valid.replace("{<<: *role}", "{machineconfiguration.openshift.io/role: a, <<: *role}")),
        ["6 -"]
    );
    assert_eq!(errors(valid.repeat(2)), ["15 -"]);
    assert_eq!(errors("{apiVersion: v1, kind: List, items: 3}"), ["1 items"]);
    assert_eq!(errors(valid.replace("{<<: *role}", "{commit: 123e456, empty: }")), [""; 0]);
}

#[test]
fn an_octal_mode_is_read_as_one() {
    let with_mode = |mode| CONFIG.replace("0644", mode).replace("maybe", "false");

    assert_eq!(errors(with_mode("0777")), [""; 0]);
    assert_eq!(errors(with_mode("777")).len(), 1);
}

#[test]
fn a_folder_is_read_one_level_deep_unless_asked_and_a_broken_file_stops_no_other() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    for (name, text) in
        [("a.yml", "a: [1,\n"), ("b.yaml", CONFIG), ("notes.txt", "{"), ("inner/c.yaml", CONFIG)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let summary = |flags| run(&format!("validate {flags} -f {}", folder.path().display()), "").1;

    assert!(summary("").ends_with("1 object checked: 2 errors.\n"), "{}", summary(""));
    assert!(summary("-R").ends_with("2 objects checked: 3 errors.\n"));
}

#[test]
fn what_is_no_manifest_is_named_and_nothing_in_it_reaches_the_terminal_raw() {
    for (input, code, text) in [
        (&b""[..], 2, "there is no object"),
        (b"\xff\x00\xfe", 2, "neither UTF-8"),
        (b"just words", 1, "this is no Kubernetes object"),
        (b"kind: Backup", 1, "apiVersion: is required"),
        (b"{apiVersion: pingcap.com/v1alpha1, kind: Backup, metadata: {name: \"\\e[2J\"}}", 1, "\\u{1b}[2J"),
    ] {
        let said = run("validate -f -", input);
        assert!(said.0 == code && said.1.contains(text) && !said.1.contains('\x1b'), "{said:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_never_crashes_it(at in 0..CONFIG.len(), cut in 0..12_usize, filler in "[-:\\[\\]{}&*'\"\n a-c0-9]{0,4}") {
        let damaged = format!("{}{filler}{}", &CONFIG[..at], &CONFIG[(at + cut).min(CONFIG.len())..]);

        prop_assert!(run("validate -f -", damaged.replace("maybe", "false")).0 <= 2);
    }
}
