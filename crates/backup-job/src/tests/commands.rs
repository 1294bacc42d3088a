use percent_encoding::percent_decode_str;
use windlass_api::tidb::{BackupSpec, RestoreSpec, S3Storage, StorageProvider};
use windlass_backup_protocol::{LogCommand, Place, Tso};

use crate::{
    br::{Br, Replay, storage_flags},
    database::Database,
    dump::command,
    pod::TlsFiles,
};

const S3: &str = "s3: {provider: '', bucket: b, prefix: p}";

fn parse<T: serde::de::DeserializeOwned>(fields: &str) -> T {
    serde_saphyr::from_str(&format!("{{{fields}}}")).unwrap()
}

fn tls(has_ca: bool) -> Option<TlsFiles> {
    Some(TlsFiles { ca: has_ca.then(|| "/ca".into()), cert: "/crt".into(), key: "/key".into() })
}

#[test]
fn each_storage_has_its_url_and_flags() {
    let cases = [
        (
            "s3: {bucket: b, prefix: /p/, region: r, provider: aws, endpoint: 'http://e', sse: AES256, acl: private, \
             storageClass: IA, forcePathStyle: false}",
            "--storage=s3://b/p?force-path-style=false --s3.region=r --s3.provider=aws --s3.endpoint=http://e --s3.sse=AES256 \
             --s3.acl=private --s3.storage-class=IA",
        ),
        (
            "gcs: {projectId: i, bucket: b, prefix: p, storageClass: COLDLINE, objectAcl: private}",
            "--storage=gcs://b/p/ --gcs.storage-class=COLDLINE --gcs.predefined-acl=private",
        ),
        (
            "azblob: {container: c, prefix: p, storageAccount: a, sasToken: 'sv=1&sig=x%2B', accessTier: Cool}",
            "--storage=azure://c/p/?account-name=a&sas-token=sv%3D1%26sig%3Dx%252B --azblob.access-tier=Cool",
        ),
        (
            "local: {volume: {name: v}, volumeMount: {name: v, mountPath: /nfs}, prefix: a b}",
            "--storage=local:///nfs/a%20b",
        ),
    ];

    for (storage, expected) in cases {
        assert_eq!(storage_flags(&parse(storage)).unwrap().join(" "), expected);
    }
}

#[test]
fn any_prefix_names_the_same_objects_for_br_as_for_us() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let pieces =
            ["a", "/", "?", "#", "%", "%41", " ", "+", "&", "=", "é", "表", "\\", "*", "~", ":", "@", "x."];
        let prefix = String::from_iter((0..random.usize(..8)).filter_map(|_| random.choice(pieces)));
        let s3 = S3Storage { bucket: "b".into(), prefix: prefix.clone(), ..Default::default() };
        let storage = StorageProvider { s3: Some(s3.into()), ..Default::default() };

        let url = url::Url::parse(&storage_flags(&storage).unwrap()[0]["--storage=".len()..]).unwrap();
        let place = Place::of(&storage).unwrap();

        assert_eq!((url.host_str(), url.query(), url.fragment()), (Some("b"), None, None), "{prefix:?}");
        assert_eq!(percent_decode_str(url.path()).decode_utf8().unwrap().trim_matches('/'), place.key());
        assert_eq!(object_store::path::Path::parse(place.key()).unwrap().as_ref(), place.key());
    }
}

#[test]
fn a_snapshot_gets_what_its_type_needs() {
    let cases = [
        ("br: {cluster: c, db: d}", "backup full --pd=c-pd.ns:2379 --storage=s3://b/p"),
        (
            "backupType: db, br: {cluster: c, db: d, table: t}",
            "backup db --pd=c-pd.ns:2379 --storage=s3://b/p --db=d",
        ),
        (
            "backupType: table, br: {cluster: c, clusterNamespace: other, db: d, table: -t}",
            "backup table --pd=c-pd.other:2379 --storage=s3://b/p --db=d --table=-t",
        ),
    ];

    for (fields, expected) in cases {
        let spec: BackupSpec = parse(&format!("{S3}, {fields}"));
        assert_eq!(
            Br::new(&spec.job, &spec.transfer, "ns", None).unwrap().backup(None).unwrap().join(" "),
            expected
        );
    }
}

#[test]
fn each_subcommand_gets_only_the_settings_that_it_defines() {
    let spec: BackupSpec = parse(&format!(
        "{S3}, tableFilter: ['a.*'], br: {{cluster: c, logLevel: warn, statusAddr: ':1', sendCredToTikv: false, \
         checkRequirements: false, concurrency: 2, rateLimit: 3, checksum: true, timeAgo: 1m, onLine: true, options: [--own]}}"
    ));
    let (br, time) = (Br::new(&spec.job, &spec.transfer, "ns", tls(true)).unwrap(), Some(Tso(9)));
    let common = "--pd=c-pd.ns:2379 --ca=/ca --cert=/crt --key=/key --log-level=warn --status-addr=:1 \
                  --send-credentials-to-tikv=false --check-requirements=false";
    let transfer = "--storage=s3://b/p --filter=a.* --concurrency=2 --ratelimit=3 --checksum=true";
    let cases = [
        (br.backup(time), "backup full", format!("{transfer} --timeago=1m --backupts=9")),
        (br.restore(None), "restore full", format!("{transfer} --online=true")),
        (br.abort(None), "abort restore full", format!("{transfer} --online=true")),
        (
            br.log(LogCommand::Start, "n", time),
            "log start",
            "--storage=s3://b/p --task-name=n --start-ts=9 --filter=a.*".into(),
        ),
        (br.log(LogCommand::Pause, "n", None), "log pause", "--task-name=n".into()),
        (
            br.log(LogCommand::Truncate, "n", time),
            "log truncate",
            "--storage=s3://b/p --until=9 --yes".into(),
        ),
    ];

    for (arguments, words, own) in cases {
        assert_eq!(arguments.unwrap().join(" "), format!("{words} {common} {own} --own"));
    }
    assert!(br.log(LogCommand::Truncate, "n", None).is_err());
}

#[test]
fn a_point_in_time_restore_starts_from_a_snapshot_on_any_server_or_from_a_time() {
    let spec: RestoreSpec =
        parse("br: {cluster: c}, s3: {provider: '', bucket: b, prefix: log, endpoint: 'http://e'}");
    let br = Br::new(&spec.job, &spec.transfer, "ns", None).unwrap();
    let cases = [
        (None, "--start-ts=5"),
        (
            Some("s3: {provider: '', bucket: b, prefix: p, endpoint: 'http://e'}"),
            "--full-backup-storage=s3://b/p",
        ),
        (
            Some("s3: {provider: '', bucket: b, prefix: p, endpoint: 'http://f'}"),
            "--full-backup-storage=s3://b/p?endpoint=http%3A//f",
        ),
    ];

    for (base, expected) in cases {
        let base = base.map(parse);
        let replay = Replay { base: base.as_ref(), from: Some(Tso(5)), until: Some(Tso(9)) };
        assert_eq!(
            br.restore(Some(&replay)).unwrap().join(" "),
            format!(
                "restore point --pd=c-pd.ns:2379 --storage=s3://b/log --s3.endpoint=http://e {expected} --restored-ts=9"
            )
        );
    }
}

#[test]
fn options_that_only_a_start_defines_do_not_reach_a_stop() {
    let spec: BackupSpec = parse(&format!(
        "{S3}, br: {{cluster: c, options: [--gc-ttl, '9', --end-ts=5, --case-sensitive, --own]}}"
    ));
    let br = Br::new(&spec.job, &spec.transfer, "ns", None).unwrap();
    let options =
        |command| br.log(command, "n", None).unwrap().join(" ").split_once("=n ").unwrap().1.to_owned();

    assert_eq!(
        [LogCommand::Start, LogCommand::Pause, LogCommand::Stop].map(options),
        ["--gc-ttl 9 --end-ts=5 --case-sensitive --own", "--gc-ttl 9 --own", "--own"]
    );
}

#[test]
fn dumpling_and_lightning_get_the_server_and_the_users_choices_in_place_of_the_defaults() {
    let database =
        Database { host: "h".into(), port: 1, user: "u".into(), password: "pw".into(), tls: tls(false) };
    let server = "--output=/out --host=h --port=1 --user=u --password=pw --cert=/crt --key=/key";
    let system = "mysql|test|INFORMATION_SCHEMA|PERFORMANCE_SCHEMA|METRICS_SCHEMA|INSPECTION_SCHEMA";
    let cases = [
        ("", None, format!("--filter=*.* --filter=!/^({system})$/.* --threads=16 --rows=10000")),
        (
            "dumpling: {tableFilter: [a.b], options: [-t, '2']}",
            Some(Tso(9)),
            "--snapshot=9 --filter=a.b -t 2".into(),
        ),
        (
            "tableFilter: [c.d], dumpling: {tableFilter: [a.b]}",
            None,
            "--filter=c.d --threads=16 --rows=10000".into(),
        ),
    ];

    for (fields, at, expected) in cases {
        assert_eq!(
            command::dumpling(&parse(fields), &database, at, "/out".as_ref()).join(" "),
            format!("{server} {expected}")
        );
    }
    assert_eq!(
        command::lightning(&["a.*".into()], &database, "/config".as_ref(), "/in".as_ref()).join(" "),
        "--backend=tidb --server-mode=false --log-file=- --config=/config --tidb-host=h --tidb-port=1 \
         --tidb-user=u --cert=/crt --key=/key --d=/in --f=a.*"
    );
}
