//! Runs the start scripts under `sh`, with a program in the servers' place that records its arguments.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Output, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Children, Manifest, elaborate, expand, plain, remote};

const AWKWARD: &str = "a b'c\"d $HOME $(NAMESPACE) $$ $$(x) `id` \\n *;&|#\n-x é$";

/// A pod's file system, in a folder.
struct Pod {
    root: TempDir,
    children: Children,
    set: String,
    env: Vec<(&'static str, String)>,
}

impl Pod {
    fn of(manifest: &Manifest, set: &str) -> Self {
        let pod = Self {
            root: TempDir::new().unwrap(),
            children: manifest.created(),
            set: set.into(),
            env: Vec::new(),
        };
        fs::create_dir(pod.root.path().join("bin")).unwrap();
        for name in
            "pd-server tikv-server tidb-server tiflash cdc pump tiproxy wget curl dig nslookup hostname"
                .split(' ')
        {
            let fake = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/children/fake.sh");
            symlink(fake, pod.root.path().join("bin").join(name)).unwrap();
        }
        pod.with_file("addresses", "10.0.0.7\n")
    }

    fn with_file(self, path: &str, text: &str) -> Self {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn with_replies(self, replies: &[&str]) -> Self {
        replies
            .iter()
            .zip(1..)
            .fold(self, |pod, (reply, number)| pod.with_file(&format!("reply-{number}"), reply))
    }

    fn with_env(mut self, name: &'static str, value: &str) -> Self {
        self.env.push((name, value.into()));
        self
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.root.path().join(path)).ok()
    }

    /// Absolute paths become relative ones, and the servers are found on `PATH`.
    fn shell(&self, script: &str) -> Command {
        let moves = [
            ("-- /tiflash/", "-- "),
            ("-- /bin/", "-- "),
            ("-- /", "-- "),
            ("data=/", "data="),
            ("/data0/", "data0/"),
        ];
        let script = moves.iter().fold(script.to_owned(), |script, (from, to)| script.replace(from, to));
        let script = script.replace("/etc/podinfo", "podinfo").replace("\"/etc/tiflash/", "\"templates/");
        // Some shells prefer a built-in tool to one on `PATH`, but none to a function.
        let tools = ["wget", "curl", "dig", "nslookup", "hostname"]
            .map(|tool| format!("{tool}() {{ exec bin/{tool} \"$@\"; }}\n"));
        let script = tools.concat() + &script;
        let root = self.root.path();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .current_dir(root)
            .env("ROOT", root)
            .env("HOSTNAME", format!("{}-1", self.set));
        shell.env("PATH", format!("{}/bin:{}", root.display(), std::env::var("PATH").unwrap()));
        let main = self.children.container(&self.set, self.set.rsplit('-').next().unwrap());
        for variable in main["env"].as_array().into_iter().flatten() {
            let is_pod_name = variable["valueFrom"]["fieldRef"]["fieldPath"] == "metadata.name";
            let value = if is_pod_name {
                format!("{}-1", self.set)
            } else {
                expand(variable["value"].as_str().unwrap_or(""))
            };
            shell.env(variable["name"].as_str().unwrap(), value);
        }
        shell.envs(self.env.clone());
        shell
    }

    fn run(&self) -> Output {
        self.shell(&self.children.script(&self.set)).output().unwrap()
    }

    /// The server's command, once the script has run.
    fn start(&self) -> Vec<String> {
        let output = self.run();
        assert!(output.status.success(), "{output:?}");
        self.command().unwrap()
    }

    /// Checks that the script idles after saying this, until it is told to end.
    fn idles_after(&self, words: &str) {
        // Without the container's end, nothing would end the hour's sleep.
        let script = self.children.script(&self.set).replace("sleep 3600", "sleep 1");
        let mut shell: Child = self.shell(&script).stdout(Stdio::piped()).spawn().unwrap();
        assert!(
            BufReader::new(shell.stdout.take().unwrap()).lines().any(|line| line.unwrap().contains(words))
        );
        assert!(Command::new("sh").args(["-c", &format!("kill {}", shell.id())]).status().unwrap().success());
        assert_eq!(shell.wait().unwrap().code(), Some(143));
    }

    fn command(&self) -> Option<Vec<String>> {
        Some(self.read("command")?.split_terminator('\0').map(Into::into).collect())
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

#[test]
fn a_new_pd_takes_its_place_from_discovery() {
    let host = "orders-pd-1.orders-pd-peer.db.svc";
    let pod = Pod::of(&plain(), "orders-pd").with_replies(&["--join=http://a:2379,http://b:2379"]);

    let expected = format!(
        "pd-server --data-dir=var/lib/pd --name=orders-pd-1 --peer-urls=http://0.0.0.0:2380
         --advertise-peer-urls=http://{host}:2380 --client-urls=http://0.0.0.0:2379
         --advertise-client-urls=http://{host}:2379 --config=/etc/pd/pd.toml --join=http://a:2379,http://b:2379"
    );
    assert_eq!(pod.start(), words(&expected));
    let question = BASE64_STANDARD.encode(format!("{host}:2380\n"));
    assert_eq!(
        pod.read("requests").unwrap(),
        format!("wget -q -O - http://orders-discovery.db:10261/new/{question}\n")
    );
}

#[test]
fn a_new_pd_never_starts_on_an_empty_strange_or_missing_answer() {
    let replies = [
        "",
        "--force-new-cluster",
        "--join=http://a:2379\n--x",
        "hang",
        "--initial-cluster=a=http://a:2380\n",
    ];
    let pod = Pod::of(&plain(), "orders-pd").with_replies(&replies);

    assert_eq!(pod.start().last().unwrap(), "--initial-cluster=a=http://a:2380");
    assert_eq!(pod.read("requests").unwrap().lines().count(), replies.len());
}

#[test]
fn a_pd_with_data_asks_nobody() {
    let founder = Pod::of(&plain(), "orders-pd").with_file("var/lib/pd/member/wal/0.wal", "");
    let joiner =
        Pod::of(&plain(), "orders-pd").with_file("var/lib/pd/join", "a=http://a:2380,b=http://b:2380");

    assert_eq!(founder.start().last().unwrap(), "--config=/etc/pd/pd.toml");
    assert_eq!(joiner.start().last().unwrap(), "--join=http://a:2380,http://b:2380");
    assert_eq!((founder.read("requests"), joiner.read("requests")), (None, None));
}

#[test]
fn a_pd_shows_its_certificate_to_discovery() {
    let pod = Pod::of(&elaborate().with("pd: {initWaitTime: 0}"), "ledger-pd")
        .with_replies(&["--join=https://a:2379"]);

    let command = pod.start();

    let name = "--name=ledger-pd-1.ledger-pd-peer.db.svc.east.example";
    assert_eq!(command[..5], ["pd-server", "services", "api", "--data-dir=var/lib/pd/data", name]);
    let request = pod.read("requests").unwrap();
    assert!(
        request.contains("--key /var/lib/pd-tls/tls.key https://ledger-discovery.db:10261/new/"),
        "{request}"
    );
}

#[test]
fn a_server_gives_up_if_its_name_does_not_lead_to_it() {
    let impatient = plain().with("pd: {startTimeout: 1}");
    let strict =
        impatient.with("{startScriptVersion: v2, startScriptV2FeatureFlags: [WaitForDnsNameIpMatch]}");
    let cases = [
        (&impatient, "orders-pd", ""),
        (&impatient.with("pd: {startUpScriptVersion: v1}"), "orders-pd", ";; no servers could be reached\n"),
        (&strict, "orders-tikv", "10.0.0.70\n"),
    ];

    for (manifest, set, addresses) in cases {
        let pod = Pod::of(manifest, set).with_file("addresses", addresses);

        let output = pod.run();

        assert_eq!((output.status.code(), pod.command()), (Some(1), None), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("does not resolve to this pod after 1 s"));
    }
}

#[test]
fn listed_addresses_replace_discovery() {
    let manifest = plain().with(
        "{startScriptVersion: v2, startScriptV2FeatureFlags: [PreferPDAddressesOverDiscovery, NoWaitDNS],
          pdAddresses: ['http://a:1234', 'http://[fd00::1]']}",
    );
    let start = |set| Pod::of(&manifest, set).with_file("addresses", "").start();

    assert_eq!(start("orders-pd").last().unwrap(), "--join=http://a:2380,http://[fd00::1]:2380");
    assert_eq!(start("orders-tikv")[1], "--pd=a:2379,[fd00::1]:2379");
    assert_eq!(start("orders-ticdc").last().unwrap(), "--pd=http://a:1234,http://[fd00::1]");
}

#[test]
fn each_server_gets_its_flags() {
    let manifest = elaborate().with("pd: {initWaitTime: 0}");
    let cases = [
        (
            "tso",
            "pd-server services tso --name=HOST --listen-addr=https://0.0.0.0:2379 --advertise-listen-addr=https://HOST:2379
             --backend-endpoints=https://ledger-pd:2379 --config=/etc/pd/pd.toml",
        ),
        (
            "tikv",
            "tikv-server --pd=ledger-pd:2379 --advertise-addr=HOST:20160 --addr=[::]:20160 --status-addr=[::]:20180
             --advertise-status-addr=HOST:20180 --data-dir=/var/lib/tikv --capacity=90GB --config=/etc/tikv/tikv.toml
             --labels tier=hot",
        ),
        (
            "tidb",
            "tidb-server --store=tikv --advertise-address=HOST --host=0.0.0.0 --path=ledger-pd:2379
             --config=/etc/tidb/tidb.toml --enable-binlog=true --log-slow-query=/var/log/tidb/slowlog --plugin-dir=/plugins
             --plugin-load=audit-1,allow-1 --temp-dir=/scratch",
        ),
        (
            "tiflash",
            "tiflash server --config-file /etc/tiflash/config_templ.toml -- --flash.proxy.advertise-addr=HOST:20170
             --flash.proxy.advertise-status-addr=HOST:20292 --flash.service_addr=HOST:3930 --raft.pd_addr=ledger-pd:2379",
        ),
        (
            "ticdc",
            "cdc server --addr=0.0.0.0:8301 --advertise-addr=HOST:8301 --gc-ttl=3600 --log-file= --log-level=info
             --pd=https://ledger-pd:2379 --ca=/var/lib/ticdc-tls/ca.crt --cert=/var/lib/ticdc-tls/tls.crt
             --key=/var/lib/ticdc-tls/tls.key --config=/etc/ticdc/ticdc.toml",
        ),
        ("tiproxy", "tiproxy --config=/etc/proxy/proxy.toml"),
    ];

    for (component, expected) in cases {
        let expected = expected
            .replace("HOST", &format!("ledger-{component}-1.ledger-{component}-peer.db.svc.east.example"));
        assert_eq!(Pod::of(&manifest, &format!("ledger-{component}")).start(), words(&expected));
    }
}

#[test]
fn tiproxy_advertises_its_name_if_it_can() {
    let pod = Pod::of(&plain(), "orders-tiproxy").with_env("HELP", "  --advertise-addr string");

    assert_eq!(pod.start()[2], "--advertise-addr=orders-tiproxy-1.orders-tiproxy-peer.db.svc");
}

#[test]
fn a_store_far_from_pd_asks_discovery_for_the_way() {
    let pod =
        Pod::of(&remote(), "west-tikv").with_replies(&["http://east-pd-peer.home.svc.east.example:2379"]);

    assert_eq!(pod.start()[1], "--pd=http://east-pd-peer.home.svc.east.example:2379");
    let question = BASE64_STANDARD.encode("http://west-pd:2379\n");
    assert!(pod.read("requests").unwrap().ends_with(&format!("west-discovery.db:10261/verify/{question}\n")));
}

#[test]
fn users_values_reach_the_servers_as_text() {
    let manifest = plain().patched(json!({"spec": {
        "timezone": AWKWARD,
        "pd": {"dataSubDir": AWKWARD},
        "tikv": {"dataSubDir": AWKWARD},
        "tidb": {
            "arguments": [AWKWARD, "", format!("-L  {AWKWARD}"), format!("--store={AWKWARD}")],
            "plugins": [AWKWARD],
            "slowLogVolumeName": "log",
            "storageVolumes": [{"name": "log", "storageSize": "1Gi", "mountPath": format!("/{AWKWARD}")}],
        },
        "ticdc": {"config": {"log-file": AWKWARD, "log-level": AWKWARD}},
        "pump": {"config": {"log-level": AWKWARD}},
    }}));
    let cases = [
        ("orders-pd", &["--data-dir=/var/lib/pd/%"][..]),
        ("orders-tikv", &["--data-dir=/var/lib/tikv/%", "%"]),
        ("orders-tidb", &["--log-slow-query=/%/log", "--plugin-load=%", "%", "", "-L=%", "--store=%"]),
        ("orders-ticdc", &["--log-file=%", "--log-level=%"]),
        ("orders-pump", &["-L=%"]),
    ];

    for (set, expected) in cases {
        let pod = Pod::of(&manifest, set)
            .with_replies(&["--join=a"])
            .with_env("STORE_LABELS", AWKWARD)
            .with_env("STATUS", "3");

        assert_eq!(pod.run().status.code(), Some(3));

        let command = pod.command().unwrap();
        for word in expected {
            assert!(command.contains(&word.replace('%', AWKWARD)), "{word} in {command:?}");
        }
    }
    let zone = manifest.created().container("orders-pd", "pd")["env"][4].clone();
    assert_eq!(expand(zone["value"].as_str().unwrap()), AWKWARD);
}

#[test]
fn users_values_reach_the_helpers_as_text() {
    let manifest = plain().patched(json!({"spec": {"tiflash": {
        "annotations": {"tidb.pingcap.com/sysctl-init": "true"},
        "podSecurityContext": {"sysctls": [{"name": "net.a", "value": "1024 65535"}, {"name": "net.b", "value": AWKWARD}]},
        "config": {"config": {"logger": {"log": format!("/data0/{AWKWARD}")}}},
    }}}));
    let children = manifest.created();
    let run = |container: &str| {
        let script = expand(children.container("orders-tiflash", container)["command"][2].as_str().unwrap());
        let show = r#"show() { printf '[%s]' "$@"; }; sysctl() { show "$@"; }; touch() { show "$@"; }; tail() { show "$@"; }"#;
        String::from_utf8(
            Command::new("sh").args(["-c", &format!("{show}\n{script}")]).output().unwrap().stdout,
        )
        .unwrap()
    };

    assert_eq!(run("sysctl"), format!("[-w][net.a=1024 65535][net.b={AWKWARD}]"));
    assert_eq!(run("serverlog"), format!("[/data0/{AWKWARD}][-n0][-F][/data0/{AWKWARD}]"));
}

#[test]
fn tiflash_gets_its_ordinal_and_pds_address_and_nothing_else_changes() {
    let note = format!("{AWKWARD} PD_ADDR");
    let manifest = remote().patched(json!({"spec": {"tiflash": {"config": {"config": {"note": note}}}}}));
    let mut pod =
        Pod::of(&manifest, "west-tiflash").with_replies(&["[fd00::1]:2379,b:2379"]).with_file("data0/db", "");
    for key in ["config_templ.toml", "proxy_templ.toml"] {
        let template = pod.children.file("west-tiflash", key).unwrap().to_owned();
        pod = pod.with_file(&format!("templates/{key}"), &template);
    }

    let init = expand(pod.children.container("west-tiflash", "init")["command"][2].as_str().unwrap());
    assert!(pod.shell(&init).env("POD_NAME", "west-tiflash-12").status().unwrap().success());
    assert_eq!(pod.start(), ["tiflash", "server", "--config-file", "data0/config.toml"]);

    let [server, proxy] = ["config", "proxy"]
        .map(|file| toml::from_str::<Value>(&pod.read(&format!("data0/{file}.toml")).unwrap()).unwrap());
    assert_eq!(server["raft"]["pd_addr"], "[fd00::1]:2379,b:2379");
    assert_eq!(server["note"], note);
    assert_eq!(proxy["server"]["engine-addr"], "west-tiflash-12.west-tiflash-peer.db.svc.west.example:3930");
}

#[test]
fn a_pod_in_debug_mode_idles_without_its_server() {
    let pod = Pod::of(&plain(), "orders-tikv").with_file("podinfo/annotations", "a=\"b\"\nrunmode=\"debug\"");

    pod.idles_after("runmode=debug");

    assert_eq!(pod.command(), None);
}

#[test]
fn annotations_are_never_run() {
    let pod = Pod::of(&plain(), "orders-tikv")
        .with_file("podinfo/annotations", "a=\"$(touch ran)\"\nCAPACITY=\"1\"");

    assert!(pod.start().contains(&"--capacity=0".into()));
    assert_eq!(pod.read("ran"), None);
}

#[test]
fn a_pump_that_went_offline_stays_so() {
    let pod = Pod::of(&plain(), "orders-pump");

    pod.idles_after("Pump is offline");

    let expected =
        "pump -pd-urls=http://orders-pd:2379 -L=info -advertise-addr=orders-pump-1.orders-pump:8250
                    -config=/etc/pump/pump.toml -data-dir=/data -log-file=";
    assert_eq!(pod.command().unwrap(), words(expected));
}
