//! Completion, signature help, hover and go to definition, for code that is being typed.
//!
//! Nothing here parses or lowers, since unfinished code would fail at both. One pass over the tokens finds the
//! declarations and their scopes, and the type before a `.` is worked out backward from the cursor. Every branch of an
//! `#if` counts, and a name that only a macro declares is not seen. For errors, call [`compile`](crate::compile).
//!
//! ```
//! use twinlight_hlsl::{Dialect, Request, Source, editor::Analysis};
//!
//! let text = "struct Ray { vec3 from, along; }; void March(Ray ray) { ray.";
//! let user = Source::new("toy.glsl", text);
//! let analysis = Analysis::new(&Request { dialect: Dialect::Glsl, user: Some(&user), ..Request::default() });
//! let completions = analysis.completions(text.len());
//! assert_eq!(Vec::from_iter(completions.symbols.iter().map(|field| &field.detail)), ["vec3 from", "vec3 along"]);
//! ```

mod builtins;
mod cursor;
mod index;
mod infer;
mod scan;
mod text;

use std::ops::Range;

use crate::lex::Token;
use crate::{Location, Request};
use cursor::Cursor;
use index::Index;

/// What is known of a request's `user` file and all that it sees. Make a new one after each edit.
///
/// Offsets count bytes of that file. One that is past its end, or inside a character, is moved back.
pub struct Analysis {
    index: Index,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A word of the language, or a directive.
    Keyword,
    /// A built-in type, a struct, an enum or a typedef.
    Type,
    /// A function, a method or an intrinsic.
    Function,
    /// A variable, a parameter or an enum's value.
    Variable,
    /// A field or a swizzle.
    Field,
    /// A `#define`.
    Macro,
    /// A namespace.
    Namespace,
}

/// A name, or one overload of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// What is typed.
    pub name: String,
    /// What it stands for.
    pub kind: SymbolKind,
    /// Its declaration on one line, in the user's dialect, such as `float Sphere(vec3 p, float radius)`.
    pub detail: String,
    /// The comment after or above its declaration. It may be empty.
    pub help: String,
    /// Where its name is declared. What the language itself has is nowhere; the host's names are in its preludes.
    pub location: Option<Location>,
}

/// What may be typed at an offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The word that the chosen name replaces. It may be empty.
    pub replaces: Range<usize>,
    /// Each name once: those that begin with what is typed, whatever the case, and then those that hold it. Among
    /// equals the nearest scope comes first.
    pub symbols: Vec<Symbol>,
}

/// The call that an offset is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    /// At least one. [`Symbol::parameters`] finds the parameters of each.
    pub overloads: Vec<Symbol>,
    /// The first overload that has enough parameters.
    pub active_overload: usize,
    /// How many arguments come before the offset.
    pub active_parameter: usize,
}

/// The name at an offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// Its bytes.
    pub range: Range<usize>,
    /// At least one; several for a function that is overloaded.
    pub symbols: Vec<Symbol>,
}

impl Symbol {
    /// The bytes of each parameter in [`detail`](Self::detail).
    pub fn parameters(&self) -> Vec<Range<usize>> {
        let is_callable = self.kind != SymbolKind::Variable && self.detail.contains(&format!("{}(", self.name));
        if is_callable { text::parameters(&self.detail) } else { Vec::new() }
    }
}

impl Analysis {
    /// Reads the request's `user`, `user_common`, `user_prelude` and `prelude`, and what they include. It never fails.
    pub fn new(request: &Request<'_>) -> Self {
        Self { index: Index::new(request) }
    }

    /// The members of what comes before a `.` or a `::`, or else every name in scope. Nothing in a comment or a literal.
    pub fn completions(&self, offset: usize) -> Completions {
        let cursor = Cursor::new(self.index.text(), offset);
        let candidates = match cursor.before_word() {
            _ if !cursor.is_in_code => Vec::new(),
            [.., Token { text: "#", starts_line: true, .. }, Token { text: "define", .. }] => Vec::new(),
            [.., Token { text: "#", starts_line: true, .. }] => builtins::directives(),
            before => self.index.candidates(before, cursor.word.start, None),
        };
        let typed = cursor.typed().to_ascii_lowercase();
        let mut seen = naga::FastHashSet::default();
        let ranked = candidates.into_iter().filter_map(|symbol| {
            let is_later = symbol.name.to_ascii_lowercase().find(&typed)? > 0;
            let is_being_declared = symbol.location.as_ref().is_some_and(|at| self.index.is_at(at, &cursor.word));
            (!is_being_declared && seen.insert(symbol.name.clone())).then_some((is_later, symbol))
        });
        let mut ranked: Vec<_> = ranked.collect();
        // A name comes before those that it begins, so that `float` is not `floatBitsToInt`.
        let names = naga::FastHashSet::from_iter(ranked.iter().map(|(_, symbol)| symbol.name.clone()));
        let extends_another = |name: &str| {
            (typed.len().max(1)..name.len()).any(|end| name.get(..end).is_some_and(|start| names.contains(start)))
        };
        ranked.sort_by_cached_key(|(is_later, symbol)| (*is_later, !typed.is_empty() && extends_another(&symbol.name)));
        Completions { replaces: cursor.word, symbols: ranked.into_iter().map(|(_, symbol)| symbol).collect() }
    }

    /// For the innermost open call of a function, an intrinsic, a macro or a GLSL struct's constructor.
    pub fn signature_help(&self, offset: usize) -> Option<SignatureHelp> {
        let cursor = Cursor::new(self.index.text(), offset);
        cursor.open_calls().find_map(|(callee, active_parameter)| {
            let (name, before) = callee.split_last()?;
            let mut overloads = self.index.candidates(before, name.span.start as usize, Some(name.text));
            overloads.retain(|symbol| symbol.detail.contains(&format!("{}(", name.text)));
            let active_overload = overloads.iter().position(|one| one.parameters().len() > active_parameter);
            (!overloads.is_empty()).then(|| SignatureHelp {
                overloads,
                active_overload: active_overload.unwrap_or(0),
                active_parameter,
            })
        })
    }

    /// What the name under or just before an offset stands for.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let cursor = Cursor::new(self.index.text(), offset);
        let name =
            Some(&self.index.text()[cursor.word.clone()]).filter(|name| cursor.is_in_code && !name.is_empty())?;
        let symbols = match self.index.declared_at(&cursor.word) {
            Some(itself) => vec![itself],
            None => self.index.candidates(cursor.before_word(), cursor.word.start, Some(name)),
        };
        symbols.iter().any(|symbol| symbol.kind != SymbolKind::Keyword).then_some(Hover { range: cursor.word, symbols })
    }

    /// Where the name at an offset is declared, or the file that an `#include` names. A function's body wins over its
    /// prototype, and among overloads the first that has as many parameters as the call has arguments.
    pub fn definition(&self, offset: usize) -> Option<Location> {
        self.index.included_at(offset).or_else(|| {
            let Hover { range, symbols } = self.hover(offset)?;
            let count = cursor::argument_count(&self.index.text()[range.end..]);
            let declared = symbols.into_iter().filter(|symbol| symbol.location.is_some());
            declared.min_by_key(|symbol| Some(symbol.parameters().len()) != count)?.location
        })
    }
}
