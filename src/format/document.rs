//! Text with possible line breaks, and the choice among them.

const WIDTH: usize = 100;
const INDENT: usize = 4;

pub enum Doc<'a> {
    Text(&'a str),
    /// A comment at the end of a line, which may stick out.
    Trailing(&'a str),
    /// This text if its group is on one line, else a line break.
    Break(&'static str),
    Newline,
    BlankLine,
    Indent(Vec<Doc<'a>>),
    Sequence(Vec<Doc<'a>>),
    /// On one line if that fits and it holds no forced break.
    Group(Vec<Doc<'a>>),
}

#[derive(Clone, Copy)]
struct Task<'d, 'a> {
    docs: &'d [Doc<'a>],
    indent: usize,
    flat: bool,
}

pub fn print(doc: &Doc) -> String {
    let mut page = Page::default();
    let mut tasks = vec![Task { docs: std::slice::from_ref(doc), indent: 0, flat: false }];
    while let Some(task) = tasks.pop() {
        let Some((doc, rest)) = task.docs.split_first() else { continue };
        tasks.push(Task { docs: rest, ..task });
        match doc {
            Doc::Text(text) | Doc::Trailing(text) => page.write(text),
            Doc::Break(text) if task.flat => page.write(text),
            Doc::Break(_) | Doc::Newline => page.end_line(1, task.indent),
            Doc::BlankLine => page.end_line(2, task.indent),
            Doc::Indent(docs) => tasks.push(Task { docs, indent: task.indent + INDENT, ..task }),
            Doc::Sequence(docs) => tasks.push(Task { docs, ..task }),
            Doc::Group(docs) => {
                let flat = task.flat || fits(docs, &tasks, WIDTH.saturating_sub(page.column));
                tasks.push(Task { docs, flat, ..task });
            }
        }
    }
    page.finish()
}

pub fn fits_on_a_line(doc: &Doc) -> bool {
    fits(std::slice::from_ref(doc), &[], WIDTH)
}

/// Whether `group` on one line, and what follows up to its first possible break, take at most `room`.
fn fits(group: &[Doc], following: &[Task], mut room: usize) -> bool {
    let following = following.iter().rev().map(|task| (task.docs, false));
    let mut parts = std::iter::once((group, true)).chain(following);
    parts.find_map(|(docs, inside)| measure(docs, inside, &mut room)).unwrap_or(true)
}

/// Takes the width of `docs` from `room`, and gives the verdict as soon as there is one.
fn measure(docs: &[Doc], inside: bool, room: &mut usize) -> Option<bool> {
    docs.iter().find_map(|doc| match doc {
        Doc::Break(_) if !inside => Some(true),
        Doc::Trailing(_) | Doc::Newline | Doc::BlankLine => Some(!inside),
        Doc::Text(text) | Doc::Break(text) => {
            let Some(left) = room.checked_sub(text.chars().count()) else { return Some(false) };
            *room = left;
            None
        }
        Doc::Indent(docs) | Doc::Sequence(docs) | Doc::Group(docs) => measure(docs, inside, room),
    })
}

/// Line breaks are held back until there is text, so that several in a row count once.
#[derive(Default)]
struct Page {
    text: String,
    column: usize,
    pending_newlines: usize,
}

impl Page {
    fn end_line(&mut self, newlines: usize, indent: usize) {
        self.pending_newlines = self.pending_newlines.max(newlines);
        self.column = indent;
    }

    fn write(&mut self, text: &str) {
        if self.pending_newlines > 0 || self.text.is_empty() {
            if text.trim_start().is_empty() {
                return;
            }
            if !self.text.is_empty() {
                self.text.truncate(self.text.trim_end().len());
                self.text += &("\n".repeat(self.pending_newlines) + &" ".repeat(self.column));
            }
            self.pending_newlines = 0;
        }
        self.text += text;
        self.column += text.chars().count();
    }

    fn finish(self) -> String {
        if self.text.is_empty() { self.text } else { format!("{}\n", self.text.trim_end()) }
    }
}
