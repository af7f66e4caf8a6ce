//! Binaries on disk. Whatever goes wrong here is only a miss.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blake3::{Hash, OUT_LEN};
use tempfile::NamedTempFile;

pub struct DiskCache {
    folder: Option<PathBuf>,
}

impl DiskCache {
    pub fn new(folder: Option<&Path>) -> Self {
        let usual = || dirs::cache_dir().map(|caches| caches.join("fusile"));
        Self {
            folder: folder.map(Path::to_owned).or_else(usual),
        }
    }

    pub fn key(compiler: &str, source: &str) -> Hash {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(compiler.as_bytes())
            .update(&[0])
            .update(source.as_bytes());
        hasher.finalize()
    }

    /// An entry starts with a checksum, since a driver may crash on a damaged binary.
    pub fn read(&self, key: &Hash) -> Option<Vec<u8>> {
        let entry = fs::read(self.folder.as_ref()?.join(file_name(key, "bin"))).ok()?;
        let (sum, binary) = entry.split_at_checked(OUT_LEN)?;
        (checksum(key, binary) == *sum).then(|| binary.to_vec())
    }

    pub fn write(&self, key: &Hash, binary: &[u8]) {
        let entry = [checksum(key, binary).as_bytes(), binary].concat();
        let _ = self.save(&file_name(key, "bin"), &entry);
    }

    /// Keeps a source that the compiler rejected, in the temporary folder if need be.
    pub fn keep_source(&self, key: &Hash, extension: &str, source: &str) -> io::Result<PathBuf> {
        let name = file_name(key, extension);
        self.save(&name, source.as_bytes()).or_else(|_| {
            let mut file = NamedTempFile::with_suffix(name)?;
            file.write_all(source.as_bytes())?;
            Ok(file.keep()?.1)
        })
    }

    /// Other processes see the whole file or none.
    fn save(&self, name: &str, content: &[u8]) -> io::Result<PathBuf> {
        let folder = self.folder.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        let path = folder.join(name);
        file.persist(&path)?;
        Ok(path)
    }
}

fn file_name(key: &Hash, extension: &str) -> String {
    format!("{}.{extension}", &key.to_hex()[..32])
}

fn checksum(key: &Hash, binary: &[u8]) -> Hash {
    blake3::keyed_hash(key.as_bytes(), binary)
}
