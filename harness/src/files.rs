//! Writing results: case files, and anything else that a reader must never see half of.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;
use skewhunt_core::release::Release;

use crate::manifest::write;
use crate::steps;
use crate::variant::Variant;

/// Writes beside the target and renames, so that a crash leaves the old file or the new one.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix(".part").make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A case as Kubernetes YAML, which `check` replays.
pub struct CaseFile<'a> {
    pub case: &'a Case,
    pub release: Release,
    pub seed: Seed,
    pub against: Option<&'a Variant>,
    /// What it shows, for the `skewhunt/cause` annotation.
    pub cause: Option<&'a str>,
}

impl CaseFile<'_> {
    pub fn yaml(&self) -> Result<String> {
        let mut annotations = vec![
            ("skewhunt/format", "1".to_owned()),
            ("skewhunt/release", self.release.to_string()),
            ("skewhunt/steps", steps::format(self.case)),
            ("skewhunt/seed", self.seed.0.to_string()),
        ];
        annotations.extend(self.case.grows.then(|| ("skewhunt/grows", "true".to_owned())));
        annotations.extend(self.against.map(|variant| ("skewhunt/against", variant.to_string())));
        annotations.extend(self.cause.map(|cause| ("skewhunt/cause", cause.to_owned())));
        write::yaml(&write::case_objects(self.case, &annotations))
    }
}
