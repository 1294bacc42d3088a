use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use tar::EntryType;
use windlass_backup_protocol::Tso;

use super::*;
use crate::{dump::archive, error::Reason};

pub const METADATA: &str =
    "Started dump at: 2030-01-31 10:00:00\nSHOW MASTER STATUS:\n\tLog: tidb-binlog\n\tPos: 4242\n";

/// The names are stored as they are, which the tar crate would refuse to do.
pub fn tar(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn any_folder_comes_back_as_it_was_and_no_part_of_its_archive_passes_for_the_whole() {
    for seed in 0..30 {
        let (mut random, world) = (fastrand::Rng::with_seed(seed), World::new("Backup", "{}"));
        world.write("in/backup-T10:00:00Z/metadata", METADATA);
        for number in 0..random.usize(..5) {
            let letters = String::from_iter(
                (0..random.usize(..70)).filter_map(|_| random.choice(['a', '.', ' ', '%', '#', '表', '\n'])),
            );
            let content =
                Vec::from_iter((0..random.usize(..3) * 512 + random.usize(..2)).map(|_| random.u8(..)));
            world.write(&format!("in/backup-T10:00:00Z/{number}{letters}"), content);
        }
        let mut packed = Vec::new();
        archive::pack(&world.path("in/backup-T10:00:00Z"), &mut packed).unwrap();

        assert_eq!(archive::unpack(&mut &packed[..], &world.path("out")), Ok(Some(Tso(4242))), "seed {seed}");
        assert_eq!(files_under(&world.path("out")), files_under(&world.path("in")), "seed {seed}");
        for cut in [0, random.usize(..packed.len()), packed.len() - 8, packed.len() - 1] {
            assert!(
                archive::verify(&mut &packed[..cut]).unwrap_err().is(Reason::BackupDamaged),
                "seed {seed}"
            );
        }
        let checksum = packed.len() - 6;
        packed[checksum] ^= 1;
        assert!(archive::verify(&mut &packed[..]).is_err(), "seed {seed}");
    }
}

#[test]
fn a_tar_that_was_cut_before_it_was_compressed_is_refused() {
    let whole = tar(&[("d/a", EntryType::Regular, "first"), ("d/b", EntryType::Regular, "second")]);

    for cut in (0..whole.len()).step_by(256) {
        assert!(archive::verify(&mut &gzip(&whole[..cut])[..]).is_err(), "{cut}");
    }
}

#[test]
fn entries_that_could_leave_the_folder_are_refused() {
    let world = World::new("Backup", "{}");
    let absolute = world.path("store/x").display().to_string();
    let cases = [
        ("../store/x", EntryType::Regular, "leads out"),
        ("d/../../store/x", EntryType::Regular, "leads out"),
        (&absolute, EntryType::Regular, "leads out"),
        ("d/link", EntryType::Symlink, "is a link"),
        ("d/link", EntryType::Link, "is a link"),
        ("d/pipe", EntryType::Fifo, "neither"),
    ];

    for (name, kind, expected) in cases {
        let refusal =
            archive::unpack(&mut &gzip(&tar(&[(name, kind, "")]))[..], &world.path("staging")).unwrap_err();

        assert!(refusal.to_string().contains(expected), "{refusal}");
        assert!(world.files("").is_empty());
    }
}

#[test]
fn an_archive_that_a_user_packed_again_gives_the_same_files() {
    let edited = METADATA.replace('\n', "\r\n");
    for folder in ["", "./", "./renamed/", "deep/er/"] {
        let world = World::new("Backup", "{}");
        let names = ["metadata", "._t.sql", "t.sql"].map(|name| format!("{folder}{name}"));
        let whole = tar(&[
            ("pax_global_header", EntryType::XGlobalHeader, ""),
            (&names[0], EntryType::Regular, &edited),
            (&names[1], EntryType::Regular, ""),
            (&names[2], EntryType::Regular, "rows"),
        ]);
        let in_two_members = [gzip(&whole[..700]), gzip(&whole[700..])].concat();

        assert_eq!(archive::unpack(&mut &in_two_members[..], &world.path("staging")), Ok(Some(Tso(4242))));
        let found = files_under(&archive::innermost(&world.path("staging")).unwrap());
        assert_eq!(Vec::from_iter(found.keys()), ["metadata", "t.sql"]);
    }
}
