//! The arithmetic of `resourcesPolicy`, such as `max(cpu * 50%, 50m)`.

use crate::encoding::Quantity;

const LONGEST: usize = 1024;
const DEEPEST: usize = 32;

/// A formula in one variable. Its units are checked when it is parsed.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression(Node);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Number(f64),
    Quantity(f64),
    Variable,
    Pair(Operator, Box<[Node; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Expression {
    pub fn parse(text: &str, variable: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("must be at most {LONGEST} characters"));
        }
        let mut parser = Parser { rest: text, variable, depth: 0 };
        let node = parser.sum()?;
        if parser.rest.trim().is_empty() { Ok(Self(node)) } else { Err(parser.expected("an operator")) }
    }

    /// In cores or bytes, as `variable` is.
    pub fn value(&self, variable: f64) -> f64 {
        self.0.value(variable)
    }
}

impl Node {
    fn value(&self, variable: f64) -> f64 {
        match self {
            Self::Number(value) | Self::Quantity(value) => *value,
            Self::Variable => variable,
            Self::Pair(operator, sides) => operator.apply(sides[0].value(variable), sides[1].value(variable)),
        }
    }

    /// Plain numbers are folded at once, so any other node is a quantity.
    fn join(self, operator: Operator, right: Self) -> Result<Self, String> {
        match (&self, operator, &right) {
            (_, Operator::Divide, Self::Number(0.0)) => Err("divides by zero".into()),
            (Self::Number(left), _, Self::Number(right)) => Ok(Self::Number(operator.apply(*left, *right))),
            (_, _, Self::Number(_)) | (Self::Number(_), Operator::Multiply, _) => {
                Ok(self.pair(operator, right))
            }
            (_, Operator::Multiply, _) => Err("multiplies two quantities".into()),
            (_, Operator::Divide, _) => Err("divides by a quantity".into()),
            _ => Ok(self.pair(operator, right)),
        }
    }

    fn pair(self, operator: Operator, right: Self) -> Self {
        Self::Pair(operator, Box::new([self, right]))
    }
}

impl Operator {
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    variable: &'a str,
    depth: usize,
}

type Parsed = Result<Node, String>;

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::factor)
    }

    fn chain(&mut self, operators: [(char, Operator); 2], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut node = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|(sign, _)| self.skip(*sign)) {
            node = node.join(operator, operand(self)?)?;
        }
        Ok(node)
    }

    fn factor(&mut self) -> Parsed {
        if self.skip('-') {
            return self.nested(Self::factor)?.join(Operator::Multiply, Node::Number(-1.0));
        }
        if self.skip('(') {
            return self.sum_until(')');
        }
        let expected = self.expected(&format!("a number, a quantity, {}, min or max", self.variable));
        match self.word() {
            word if word.eq_ignore_ascii_case(self.variable) => Ok(Node::Variable),
            word if word.eq_ignore_ascii_case("min") => self.call(Operator::Min),
            word if word.eq_ignore_ascii_case("max") => self.call(Operator::Max),
            word => literal(word).ok_or(expected),
        }
    }

    fn call(&mut self, function: Operator) -> Parsed {
        self.require('(')?;
        self.sum_until(',')?.join(function, self.sum_until(')')?)
    }

    fn sum_until(&mut self, end: char) -> Parsed {
        let node = self.nested(Self::sum)?;
        self.require(end).map(|()| node)
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == DEEPEST {
            return Err(format!("must nest at most {DEEPEST} deep"));
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    /// A name or a literal. The sign of an exponent belongs to it.
    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let is_part = |(at, c): &(usize, char)| match c {
            '+' | '-' => text[..*at].strip_suffix(['e', 'E']).is_some_and(is_decimal),
            _ => c.is_alphanumeric() || matches!(c, '.' | '%' | '_'),
        };
        let end = text.char_indices().find(|place| !is_part(place)).map_or(text.len(), |(at, _)| at);
        self.rest = &text[end..];
        &text[..end]
    }

    fn skip(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, sign: char) -> Result<(), String> {
        if self.skip(sign) { Ok(()) } else { Err(self.expected(&format!("'{sign}'"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at {:?}", &rest[..rest.floor_char_boundary(20)]),
        }
    }
}

fn is_decimal(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_digit() || c == '.')
}

fn literal(word: &str) -> Option<Node> {
    let unitless = word.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    let number = unitless.parse().ok().filter(|number: &f64| number.is_finite())?;
    match &word[unitless.len()..] {
        "" => Some(Node::Number(number)),
        "%" => Some(Node::Number(number / 100.0)),
        _ => Quantity::parse(word).map(|quantity| Node::Quantity(units(&quantity))),
    }
}

/// In cores or bytes.
pub fn units(quantity: &Quantity) -> f64 {
    quantity.nanos() as f64 / 1e9
}
