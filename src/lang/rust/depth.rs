//! syn recurses without a limit, and a stack overflow aborts the process. This bounds its depth
//! from the tokens.

use crate::limits;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// Keywords that can start another level of an expression or a type.
const NESTING_WORDS: [&str; 16] = [
    "if", "else", "match", "while", "for", "return", "break", "yield", "become", "as", "fn", "dyn",
    "impl", "box", "let", "move",
];

pub fn is_too_deep(stream: &TokenStream) -> bool {
    let mut pending = vec![(stream.clone(), 0)];
    while let Some((stream, base)) = pending.pop() {
        let mut run = Run::default();
        for token in stream {
            let in_macro = run.macro_call;
            run.take(&token);
            let depth = base + run.levels + run.path_colons / 2;
            if depth > limits::DEPTH {
                return true;
            }
            // syn leaves a macro's body alone; it is measured when it is parsed.
            if let TokenTree::Group(group) = token
                && !in_macro
            {
                pending.push((group.stream(), depth + 1));
            }
        }
    }
    false
}

/// Generics, closures, prefixes and chains nest without brackets. Each operator since the last
/// separator may be a level.
#[derive(Default)]
struct Run {
    levels: usize,
    /// In a `use`, each step of a path is a level.
    path_colons: usize,
    open_angles: usize,
    /// There was a `<<`, which was taken for a shift.
    shifted: bool,
    in_parameters: bool,
    after_operand: bool,
    after_name: bool,
    after_block: bool,
    /// The previous token, if it is punctuation joined to this one.
    joined: Option<char>,
    after_hash: bool,
    macro_call: bool,
}

impl Run {
    fn take(&mut self, token: &TokenTree) {
        let keyword = matches!(token, TokenTree::Ident(word) if NESTING_WORDS.iter().any(|nesting| word == nesting));
        let goes_on = match token {
            TokenTree::Ident(word) => word == "else" || word == "as",
            TokenTree::Punct(punct) => punct.as_char() != '#',
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Literal(_) => false,
        };
        if self.after_block && !goes_on && self.open_angles == 0 {
            *self = Self::default();
        }
        let mut joined = None;
        match token {
            TokenTree::Punct(punct) => {
                joined = (punct.spacing() == Spacing::Joint).then_some(punct.as_char());
                self.punctuation(punct.as_char(), &mut joined);
            }
            // A call or an index wraps what came before it.
            TokenTree::Group(_) => {
                self.levels += usize::from(self.after_operand && !self.after_name)
            }
            _ => self.levels += usize::from(keyword),
        }
        self.macro_call =
            self.after_name && matches!(token, TokenTree::Punct(punct) if punct.as_char() == '!');
        self.after_name = matches!(token, TokenTree::Ident(_)) && !keyword;
        self.after_operand =
            !keyword && !matches!(token, TokenTree::Punct(punct) if punct.as_char() != '?');
        self.after_block =
            matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        self.after_hash = matches!(token, TokenTree::Punct(punct) if punct.as_char() == '#');
        self.joined = joined;
    }

    fn punctuation(&mut self, mark: char, joined: &mut Option<char>) {
        self.path_colons = if mark == ':' { self.path_colons + 1 } else { 0 };
        match mark {
            ';' => return *self = Self::default(),
            ',' if self.open_angles == 0 && !self.in_parameters => return self.levels = 0,
            // `Outer<<A as B>::C` was no shift after all.
            ':' if self.joined == Some('>') && std::mem::take(&mut self.shifted) => {
                self.open_angles += 1
            }
            // Attributes and doc comments follow one another without nesting.
            ',' | ':' | '\'' | '#' => return,
            '!' if self.after_hash => return,
            '<' if self.joined == Some('<') => {
                (self.open_angles, self.shifted) = (self.open_angles.saturating_sub(1), true)
            }
            '<' => self.open_angles += 1,
            '>' if self.joined == Some('=') => self.open_angles = 0,
            '>' if self.joined != Some('-') => {
                self.open_angles = self.open_angles.saturating_sub(1)
            }
            '|' if self.in_parameters => (self.in_parameters, *joined) = (false, None),
            '|' => self.in_parameters = !self.after_operand && self.joined != Some('|'),
            _ => {}
        }
        self.levels += 1;
    }
}
