//! `backupmeta`, which br writes after the data. Version 1 lists the data files and the tables; version 2 lists files that list them.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Read},
};

use jiff::Timestamp;
use windlass_backup_protocol::{Place, Tso};

use super::{
    Key,
    wire::{self, Field},
};
use crate::{
    error::{Error, Reason, Result},
    storage::Storage,
};

/// The numbers of the fields of kvproto's `BackupMeta`.
mod root {
    pub const FILES: u64 = 4;
    pub const START_VERSION: u64 = 5;
    pub const END_VERSION: u64 = 6;
    pub const SCHEMAS: u64 = 7;
    /// Of the files, the schemas and the DDL statements.
    pub const INDEXES: [u64; 3] = [13, 14, 16];
    pub const BACKUP_SIZE: u64 = 25;
}

/// Those of its `MetaFile`.
mod index {
    pub const META_FILES: u64 = 1;
    pub const DATA_FILES: u64 = 2;
    pub const SCHEMAS: u64 = 3;
}

const SCHEMA_CHECKSUM: u64 = 3;

#[derive(prost::Message)]
struct File {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint64, tag = "7")]
    crc64xor: u64,
    #[prost(uint64, tag = "11")]
    size: u64,
    #[prost(bytes = "vec", tag = "12")]
    cipher_iv: Vec<u8>,
}

/// A snapshot of which every file is there.
pub struct Whole {
    pub time: Tso,
    pub size: u64,
    /// Also if br has computed none for the tables.
    pub checksums_agree: bool,
}

#[derive(Default)]
pub struct Meta {
    /// Where a log backup starts.
    pub start: Option<Tso>,
    /// The time of a snapshot's data.
    pub end: Option<Tso>,
    pub written: Timestamp,
    /// Only newer versions of br state it.
    stated_size: u64,
    own_size: u64,
    /// The data files' sizes, by a hash of the name, as there may be millions.
    files: HashMap<u64, u64>,
    unread_indexes: Vec<File>,
    /// A checksum is an XOR over rows, so that of all files equals that of all tables.
    files_checksum: u64,
    tables_checksum: u64,
}

impl Meta {
    pub async fn read(storage: &Storage<'_>, prefix: &Place, key: Option<&Key>) -> Result<Self> {
        let (place, key) = (prefix.join("backupmeta")?, key.cloned());
        let object = storage.find(&place).await?;
        let mut meta = Self { written: object.written, own_size: object.size, ..Self::default() };
        let damaged = damaged(&place, true);
        let parse = move |input: &mut dyn Read| {
            let mut read = || {
                let Some(key) = &key else { return meta.read_root(input) };
                let mut iv = [0; 16];
                input.read_exact(&mut iv)?;
                meta.read_root(&mut key.decrypting(&iv, &mut *input)?)
            };
            read().map_err(damaged)?;
            Ok(meta)
        };
        storage.read(&object, parse).await
    }

    /// Checks that every data file is there.
    pub async fn verify(mut self, storage: &Storage<'_>, prefix: &Place, key: Option<&Key>) -> Result<Whole> {
        let incomplete = |why: String| Reason::BackupDamaged.because(format!("the backup in {prefix} {why}"));
        let end = self.end.ok_or_else(|| incomplete("has a backupmeta without an end version".into()))?;
        let mut seen = HashSet::new();
        while let Some(index) = self.unread_indexes.pop() {
            if seen.insert(hash(&index.name)) {
                self = self
                    .read_index_file(storage, prefix.join(&index.name)?, index, key.cloned())
                    .await
                    .map_err(|error| {
                        if error.is(Reason::BackupNotFound) {
                            incomplete(format!("lacks an index: {error}"))
                        } else {
                            error
                        }
                    })?;
            }
        }
        let (count, summed) = (
            self.files.len(),
            self.files.values().fold(self.own_size, |all, size| all.saturating_add(*size)),
        );
        let mut missing = self.files;
        let strike = |name: &str, size| {
            if missing.get(&hash(name)).is_some_and(|expected| size >= *expected) {
                missing.remove(&hash(name));
            }
        };
        storage.each_under(prefix, strike).await?;
        if !missing.is_empty() {
            let hint =
                if prefix.bucket().is_empty() { "; every TiKV must mount the same volume" } else { "" };
            return Err(incomplete(format!(
                "lacks {} of its {count} files, or parts of them{hint}",
                missing.len()
            )));
        }
        Ok(Whole {
            time: end,
            size: if self.stated_size > 0 { self.stated_size } else { summed },
            checksums_agree: [0, self.files_checksum].contains(&self.tables_checksum),
        })
    }

    async fn read_index_file(
        mut self,
        storage: &Storage<'_>,
        place: Place,
        index: File,
        key: Option<Key>,
    ) -> Result<Self> {
        let (object, damaged) = (storage.find(&place).await?, damaged(&place, false));
        self.own_size += object.size;
        let parse = move |input: &mut dyn Read| {
            let read = match key {
                Some(key) => {
                    key.decrypting(&index.cipher_iv, input).and_then(|mut plain| self.read_index(&mut plain))
                }
                None => self.read_index(input),
            };
            read.map_err(damaged).map(|()| self)
        };
        storage.read(&object, parse).await
    }

    fn read_root(&mut self, input: &mut dyn Read) -> io::Result<()> {
        wire::each_field(input, |tag, field| {
            match (tag, field) {
                (root::START_VERSION, Field::Number(time @ 1..)) => self.start = Some(Tso(time)),
                (root::END_VERSION, Field::Number(time @ 1..)) => self.end = Some(Tso(time)),
                (root::BACKUP_SIZE, Field::Number(size)) => self.stated_size = size,
                (root::FILES, Field::Bytes(file)) => self.add(wire::message(file)?),
                (root::SCHEMAS, Field::Bytes(schema)) => self.read_schema(schema)?,
                (_, Field::Bytes(index)) if root::INDEXES.contains(&tag) => self.read_index(index)?,
                _ => {}
            }
            Ok(())
        })
    }

    fn read_index(&mut self, input: &mut dyn Read) -> io::Result<()> {
        wire::each_field(input, |tag, field| {
            match (tag, field) {
                (index::META_FILES, Field::Bytes(file)) => self.unread_indexes.push(wire::message(file)?),
                (index::SCHEMAS, Field::Bytes(schema)) => self.read_schema(schema)?,
                (index::DATA_FILES, Field::Bytes(file)) => self.add(wire::message(file)?),
                _ => {}
            }
            Ok(())
        })
    }

    fn read_schema(&mut self, input: &mut dyn Read) -> io::Result<()> {
        wire::each_field(input, |tag, field| {
            if let (SCHEMA_CHECKSUM, Field::Number(checksum)) = (tag, field) {
                self.tables_checksum ^= checksum;
            }
            Ok(())
        })
    }

    fn add(&mut self, file: File) {
        if self.files.insert(hash(&file.name), file.size).is_none() {
            self.files_checksum ^= file.crc64xor;
        }
    }
}

fn damaged(place: &Place, may_be_the_key: bool) -> impl Fn(io::Error) -> Error + use<> {
    let (place, hint) = (place.clone(), if may_be_the_key { ", or needs another crypter key" } else { "" });
    move |error| Reason::BackupDamaged.because(format!("{place} is damaged{hint}: {error}"))
}

fn hash(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name.trim_start_matches('/'))
}
