//! Reads training data with its byte ranges, and edits it without touching anything else.
//!
//! A family of formats (`columns`, `lines`, `json`, `rasa_yaml`) recognises a file, reads its records, and gives the
//! [`Document`] a `Layout` that writes like the file. `export` writes whole files for `convert`.

mod columns;
mod document;
mod edit;
mod error;
pub mod export;
mod json;
mod layout;
mod lines;
mod lists;
mod locate;
mod marks;
mod markup;
pub mod problem;
mod rasa_yaml;
mod source;
mod spans;
mod split;
mod tagged;
mod text;
mod typing;

pub use self::document::{Document, Record};
pub use self::edit::{Change, apply};
pub use self::error::{MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_NESTING, ReadError};
pub use self::export::to_json;
pub use self::layout::entity_role_group;
pub use self::lists::ValueList;
pub use self::marks::{Declarations, INTENT_JOINER, Mark, Name, NameKind, Part, intent_names};
pub use self::markup::{MarkupError, parse_markup, to_markup};
pub use self::source::SourceFile;
pub use self::split::Split;
pub use self::tagged::Scheme;
pub use self::text::touches;
pub use self::typing::{Expected, Typing};
