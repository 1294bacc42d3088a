//! A real S3 server.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::control_plane::{Scratch, launch};
use crate::process::{Daemon, tail};
use crate::programs::Programs;
use crate::wait;

/// MinIO, on a scratch folder. Needs no root, and stops when dropped.
pub struct ObjectStorage {
    server: Option<Daemon>,
    address: SocketAddr,
    folder: Scratch,
}

impl ObjectStorage {
    pub const ACCESS_KEY: &str = "test-access-key";
    pub const SECRET_KEY: &str = "test-secret-key";

    /// Starts one on a free loopback port.
    pub fn start() -> Result<Self> {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        Self::start_on(free)
    }

    pub fn start_on(address: SocketAddr) -> Result<Self> {
        let mut storage = Self { server: None, address, folder: Scratch::create()? };
        storage.resume()?;
        Ok(storage)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// On a single drive, MinIO takes each folder for a bucket.
    pub fn create_bucket(&self, name: &str) -> Result<()> {
        fs::create_dir(self.folder.0.join("data").join(name))
            .with_context(|| format!("cannot create bucket {name}"))
    }

    /// Kills the server, and keeps what it holds.
    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Starts the server again at the same address, and returns once it takes writes.
    pub fn resume(&mut self) -> Result<()> {
        self.stop();
        let mut minio = Programs::fetch_minio()?.command("minio");
        minio.current_dir(&self.folder.0).env_clear().env("HOME", &self.folder.0);
        minio.args([
            "server",
            "--quiet",
            "--certs-dir=certs",
            &format!("--address={}", self.address),
            "data",
        ]);
        minio.envs([("MINIO_ROOT_USER", Self::ACCESS_KEY), ("MINIO_ROOT_PASSWORD", Self::SECRET_KEY)]);
        // By default it asks its makers for updates, and opens a console on every interface.
        minio.envs([("MINIO_UPDATE", "off"), ("MINIO_CALLHOME_ENABLE", "off"), ("MINIO_BROWSER", "off")]);
        let mut server = launch("minio", &mut minio, &self.folder.0)?;
        wait::until("MinIO", Duration::from_secs(120), || {
            if let Some(status) = server.0.try_wait()? {
                bail!("MinIO stopped ({status}):\n{}", tail(&self.folder.0.join("minio.log"), 20));
            }
            Ok(self.health().ok().filter(|reply| reply.starts_with("HTTP/1.0 200")))
        })?;
        self.server = Some(server);
        Ok(())
    }

    fn health(&self) -> Result<String> {
        let (mut connection, mut reply) = (TcpStream::connect(self.address)?, String::new());
        connection.set_read_timeout(Some(Duration::from_secs(10)))?;
        write!(connection, "GET /minio/health/cluster HTTP/1.0\r\nHost: {}\r\n\r\n", self.address)?;
        connection.read_to_string(&mut reply)?;
        Ok(reply)
    }
}
