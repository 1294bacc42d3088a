//! What a tarball may hold.

use serde_json::Value;
use tar::EntryType;
use windlass_karmada::tarball::{Bundle, Conversion};

use crate::world::archive::{Archive, BINDINGS, PATCH, WORKS, crd, gzip};

const CONVERSION: Conversion = Conversion { service: "hook", namespace: "team", authority: b"CA" };

fn good() -> Archive {
    Archive::release("v1")
}

fn rendered(archive: Archive) -> Vec<Value> {
    let bundle = Bundle::unpack(&archive.pack()).unwrap();
    bundle.digests(&CONVERSION).map(|(name, _)| bundle.render(name, &CONVERSION).unwrap()).collect()
}

#[track_caller]
fn assert_refused(packed: &[u8], cause: &str) {
    let error = Bundle::unpack(packed).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_patch_is_filled_in_and_merged_into_its_own_crd() {
    let [bindings, works] = &rendered(good())[..] else { panic!("there are two") };

    let client = &bindings["spec"]["conversion"]["webhook"]["clientConfig"];
    assert_eq!([&client["url"], &client["caBundle"]], ["https://hook.team.svc:443/convert", "Q0E="]);
    assert_eq!(bindings["spec"]["versions"], works["spec"]["versions"]);
    assert!(works["spec"]["conversion"].is_null());
}

#[test]
fn only_a_patched_crds_digest_depends_on_the_instance() {
    let bundle = Bundle::unpack(&good().pack()).unwrap();
    let other = Conversion { authority: b"other", ..CONVERSION };

    let same =
        bundle.digests(&CONVERSION).zip(bundle.digests(&other)).map(|(one, other)| (one.0, one == other));

    assert_eq!(Vec::from_iter(same), [(BINDINGS, false), (WORKS, true)]);
}

#[test]
fn it_reads_the_same_however_it_was_packed_or_saved() {
    let with = |prefix: &str, save: fn(&str) -> String| {
        Archive::empty()
            .entry(EntryType::Directory, &format!("{prefix}crds/"), b"")
            .file(&format!("{prefix}crds/patches/p.yaml"), save(PATCH))
            .file(
                &format!("{prefix}crds/bases/all.yml"),
                save(&format!("{}---\n{}", crd(WORKS, "v1"), crd(BINDINGS, "v1"))),
            )
    };
    let unquoted = |text: &str| {
        text.replace("{url: '", "\n        url: ")
            .replace("', caBundle: '", "\n        caBundle: ")
            .replace("}}'}", "}}")
    };
    for archive in [
        with("./", str::to_owned).entry(EntryType::Directory, "./", b""),
        with("", |text| text.replace('\n', "\r\n")),
        with("", |text| format!("\u{feff}{text}")),
        with("", |text| format!("# A comment\n---\n{text}---\n")),
        with("", unquoted),
        good().file("._crds", [0xff]).file("crds/bases/._works.yaml", [0xff]),
        good().file("crds/kustomization.yaml", "resources: []").file("crds/bases/README.md", "Read me"),
        good().entry(EntryType::XGlobalHeader, "pax_global_header", b"13 comment=a\n"),
    ] {
        assert_eq!(rendered(archive), rendered(good()));
    }
}

#[test]
fn no_entry_may_lead_out_of_its_folder() {
    for path in [
        "../a.yaml",
        "/crds/bases/a.yaml",
        "crds/../a.yaml",
        "crds/bases/../../../a",
        "other/a.yaml",
        "crds2/a",
    ] {
        assert_refused(
            &good().file(path, crd("a.example", "v1")).pack(),
            &format!("{path:?} is not a file or folder"),
        );
    }
}

#[test]
fn links_and_devices_are_refused() {
    for kind in [EntryType::Symlink, EntryType::Link, EntryType::Fifo, EntryType::Char] {
        assert_refused(&good().entry(kind, "crds/bases/a.yaml", b"").pack(), "is not a file or folder");
    }
}

#[test]
fn the_count_of_entries_and_the_size_of_a_file_are_limited() {
    let padded = |count| (3..count).fold(good(), |archive, index| archive.file(&format!("crds/{index}"), ""));

    assert_eq!(rendered(padded(1000)).len(), 2);
    assert_refused(&padded(1001).pack(), "1,000 entries");
    assert_refused(&good().file("crds/bases/a.yaml", vec![b' '; (3 << 20) + 1]).pack(), "3 MiB");
}

#[test]
fn a_small_archive_cannot_unpack_into_a_huge_one() {
    let mut header = tar::Header::new_gnu();
    header.set_path("crds/ignored").unwrap();
    header.set_size(1 << 30);
    header.set_cksum();

    assert_refused(
        &[gzip(header.as_bytes()), gzip(&vec![0; 1 << 20]).repeat(1 << 10)].concat(),
        "64 MiB unpacked",
    );
}

#[test]
fn nor_can_yaml_aliases() {
    let levels =
        (1..12).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9)));
    let bomb = format!("{}l0: &l0 text\n{}", crd("a.example", "v1"), String::from_iter(levels));

    assert_refused(&good().file("crds/bases/a.yaml", bomb).pack(), "is not YAML");
}

#[test]
fn one_that_is_cut_short_anywhere_or_is_no_tarball_is_refused() {
    let packed = good().pack();
    let mut corrupt = packed.clone();
    corrupt[packed.len() - 6] ^= 1;

    (0..packed.len())
        .for_each(|length| assert!(Bundle::unpack(&packed[..length]).is_err(), "{length} bytes"));
    for other in [corrupt, good().tar(), b"<html>Sign in</html>".into()] {
        assert_refused(&other, "not a gzipped tar archive");
    }
}

#[test]
fn only_crds_are_accepted_and_the_file_at_fault_is_named() {
    let role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}}";
    for (path, content, cause) in [
        ("crds/bases/a.yaml", role.into(), "holds something other than"),
        (
            "crds/bases/a.yaml",
            format!("{}---\n{role}", crd("a.example", "v1")).into(),
            "holds something other than",
        ),
        ("crds/bases/a.yaml", crd("../../api/v1/secrets", "v1").into(), "holds something other than"),
        ("crds/bases/a.yaml", crd(WORKS, "v2").into(), "defines works.work.karmada.io a second time"),
        ("crds/bases/a.yaml", b"a: [".into(), "is not YAML"),
        ("crds/bases/a.yaml", vec![0xff, 0xfe], "is not UTF-8"),
        ("crds/patches/a.yaml", role.into(), "holds something other than"),
        (
            "crds/patches/a.yaml",
            crd("a.example", "v1").into(),
            "patches a.example, which is not under crds/bases",
        ),
        ("crds/patches/a.yaml", vec![], "is not one patch"),
    ] {
        assert_refused(&good().file(path, content).pack(), &format!("{path:?} {cause}"));
    }
}

#[test]
fn it_needs_both_bases_and_patches() {
    assert_refused(&Archive::empty().file("crds/patches/a.yaml", PATCH).pack(), "nothing under crds/bases");
    assert_refused(
        &Archive::empty().file("crds/bases/a.yaml", crd(WORKS, "v1")).pack(),
        "nothing under crds/patches",
    );
}
