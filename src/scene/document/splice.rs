//! Changes TOML by splicing its text, so that every other byte stays as it was.
//!
//! toml_edit says where things are. Its own printer would change line ends, and gather dotted keys together.

use std::ops::Range;

use toml_edit::{Item, Key, Table, TomlError};

use super::Value;

/// One step of the way from the top of a file to a value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// Valid TOML, with the places of its parts. Each change gives the new text.
#[derive(Debug)]
pub(super) struct Layout {
    text: String,
    root: Table,
}

#[derive(Clone, Copy)]
enum Node<'a> {
    Table(&'a Table),
    Tables(&'a toml_edit::ArrayOfTables),
    Value(&'a toml_edit::Value),
}

impl<'a> Node<'a> {
    fn of(item: &'a Item) -> Option<Self> {
        let tables = || item.as_array_of_tables().map(Self::Tables);
        item.as_table().map(Self::Table).or_else(tables).or_else(|| item.as_value().map(Self::Value))
    }

    fn child(self, step: Step<'_>) -> Option<Self> {
        match (self, step) {
            (Self::Table(table), Step::Key(key)) => Self::of(table.get(key)?),
            (Self::Tables(tables), Step::Index(index)) => tables.get(index).map(Self::Table),
            (Self::Value(value), Step::Key(key)) => value.as_inline_table()?.get(key).map(Self::Value),
            (Self::Value(value), Step::Index(index)) => value.as_array()?.get(index).map(Self::Value),
            _ => None,
        }
    }

    fn children(self) -> Vec<Self> {
        match self {
            Self::Table(table) => table.iter().filter_map(|(_, item)| Self::of(item)).collect(),
            Self::Tables(tables) => tables.iter().map(Self::Table).collect(),
            Self::Value(toml_edit::Value::InlineTable(table)) => table.iter().map(|(_, it)| Self::Value(it)).collect(),
            Self::Value(value) => value.as_array().into_iter().flatten().map(Self::Value).collect(),
        }
    }

    /// Whether it has a heading or brackets of its own, and is not just implied by dotted names.
    fn is_written(self) -> bool {
        match self {
            Self::Table(table) => !table.is_dotted() && !table.is_implicit(),
            Self::Tables(_) => false,
            Self::Value(value) => value.as_inline_table().is_none_or(|table| !table.is_dotted()),
        }
    }

    fn span(self) -> Range<usize> {
        match self {
            Self::Table(table) => table.span(),
            Self::Tables(tables) => tables.span(),
            Self::Value(value) => value.span(),
        }
        .unwrap_or_default()
    }

    /// Where each value that is written directly under its heading or in its brackets ends.
    fn value_ends(self) -> Vec<usize> {
        let ends = |child: Self| match child {
            Self::Value(_) if child.is_written() => vec![child.span().end],
            Self::Value(_) => child.value_ends(),
            Self::Table(table) if table.is_dotted() => child.value_ends(),
            _ => Vec::new(),
        };
        self.children().into_iter().flat_map(ends).collect()
    }

    /// From each heading in it to the end of the last value under that.
    fn blocks(self) -> Vec<Range<usize>> {
        let own = matches!(self, Self::Table(_) if self.is_written()).then(|| self.span().start..self.last_end());
        let tables = self.children().into_iter().filter(|child| !matches!(child, Self::Value(_)));
        own.into_iter().chain(tables.flat_map(Self::blocks)).collect()
    }

    fn last_end(self) -> usize {
        self.value_ends().into_iter().max().unwrap_or(self.span().end)
    }
}

impl Layout {
    pub fn parse(text: &str) -> Result<Self, TomlError> {
        // Old Macs' line ends are not TOML's. No byte moves.
        let readable = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        Ok(Self { root: toml_edit::Document::parse(readable)?.into_table(), text: text.to_owned() })
    }

    pub fn get(&self, path: &[Step<'_>]) -> Option<Value> {
        match *self.walk(path).get(path.len())? {
            Node::Table(table) => Value::of_item(&Item::Table(table.clone())),
            Node::Tables(tables) => Value::of_item(&Item::ArrayOfTables(tables.clone())),
            Node::Value(value) => Value::of_value(value),
        }
    }

    /// How many keys or items there are at a path, if anything is there.
    pub fn count(&self, path: &[Step<'_>]) -> Option<usize> {
        self.walk(path).get(path.len()).map(|node| match node {
            Node::Tables(tables) => tables.len(),
            _ => node.children().len(),
        })
    }

    /// `None` if the path cannot be made: it leads through a missing item, or into something that is no table.
    pub fn set(&self, path: &[Step<'_>], value: &Value) -> Option<String> {
        let nodes = self.walk(path);
        match nodes.get(path.len()) {
            _ if self.get(path).as_ref() == Some(value) => return Some(self.text.clone()),
            Some(&old @ Node::Value(_)) if old.is_written() => {
                return Some(self.splice(old.span(), &value.to_string()));
            }
            Some(_) => return Self::parse(&self.remove(path)).ok()?.set(path, value),
            None => {}
        }
        let holder = nodes.iter().rposition(|node| node.is_written()).unwrap_or(0);
        let key = |step: &Step<'_>| if let Step::Key(key) = step { Some(Key::new(*key).to_string()) } else { None };
        let keys: Vec<String> = path[holder..].iter().map(key).collect::<Option<_>>()?;
        let has_own_keys = nodes.iter().skip(1).any(|node| matches!(node, Node::Table(table) if table.is_dotted()));
        Some(match nodes[holder] {
            Node::Value(table) if !table.is_inline_table() => return None,
            inline @ Node::Value(_) => self.push_inline(inline, &format!("{} = {value}", keys.join("."))),
            _ if holder == 0 && keys.len() > 1 && !has_own_keys => {
                let (heading, rest) = keys.split_at(if keys.len() > 2 { 2 } else { 1 });
                self.add_block(self.text.len(), &format!("[{}]\n{} = {value}", heading.join("."), rest.join(".")))
            }
            table => self.add_line(table, &format!("{} = {value}", keys.join("."))),
        })
    }

    /// Adds an empty `[key]` at the end of the file.
    pub fn add_table(&self, key: &str) -> String {
        self.add_block(self.text.len(), &format!("[{key}]"))
    }

    /// Adds a table to the list of `[[key]]`: an empty one, or a copy of the one at an index.
    pub fn push_table(&self, key: &str, copied: Option<usize>) -> Option<String> {
        let list = Node::Table(&self.root).child(Step::Key(key));
        let copied = copied.map(|index| list?.child(Step::Index(index))).map_or(Some(None), |found| found.map(Some))?;
        Some(match list {
            Some(inline @ Node::Value(value)) if value.is_array() => {
                self.push_inline(inline, copied.map_or("{}", |table| &self.text[table.span()]))
            }
            None | Some(Node::Tables(_)) => {
                let last = list.into_iter().flat_map(Node::blocks).map(|block| block.end).max();
                let lines = |block: Range<usize>| &self.text[self.line_start(block.start)..self.line_stop(block.end)];
                let copy = copied.map(|table| Vec::from_iter(table.blocks().into_iter().map(lines)).join("\n\n"));
                let block = copy.unwrap_or_else(|| format!("[[{key}]]"));
                self.add_block(last.map_or(self.text.len(), |end| self.line_stop(end)), &block)
            }
            Some(_) => return None,
        })
    }

    /// Takes away a key, an item or a table. The comments right above a heading go with it.
    pub fn remove(&self, path: &[Step<'_>]) -> String {
        self.replace_all([(path.to_vec(), None)])
    }

    /// Gives plain values that the text has new ones, and with `None` removes anything, all in one pass.
    pub fn replace_all<'a>(&self, changes: impl IntoIterator<Item = (Vec<Step<'a>>, Option<&'a Value>)>) -> String {
        let mut edits = Vec::new();
        for (path, value) in changes {
            match (value, self.walk(&path).get(path.len())) {
                (None, _) => edits.extend(self.ranges_of(&path).into_iter().map(|range| (range, String::new()))),
                (Some(value), Some(&old @ Node::Value(_))) if self.get(&path).as_ref() != Some(value) => {
                    edits.push((old.span(), value.to_string()));
                }
                _ => {}
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        let mut kept = String::new();
        let mut from = 0;
        for (range, new) in edits {
            kept.extend([&self.text[from..range.start.max(from)], &new]);
            from = range.end.max(from);
        }
        kept + &self.text[from..]
    }

    /// All the text of what is at a path.
    fn ranges_of(&self, path: &[Step<'_>]) -> Vec<Range<usize>> {
        let nodes = self.walk(path);
        let Some((&node, above)) = nodes.split_last().filter(|_| nodes.len() > path.len()) else { return Vec::new() };
        let holder = above.iter().rfind(|node| node.is_written()).copied().unwrap_or(nodes[0]);
        let mut ranges = Vec::from_iter(node.blocks().into_iter().map(|block| self.whole_block(block)));
        let ends = match node {
            Node::Value(_) if node.is_written() => vec![node.span().end],
            _ if node.is_written() => Vec::new(),
            _ => node.value_ends(),
        };
        ranges.extend(ends.into_iter().map(|end| self.whole_entry(holder, end)));
        ranges
    }

    /// The root, and as many of the path's nodes as there are.
    fn walk(&self, path: &[Step<'_>]) -> Vec<Node<'_>> {
        let mut steps = path.iter();
        std::iter::successors(Some(Node::Table(&self.root)), |node| node.child(*steps.next()?)).collect()
    }

    /// The new text's line ends become the file's.
    fn splice(&self, range: Range<usize>, new: &str) -> String {
        let new = crate::files::with_line_feeds(new).replace('\n', line_end(&self.text));
        [&self.text[..range.start], &new, &self.text[range.end..]].concat()
    }

    fn insert(&self, at: usize, new: &str) -> String {
        self.splice(at..at, new)
    }

    /// After a blank line. `at` is the end of a line, or of the file.
    fn add_block(&self, at: usize, block: &str) -> String {
        match self.text[..at].trim_end().len() {
            0 => self.insert(at, &format!("{block}\n")),
            end => self.insert(self.line_stop(end), &format!("\n\n{block}")),
        }
    }

    /// After a table's last value, and as far in as that.
    fn add_line(&self, table: Node<'_>, line: &str) -> String {
        match table.last_end() {
            0 => self.insert(0, &format!("{line}\n")),
            end => self.insert(self.line_stop(end), &format!("\n{}{line}", self.indent(self.entry_start(table, end)))),
        }
    }

    fn push_inline(&self, holder: Node<'_>, entry: &str) -> String {
        let Range { start, end } = holder.span();
        let Some(last_end) = holder.value_ends().into_iter().max() else {
            let is_bare = &self.text[start..end] == "{}";
            return self.insert(start + 1, &if is_bare { format!(" {entry} ") } else { entry.to_owned() });
        };
        let last = self.entry_start(holder, last_end);
        let stop = self.line_stop(last_end);
        if self.line_start(last) <= start || stop >= end {
            return self.insert(last_end, &format!(", {entry}"));
        }
        let rest = &self.text[last_end..stop];
        let (before, after) = if rest.trim_start().starts_with(',') { ("", ",") } else { (",", "") };
        self.splice(last_end..stop, &format!("{before}{rest}\n{}{entry}{after}", self.indent(last)))
    }

    /// Where the key or item begins whose value ends at `end`. An empty table's heading counts as one.
    fn entry_start(&self, holder: Node<'_>, end: usize) -> usize {
        let opening = match holder {
            Node::Value(_) => holder.span().start + 1,
            _ if end == holder.span().end => return holder.span().start,
            _ => holder.span().end,
        };
        let mut at = holder.value_ends().into_iter().filter(|&other| other < end).max().unwrap_or(opening);
        loop {
            at = self.text.len() - self.text[at..].trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
            if !self.text[at..].starts_with('#') {
                return at;
            }
            at = self.line_stop(at);
        }
    }

    /// An entry with its comma, or with its lines if it has them to itself.
    fn whole_entry(&self, holder: Node<'_>, end: usize) -> Range<usize> {
        let start = self.entry_start(holder, end);
        let rest = self.text[end..self.line_stop(end)].trim_start();
        let after_comma = rest.strip_prefix(',').map(str::trim_start);
        let is_last_on_line = after_comma.unwrap_or(rest).chars().next().is_none_or(|next| next == '#');
        match after_comma {
            _ if is_last_on_line && self.line_start(start) + self.indent(start).len() == start => {
                self.whole_lines(start..end)
            }
            Some(next) => start..self.line_stop(end) - next.len(),
            None => {
                let before = self.text[..start].trim_end_matches([' ', '\t']);
                before.strip_suffix(',').unwrap_or(before).len()..end
            }
        }
    }

    /// A table with the comments right above it, and the blank line that sets it apart.
    fn whole_block(&self, block: Range<usize>) -> Range<usize> {
        let Range { mut start, end } = self.whole_lines(block);
        let above = |at: usize| self.line_start(at - if self.text[..at].ends_with("\r\n") { 2 } else { 1 });
        while start > 0 && self.text[above(start)..start].trim_start().starts_with('#') {
            start = above(start);
        }
        let is_blank = |line: Range<usize>| self.text[line].trim().is_empty();
        match self.whole_lines(end..end) {
            _ if start > 0 && is_blank(above(start)..start) => above(start)..end,
            below if start == 0 && is_blank(below.clone()) => start..below.end,
            _ => start..end,
        }
    }

    fn whole_lines(&self, range: Range<usize>) -> Range<usize> {
        let start = self.line_start(range.start);
        let stop = self.line_stop(range.end);
        start..if stop == self.text.len() { stop } else { stop + line_end(&self.text[stop..]).len() }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
    }

    /// Before the line's end.
    fn line_stop(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }

    fn indent(&self, at: usize) -> &str {
        let line = &self.text[self.line_start(at)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// That of the first line.
pub(super) fn line_end(text: &str) -> &'static str {
    let rest = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
    ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n")
}
