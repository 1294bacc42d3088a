//! Flags that the real servers define. Each takes a value; switches and rare ones are left out, and so refused.

use windlass_tidb_stand_in::Kind;

/// Separated by spaces.
pub fn of(kind: Kind) -> &'static str {
    match kind {
        Kind::Pd => {
            "advertise-client-urls advertise-peer-urls cacert cert client-urls config data-dir initial-cluster join key \
             log-file log-level metrics-addr name peer-urls"
        }
        Kind::Tso | Kind::Scheduling => {
            "advertise-listen-addr backend-endpoints cacert cert config key listen-addr log-file log-level name"
        }
        Kind::TiKv => {
            "addr advertise-addr advertise-status-addr capacity config data-dir labels log-file log-level pd status-addr"
        }
        Kind::TiFlash => "config-file",
        Kind::TiDb => {
            "L P advertise-address config enable-binlog host initialize-sql-file lease log-file log-slow-query path \
             plugin-dir plugin-load socket status status-host store temp-dir token-limit"
        }
        Kind::TiCdc => {
            "addr advertise-addr ca cert cert-allowed-cn cluster-id config data-dir gc-ttl key log-file log-level pd tz"
        }
        Kind::TiProxy => "advertise-addr config",
        Kind::Pump => {
            "L addr advertise-addr config data-dir gc heartbeat-interval log-file node-id pd-urls socket"
        }
        Kind::DmMaster => {
            "L advertise-addr advertise-peer-urls config data-dir initial-cluster join log-file master-addr name peer-urls"
        }
        Kind::DmWorker => "L advertise-addr config join keepalive-ttl log-file name worker-addr",
    }
}

/// Go's own parser takes one dash or two. The others read a word with one dash as short flags.
pub fn allow_one_dash(kind: Kind) -> bool {
    matches!(kind, Kind::TiDb | Kind::Pump | Kind::DmMaster | Kind::DmWorker)
}
