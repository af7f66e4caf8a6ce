//! Matrix Market files.

mod body;
mod header;
mod scanner;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use fusile::internal::error;
use fusile::{Array, Device, Error, ErrorKind, Result};

use self::body::Body;
use self::header::{Banner, Header};
use self::scanner::{Blocks, Cause, Scanner};
use crate::SparseArray;

/// What a Matrix Market file holds: float64, complex128, int64 or uint64 values.
#[derive(Clone, Debug)]
pub enum Matrix {
    /// From the `array` format.
    Dense(Array),
    /// From the `coordinate` format, as COO. Both halves of a symmetric matrix are there.
    Sparse(SparseArray),
}

/// Reads a file onto `device`, like `scipy.io.mmread`. One named `.gz` or `.bz2` is decompressed.
///
/// # Errors
/// If the file cannot be read, or breaks the format: the message has the path, line and cause.
pub fn mmread(path: impl AsRef<Path>, device: Device) -> Result<Matrix> {
    let path = path.as_ref();
    let extension = path
        .extension()
        .map(|extension| extension.to_ascii_lowercase());
    let matrix = File::open(path).map_err(io_error).and_then(|file| {
        match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("gz") => mmread_from(MultiGzDecoder::new(file), device),
            Some("bz2") => mmread_from(MultiBzDecoder::new(file), device),
            _ => mmread_from(file, device),
        }
    });
    matrix.map_err(|cause| Error::new(cause.kind(), format!("{}: {cause}", path.display())))
}

/// Like [`mmread`], from a stream of uncompressed text.
pub fn mmread_from(mut source: impl Read, device: Device) -> Result<Matrix> {
    read(&mut Blocks::new(&mut source), device)
}

fn read(blocks: &mut Blocks<'_>, device: Device) -> Result<Matrix> {
    let (mut line, mut banner) = (1, None);
    let mut body = loop {
        let Some(block) = blocks.next(line)? else {
            let missing = if banner.is_none() {
                "banner"
            } else {
                "size line"
            };
            return Err(error!(
                Value,
                "line {line}: the file ends before its {missing}"
            ));
        };
        let mut scanner = Scanner::new(block.strip_prefix("\u{feff}".as_bytes()).unwrap_or(block));
        let header = read_header(&mut scanner, &mut banner);
        line += scanner.lines;
        if let Some(header) = header.map_err(|cause| at_line(line, cause))? {
            let mut body = Body::new(header);
            body.read(scanner.rest, &mut line)?;
            break body;
        }
    };
    while let Some(block) = blocks.next(line)? {
        body.read(block, &mut line)?;
    }
    body.finish(line, device)
}

/// Reads as much of the header as this block holds.
fn read_header(
    scanner: &mut Scanner<'_>,
    banner: &mut Option<Banner>,
) -> Result<Option<Header>, Cause> {
    if banner.is_none() && scanner.skip_space() {
        *banner = Some(Banner::parse(scanner.rest_of_line())?);
    }
    let banner = banner.filter(|_| scanner.next_record());
    banner
        .map(|banner| Header::parse(banner, scanner))
        .transpose()
}

fn at_line(line: usize, cause: Cause) -> Error {
    error!(Value, "line {line}: {cause}")
}

fn io_error(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Io(cause.kind()), cause.to_string())
}
