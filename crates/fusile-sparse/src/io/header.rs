//! The banner and the size line.

use fusile::DType;

use super::scanner::{Cause, Scanner, quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    /// Each entry has its row and column.
    Coordinate,
    /// Every element, column after column.
    Array,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Real,
    Complex,
    Integer,
    Unsigned,
    /// No values are written: each is 1.
    Pattern,
}

impl Field {
    pub(super) fn dtype(self) -> DType {
        match self {
            Self::Real | Self::Pattern => DType::Float64,
            Self::Complex => DType::Complex128,
            Self::Integer => DType::Int64,
            Self::Unsigned => DType::UInt64,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

/// The first line.
#[derive(Clone, Copy)]
pub(super) struct Banner {
    pub(super) storage: Storage,
    pub(super) field: Field,
    pub(super) symmetry: Symmetry,
}

impl Banner {
    pub(super) fn parse(line: &[u8]) -> Result<Self, Cause> {
        let text = String::from_utf8_lossy(line).to_lowercase();
        let words: Vec<&str> = text.trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", object, storage, field, symmetry] = words[..] else {
            return Err(format!(
                "{} is not a banner such as \"%%MatrixMarket matrix coordinate real general\"",
                quoted(line)
            ));
        };
        choose("object", object, &[("matrix", ())])?;
        let storages = [
            ("coordinate", Storage::Coordinate),
            ("array", Storage::Array),
        ];
        let fields = [
            ("real", Field::Real),
            ("double", Field::Real),
            ("complex", Field::Complex),
            ("integer", Field::Integer),
            ("unsigned-integer", Field::Unsigned),
            ("pattern", Field::Pattern),
        ];
        let symmetries = [
            ("general", Symmetry::General),
            ("symmetric", Symmetry::Symmetric),
            ("skew-symmetric", Symmetry::Skew),
            ("hermitian", Symmetry::Hermitian),
        ];
        let banner = Self {
            storage: choose("format", storage, &storages)?,
            field: choose("field", field, &fields)?,
            symmetry: choose("symmetry", symmetry, &symmetries)?,
        };
        match (banner.storage, banner.field, banner.symmetry) {
            (Storage::Array, Field::Pattern, _) => {
                Err("a pattern needs the coordinate format".into())
            }
            (_, Field::Unsigned, Symmetry::Skew) => {
                Err("unsigned integers cannot be skew-symmetric".into())
            }
            _ => Ok(banner),
        }
    }
}

fn choose<T: Copy>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T, Cause> {
    let chosen = choices.iter().find(|choice| choice.0 == word);
    chosen.map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        format!(
            "the {what} is {}, but must be {}",
            quoted(word.as_bytes()),
            names.join(" or ")
        )
    })
}

/// What a file promises. Nothing is allocated on its word.
pub(super) struct Header {
    pub(super) banner: Banner,
    pub(super) shape: [usize; 2],
    /// How many entries are written out.
    pub(super) entries: usize,
}

impl Header {
    /// Reads the size line.
    pub(super) fn parse(banner: Banner, scanner: &mut Scanner<'_>) -> Result<Self, Cause> {
        let mut count = |what: &str, is_last: bool| {
            let value = scanner.integer(what)?;
            if is_last {
                scanner.end_record(what)?;
            }
            match value {
                0..0x8000_0000_0000_0000 => Ok(value as usize),
                _ => Err(format!(
                    "{what} is {value}, but must be from 0 to 2**63 - 1"
                )),
            }
        };
        let rows = count("the number of rows", false)?;
        let columns = count("the number of columns", banner.storage == Storage::Array)?;
        if banner.symmetry != Symmetry::General && rows != columns {
            return Err(format!(
                "a matrix with a symmetry must be square, not {rows} by {columns}"
            ));
        }
        let elements = rows
            .checked_mul(columns)
            .filter(|&elements| elements < 1 << 62);
        let entries = match (banner.storage, elements, banner.symmetry) {
            (Storage::Coordinate, ..) => count("the number of entries", true)?,
            (_, None, _) => return Err(format!("an array of {rows} by {columns} is too big")),
            (_, Some(all), Symmetry::General) => all,
            (_, Some(all), Symmetry::Skew) => (all - rows) / 2,
            (_, Some(all), _) => (all + rows) / 2,
        };
        Ok(Self {
            banner,
            shape: [rows, columns],
            entries,
        })
    }
}
