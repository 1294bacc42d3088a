//! Reads the files of `-f` as kubectl does.

mod places;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;
use windlass_runtime::yaml;

pub use self::places::Place;
use crate::json::text;

const MAX_FILE_MIB: u64 = 32;
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

#[derive(clap::Args)]
pub struct Files {
    /// A file, a folder, or - for standard input
    #[arg(short, long, required = true, value_name = "FILE", value_delimiter = ',', num_args = 1..)]
    filename: Vec<PathBuf>,
    /// Read the folders inside folders too
    #[arg(short = 'R', long)]
    recursive: bool,
}

/// One object of a file.
pub struct Manifest {
    pub file: String,
    pub object: Value,
    pub place: Place,
}

/// Something that is wrong in a file.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub file: String,
    pub line: u64,
    /// As `Kind name`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub object: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub field: String,
    pub message: String,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        let parts = [&self.object, &self.field, &self.message];
        parts.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, ": {part}"))
    }
}

impl Manifest {
    pub fn api_version(&self) -> &str {
        text(&self.object["apiVersion"])
    }

    pub fn kind(&self) -> &str {
        text(&self.object["kind"])
    }

    pub fn name(&self) -> &str {
        text(&self.object["metadata"]["name"])
    }

    /// Places a message that reads "field.path: cause", or is about the whole object.
    pub fn finding(&self, message: &str) -> Finding {
        let (field, cause) = places::split_field(message);
        let line = self
            .place
            .line_of(if field.is_empty() { places::mentioned(message) } else { field }, &self.object);
        let object = format!("{} {}", self.kind(), self.name()).trim().into();
        Finding { file: self.file.clone(), line, object, field: field.into(), message: cause.into() }
    }

    fn flaw(&self) -> Option<&'static str> {
        match &self.object {
            object if !object.is_object() => Some("this is no Kubernetes object"),
            _ if self.api_version().is_empty() => Some("apiVersion: is required"),
            _ if self.kind().is_empty() => Some("kind: is required"),
            object if self.kind().ends_with("List") && !object["items"].is_null() => {
                Some("items: must be a list")
            }
            object if !object["metadata"].is_object() => Some("metadata: is required, with a name"),
            _ => None,
        }
    }
}

impl Files {
    /// The objects, and what kept others from being read. A file that cannot be opened is an error.
    pub fn read(&self) -> anyhow::Result<(Vec<Manifest>, Vec<Finding>)> {
        let (mut manifests, mut flaws) = (Vec::new(), Vec::new());
        for path in self.paths()? {
            let file = if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() };
            let contents = read(&path).with_context(|| format!("cannot read {file}"))?;
            let documents = documents(&contents).unwrap_or_else(|(line, message)| {
                flaws.push(Finding {
                    file: file.clone(),
                    line,
                    object: String::new(),
                    field: String::new(),
                    message,
                });
                Vec::new()
            });
            for (object, place) in documents.into_iter().flat_map(unpack) {
                let manifest = Manifest { file: file.clone(), object, place };
                match manifest.flaw() {
                    Some(flaw) => flaws.push(manifest.finding(flaw)),
                    None => manifests.push(manifest),
                }
            }
        }
        let hint = if self.filename.iter().any(|it| it.is_dir()) && !self.recursive {
            "; -R reads subfolders"
        } else {
            ""
        };
        ensure!(!manifests.is_empty() || !flaws.is_empty(), "there is no object in the files{hint}");
        Ok((manifests, flaws))
    }

    fn paths(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for given in &self.filename {
            if !given.is_dir() {
                paths.push(given.clone());
                continue;
            }
            let depth = if self.recursive { usize::MAX } else { 1 };
            for entry in WalkDir::new(given).max_depth(depth).sort_by_file_name() {
                let path = entry?.into_path();
                if path.is_file()
                    && path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
                {
                    paths.push(path);
                }
            }
        }
        Ok(paths)
    }
}

fn read(path: &Path) -> anyhow::Result<String> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (mut source, mut bytes) = (source.take(MAX_FILE_MIB << 20), Vec::new());
    source.read_to_end(&mut bytes)?;
    ensure!(source.limit() > 0, "it is over the limit of {MAX_FILE_MIB} MiB");
    let (contents, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged, "it is neither UTF-8, nor UTF-16 with a byte order mark");
    Ok(contents.into_owned())
}

/// An error has its line.
fn documents(contents: &str) -> Result<Vec<(Value, Place)>, (u64, String)> {
    if let Some(documents) = json_documents(contents) {
        return Ok(documents);
    }
    let located =
        |error: serde_saphyr::Error| (error.location().map_or(1, |it| it.line()), error.to_string());
    let objects = yaml::documents(contents).map_err(located)?;
    let places = Place::of_documents(contents, 0);
    if let Some(ambiguity) = places.iter().find_map(Place::ambiguity).or_else(|| second_kind(contents)) {
        return Err(ambiguity);
    }
    let places = places.into_iter().chain(std::iter::repeat_with(Place::default));
    Ok(objects.into_iter().zip(places).filter(|(object, _)| !object.is_null()).collect())
}

/// Two files that were joined with nothing between them read as one object, and the other is lost.
fn second_kind(contents: &str) -> Option<(u64, String)> {
    let marks = (1..)
        .zip(contents.lines())
        .filter(|(_, line)| ["kind:", "---", "..."].iter().any(|it| line.starts_with(it)));
    let marks = Vec::from_iter(marks.map(|(number, line)| (number, line.starts_with("kind:"))));
    let pair = marks.windows(2).find(|pair| pair[0].1 && pair[1].1)?;
    Some((pair[1].0, "a second `kind` in one document; is a `---` missing above it?".into()))
}

/// JSON objects may follow each other with nothing between them, which YAML does not allow.
fn json_documents(contents: &str) -> Option<Vec<(Value, Place)>> {
    let mut stream = serde_json::Deserializer::from_str(contents).into_iter::<serde_json::Map<_, _>>();
    let (mut documents, mut start, mut lines) = (Vec::new(), 0, 0);
    while let Some(object) = stream.next() {
        let (object, source) = (object.ok()?, &contents[start..stream.byte_offset()]);
        documents.push((object.into(), Place::of_documents(source, lines).pop().unwrap_or_default()));
        (start, lines) = (stream.byte_offset(), lines + source.matches('\n').count() as u64);
    }
    Some(documents)
}

/// The items of a list of one kind may leave that kind out.
fn unpack((mut document, place): (Value, Place)) -> Vec<(Value, Place)> {
    let item_kind = text(&document["kind"]).strip_suffix("List").map(str::to_owned);
    let list = document.get_mut("items").filter(|items| items.is_array() || items.is_null());
    let Some((kind, items)) = item_kind.zip(list).map(|(kind, items)| (kind, items.take())) else {
        return vec![(document, place)];
    };
    let complete = |mut item: Value| {
        if item.is_object() && item["kind"].is_null() && !kind.is_empty() {
            (item["kind"], item["apiVersion"]) = (kind.as_str().into(), document["apiVersion"].clone());
        }
        item
    };
    let items = if let Value::Array(items) = items { items } else { Vec::new() };
    items.into_iter().map(complete).zip(place.into_items()).flat_map(unpack).collect()
}
