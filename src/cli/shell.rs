//! Where the shells of Windows differ: they take other quotes, and leave wildcards to the program.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

/// As one word for this system's shell.
pub fn quoted(text: &str) -> String {
    if cfg!(windows) { quoted_for_windows(text) } else { quoted_for_sh(text) }
}

fn is_plain(text: &str, marks: &str) -> bool {
    text.chars().all(|letter| letter.is_alphanumeric() || marks.contains(letter))
}

fn quoted_for_sh(text: &str) -> String {
    if is_plain(text, "/._-") { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// For cmd and PowerShell. A path there holds no `"`, but a backslash at its end would escape the closing one.
fn quoted_for_windows(text: &str) -> String {
    let last_backslashes = &text[text.trim_end_matches('\\').len()..];
    if is_plain(text, r"/\:._-") { text.to_owned() } else { format!("\"{text}{last_backslashes}\"") }
}

/// The words of a command line, as a Unix shell would have given them.
pub fn arguments(words: impl IntoIterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    words.into_iter().flat_map(|word| if cfg!(windows) { expanded(word) } else { vec![word] })
}

/// The sorted paths that a word's `*` and `?` match, or else the word. No name on Windows holds either, so it does not
/// matter whether they were quoted.
fn expanded(word: OsString) -> Vec<OsString> {
    let mut paths = vec![PathBuf::new()];
    let mut has_wildcard = false;
    for part in Path::new(&word).components() {
        if let Component::Normal(name) = part
            && let Some(pattern) = pattern(name)
        {
            paths = paths.iter().flat_map(|folder| matches_in(folder, &pattern)).collect();
            has_wildcard = true;
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
    }
    paths.retain(|path| has_wildcard && path.exists());
    paths.sort();
    if paths.is_empty() { vec![word] } else { paths.into_iter().map(PathBuf::into_os_string).collect() }
}

/// `None` for a name with no wildcard. Brackets and braces stand for themselves.
fn pattern(name: &OsStr) -> Option<GlobMatcher> {
    let name = name.to_str().filter(|name| name.contains(['*', '?']))?;
    let glob = globset::escape(name).replace("[*]", "*").replace("[?]", "?");
    Some(GlobBuilder::new(&glob).case_insensitive(true).build().ok()?.compile_matcher())
}

fn matches_in(folder: &Path, pattern: &GlobMatcher) -> Vec<PathBuf> {
    let names = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_wanted = |name: &OsString| !name.as_encoded_bytes().starts_with(b".") && pattern.is_match(name);
    names.filter(is_wanted).map(|name| folder.join(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_own_quotes() {
        assert_eq!(quoted_for_sh("it's here/a.toml"), r"'it'\''s here/a.toml'");
        assert_eq!(quoted_for_windows(r"C:\scenes\a.toml"), r"C:\scenes\a.toml");
        assert_eq!(quoted_for_windows(r"it's here\a&b.toml"), r#""it's here\a&b.toml""#);
        assert_eq!(quoted_for_windows(r"my art\"), r#""my art\\""#);
    }

    #[test]
    fn wildcards_match_names_in_any_case_and_at_any_depth() {
        let top = tempfile::tempdir().unwrap();
        for name in ["one/b.OBJ", "one/a.obj", "one/.hidden.obj", "one/[a].stl", "two/a.obj", "three/a.stl"] {
            let path = top.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let cases: [(&str, &[&str]); 5] = [
            ("one/*.obj", &["one/a.obj", "one/b.OBJ"]),
            ("*/a.obj", &["one/a.obj", "two/a.obj"]),
            ("t??/*", &["two/a.obj"]),
            ("one/[a]*", &["one/[a].stl"]),
            ("one/*.glb", &["one/*.glb"]),
        ];
        for (word, expected) in cases {
            let paths = Vec::from_iter(expanded(top.path().join(word).into()).into_iter().map(PathBuf::from));
            assert_eq!(paths, Vec::from_iter(expected.iter().map(|name| top.path().join(name))), "{word}");
        }
    }
}
