//! Puts the words that a shader printed into text, as C's `printf` would.

use std::fmt;

use super::UniformKind;

/// Wider fields and more digits than this are cut down to it.
const MOST_DIGITS: usize = 64;

/// One call of `printf` in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Print {
    /// As written between the quotes.
    pub(super) format: String,
    /// Each one's kind and number of scalars.
    pub(super) arguments: Vec<(UniformKind, usize)>,
    pub(super) is_host: bool,
}

/// One call of `printf` that ran. Its text is what was printed.
pub struct Printed<'a> {
    print: &'a Print,
    arguments: Vec<Vec<f64>>,
}

enum Piece<'a> {
    Letter(char),
    Number(Specifier<'a>),
}

struct Specifier<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    letter: char,
}

impl Print {
    /// Says what is wrong with the format, if anything is.
    pub(super) fn check(&self) -> Result<(), String> {
        let wanted = self.pieces()?.iter().filter(|piece| matches!(piece, Piece::Number(_))).count();
        let given = self.arguments.len();
        if self.is_host || wanted <= given {
            return Ok(());
        }
        Err(format!("this format has places for {wanted} values, but is given {given}"))
    }

    fn pieces(&self) -> Result<Vec<Piece<'_>>, String> {
        let mut pieces = Vec::new();
        let mut letters = self.format.chars();
        while let Some(letter) = letters.next() {
            pieces.push(match letter {
                '\\' => Piece::Letter(match letters.next() {
                    Some('n') => '\n',
                    Some('t') => '\t',
                    other => other.unwrap_or('\\'),
                }),
                '%' => {
                    let (specifier, rest) = Specifier::parse(letters.as_str())?;
                    letters = rest.chars();
                    if specifier.letter == '%' { Piece::Letter('%') } else { Piece::Number(specifier) }
                }
                _ => Piece::Letter(letter),
            });
        }
        Ok(pieces)
    }
}

impl<'a> Specifier<'a> {
    fn parse(mut text: &'a str) -> Result<(Self, &'a str), String> {
        let mut take = |letters: &str| {
            let (taken, rest) = text.split_at(text.find(|letter| !letters.contains(letter)).unwrap_or(text.len()));
            text = rest;
            taken
        };
        let count = |digits: &str| digits.parse().map_or(0, |count: usize| count.min(MOST_DIGITS));
        let flags = take("-+ #0");
        let width = count(take("0123456789"));
        let precision = (!take(".").is_empty()).then(|| count(take("0123456789")));
        // A value knows its own size, so `l` and the `v3` of a vector say nothing new.
        take("hlv234");
        match text.chars().next().filter(|&letter| "%diuxXofFeEgG".contains(letter)) {
            Some(letter) => Ok((Self { flags, width, precision, letter }, &text[1..])),
            None => {
                Err("`printf` knows `%d`, `%u`, `%x`, `%o`, `%f`, `%e` and `%g`; for `%` itself write `%%`".to_owned())
            }
        }
    }

    fn show(&self, number: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let whole = number as i64;
        let mut text = match self.letter.to_ascii_lowercase() {
            _ if !number.is_finite() => number.to_string().to_lowercase(),
            'd' | 'i' => whole.to_string(),
            'u' => (whole as u32).to_string(),
            'x' => format!("{}{:x}", if self.flags.contains('#') { "0x" } else { "" }, whole as u32),
            'o' => format!("{:o}", whole as u32),
            'f' => format!("{number:.precision$}"),
            'e' => with_exponent(scientific(number, precision)),
            _ => shortest(number, precision.max(1)),
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        let (sign, digits) = match text.strip_prefix('-') {
            Some(digits) => ("-", digits),
            None => (["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or(""), &text[..]),
        };
        let room = self.width.saturating_sub(sign.len() + digits.len());
        match ['-', '0'].map(|flag| self.flags.contains(flag)) {
            [true, _] => [sign, digits, &" ".repeat(room)].concat(),
            [_, true] => [sign, &"0".repeat(room), digits].concat(),
            _ => [&" ".repeat(room), sign, digits].concat(),
        }
    }
}

fn scientific(number: f64, precision: usize) -> (String, i32) {
    let text = format!("{number:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

fn with_exponent((digits, exponent): (String, i32)) -> String {
    format!("{digits}e{exponent:+03}")
}

/// `%g`.
fn shortest(number: f64, digit_count: usize) -> String {
    let trim =
        |text: String| if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text };
    match scientific(number, digit_count - 1) {
        (_, exponent @ -4..) if exponent < digit_count as i32 => {
            trim(format!("{number:.*}", (digit_count as i32 - 1 - exponent) as usize))
        }
        (digits, exponent) => with_exponent((trim(digits), exponent)),
    }
}

impl<'a> Printed<'a> {
    /// Splits a stream of words into calls. One that is cut short is left out.
    pub fn read(prints: &'a [Print], words: &[u32]) -> Vec<Self> {
        let mut words = words.iter();
        let next = || {
            let print = prints.get(*words.next()? as usize)?;
            let argument = |&(kind, count): &(UniformKind, usize)| {
                (0..count).map(|_| words.next().map(|&word| kind.number(word))).collect()
            };
            Some(Self { print, arguments: print.arguments.iter().map(argument).collect::<Option<_>>()? })
        };
        std::iter::from_fn(next).collect()
    }

    /// The format, if it was the host's code that printed.
    pub fn host_key(&self) -> Option<&'a str> {
        self.print.is_host.then_some(&self.print.format)
    }

    /// The scalars of all the arguments.
    pub fn numbers(&self) -> Vec<f64> {
        self.arguments.concat()
    }
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut arguments = self.arguments.iter();
        self.print.pieces().unwrap_or_default().iter().try_for_each(|piece| match piece {
            Piece::Letter(letter) => write!(formatter, "{letter}"),
            Piece::Number(specifier) => {
                let scalars = arguments.next().into_iter().flatten().map(|&number| specifier.show(number));
                formatter.write_str(&Vec::from_iter(scalars).join(", "))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_shown_as_c_shows_them() {
        let cases = [
            ("f", 0.5, "0.500000"),
            ("+08.2f", 3.14259, "+0003.14"),
            ("-5d", -12.0, "-12  "),
            ("5u", 12.0, "   12"),
            ("#x", -1.0, "0xffffffff"),
            ("04X", 171.0, "00AB"),
            (".2e", 12345.0, "1.23e+04"),
            ("g", 0.25, "0.25"),
            ("g", 100.0, "100"),
            ("g", 1e-5, "1e-05"),
            (".3g", 999.9, "1e+03"),
            ("v3f", f64::NAN, "nan"),
        ];
        for (written, number, expected) in cases {
            assert_eq!(Specifier::parse(written).unwrap().0.show(number), expected, "%{written}");
        }
    }
}
