//! Which servers run in the pods: the stand-in, or real ones if `WINDLASS_TIDB_IMAGES` says where to pull them.

use std::env;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use windlass_cluster::{Cluster, Layer};
use windlass_tidb_stand_in::{Referee, Settings, wire};

use crate::harness::setting;

/// Releases that exist, oldest first.
pub const VERSIONS: [&str; 3] = ["v8.5.1", "v8.5.2", "v8.5.3"];

/// The images that `everything.yaml` needs besides. Pump ended with v8.3, and TiProxy has versions of its own.
const OTHER_IMAGES: [(&str, &str); 7] = [
    ("pd", "v8.3.0"),
    ("tikv", "v8.3.0"),
    ("tidb", "v8.3.0"),
    ("tiflash", "v8.3.0"),
    ("ticdc", "v8.3.0"),
    ("tidb-binlog", "v8.3.0"),
    ("tiproxy", "v1.3.0"),
];

pub struct Servers {
    /// What the images' names start with.
    pub images: String,
    /// Real servers have none, and so no record of unsafe acts.
    pub referee: Option<Referee>,
}

impl Servers {
    pub fn prepare(cluster: &Cluster) -> Self {
        if let Ok(images) = env::var("WINDLASS_TIDB_IMAGES") {
            eprintln!("running the real servers of {images}, which keep no record of unsafe acts");
            return Self { images, referee: None };
        }
        let settings = Settings {
            tick: Duration::from_millis(300),
            election: Duration::from_secs(1),
            heartbeat: Duration::from_secs(1),
            disconnect_after: Duration::from_secs(5),
            down_after: Duration::from_secs(10),
            ..Settings::default()
        };
        let referee = Referee::start(cluster.listen().unwrap(), settings).unwrap();
        // The images know the referee's address, so each referee has images of its own.
        let images = format!("localhost/stand-in-{}", referee.address().port());
        load_stand_in(cluster, &images, &referee);
        Self { images, referee: Some(referee) }
    }
}

fn load_stand_in(cluster: &Cluster, prefix: &str, referee: &Referee) {
    let layer = Layer::new().unwrap();
    layer.add_busybox(&cluster.busybox().unwrap()).unwrap();
    // Pods mount their start scripts over /usr/local/bin.
    let binary = Path::new(&setting("WINDLASS_BINARIES")).join("windlass-tidb-stand-in");
    let program = layer.add_program(&binary, "/bin").unwrap();
    for server in wire::PROGRAMS {
        layer.link(Path::new(server), &program).unwrap();
    }
    let upgraded =
        VERSIONS.into_iter().flat_map(|version| ["pd", "tikv", "tidb", "dm"].map(|name| (name, version)));
    let images = upgraded.chain(OTHER_IMAGES).map(|(name, version)| {
        let env = [
            "PATH=/bin".to_owned(),
            format!("{}={}", wire::REFEREE, referee.address()),
            format!("{}={version}", wire::VERSION),
        ];
        (format!("{prefix}/{name}:{version}"), json!({"Env": env}))
    });
    cluster.load(&layer.pack(&images.collect::<Vec<_>>()).unwrap()).unwrap();
}

/// Pods cannot reach a server on loopback. Returns an address that leads them there, until the test ends.
pub fn open_to_pods(cluster: &Cluster, server: SocketAddr) -> SocketAddr {
    let door = cluster.listen().unwrap();
    door.set_nonblocking(true).unwrap();
    let (address, door) = (door.local_addr().unwrap(), TcpListener::from_std(door).unwrap());
    tokio::spawn(async move {
        while let Ok((mut pod, _)) = door.accept().await {
            tokio::spawn(async move {
                copy_bidirectional(&mut pod, &mut TcpStream::connect(server).await?).await
            });
        }
    });
    address
}
