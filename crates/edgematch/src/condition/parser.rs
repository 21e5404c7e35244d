//! The grammar of conditions, by recursive descent. `NOT` binds tighter than `AND`, and `AND` than `OR`.

use std::cmp::Ordering;

use edgematch_graph::{MAX_NESTING, Text, Value};

use super::tokens::{Token, refuse, tokens};
use super::{Node, Test};
use crate::{Error, Result};

struct Parser<'a> {
    text: &'a str,
    /// The tokens still to be read, the next one last.
    rest: Vec<(usize, Token)>,
}

pub(super) fn parse(text: &str) -> Result<Node> {
    let mut parser = Parser { text, rest: tokens(text)?.into_iter().rev().collect() };
    let node = parser.any(0)?;
    if parser.rest.is_empty() { Ok(node) } else { Err(parser.refuse("AND, OR or the end is expected")) }
}

impl Parser<'_> {
    fn refuse(&self, cause: impl Into<String>) -> Error {
        refuse(self.text, self.rest.last().map_or(self.text.len(), |(at, _)| *at), cause)
    }

    fn peek(&self) -> Option<&Token> {
        self.rest.last().map(|(_, token)| token)
    }

    /// Takes the next token if it is this keyword or sign.
    fn take(&mut self, wanted: &str) -> bool {
        let is_wanted = |(_, token): &mut (usize, Token)| match token {
            Token::Word(word) => word.eq_ignore_ascii_case(wanted),
            Token::Sign(sign) => *sign == wanted,
            _ => false,
        };
        self.rest.pop_if(is_wanted).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.take(wanted) { Ok(()) } else { Err(self.refuse(format!("`{wanted}` is expected"))) }
    }

    fn any(&mut self, depth: usize) -> Result<Node> {
        let mut nodes = vec![self.all(depth)?];
        while self.take("OR") || self.take("||") {
            nodes.push(self.all(depth)?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Any(nodes) })
    }

    fn all(&mut self, depth: usize) -> Result<Node> {
        let mut nodes = vec![self.one(depth)?];
        while self.take("AND") || self.take("&&") {
            nodes.push(self.one(depth)?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::All(nodes) })
    }

    fn one(&mut self, depth: usize) -> Result<Node> {
        if depth > MAX_NESTING {
            Err(self.refuse(format!("it is nested more than {MAX_NESTING} levels deep")))
        } else if self.take("NOT") {
            Ok(negate(true, self.one(depth + 1)?))
        } else if self.take("(") {
            let node = self.any(depth + 1)?;
            self.expect(")").map(|()| node)
        } else if let Some(Token::Value(_)) = self.peek() {
            let (value, (order, or_equal)) = (self.value()?, self.comparison()?);
            Ok(compare(self.name()?, value, order.map(Ordering::reverse), or_equal))
        } else {
            let name = self.name()?;
            self.test(name)
        }
    }

    fn test(&mut self, name: Text) -> Result<Node> {
        if self.take("IS") {
            let negated = self.take("NOT");
            return self.expect("NULL").map(|()| negate(negated, Node::Property(name, Test::IsNull)));
        }
        let negated = self.take("NOT");
        let node = if self.take("IN") {
            self.expect("(")?;
            let mut labels = foldhash::HashSet::from_iter(self.value()?.label());
            while self.take(",") {
                labels.extend(self.value()?.label());
            }
            self.expect(")").map(|()| Node::Property(name, Test::In(labels)))?
        } else if self.take("BETWEEN") {
            let low = compare(name.clone(), self.value()?, Some(Ordering::Greater), true);
            self.expect("AND")?;
            Node::All(vec![low, compare(name, self.value()?, Some(Ordering::Less), true)])
        } else if self.take("LIKE") {
            Node::Property(name, Test::Like(self.value()?.to_string().chars().collect()))
        } else {
            let (order, or_equal) = self.comparison()?;
            compare(name, self.value()?, order, or_equal)
        };
        Ok(negate(negated, node))
    }

    /// The order that a sign asks for, if any, and whether equal values pass.
    fn comparison(&mut self) -> Result<(Option<Ordering>, bool)> {
        let (less, greater) = (Some(Ordering::Less), Some(Ordering::Greater));
        let signs = [
            ("=", None),
            ("==", None),
            ("!=", None),
            ("<>", None),
            ("<", less),
            ("<=", less),
            (">", greater),
            (">=", greater),
        ];
        let taken = signs.into_iter().find(|(sign, _)| self.take(sign));
        let found = taken.map(|(sign, order)| (order, sign.ends_with('=') && sign != "!="));
        found.ok_or_else(|| self.refuse("one of =, !=, <, <=, >, >=, IN, BETWEEN, LIKE and IS NULL is expected"))
    }

    fn name(&mut self) -> Result<Text> {
        match self.rest.pop_if(|(_, token)| matches!(token, Token::Word(_) | Token::Quoted(_))) {
            Some((_, Token::Word(name) | Token::Quoted(name))) => Ok(name),
            _ => Err(self.refuse("a property's name is expected")),
        }
    }

    fn value(&mut self) -> Result<Value> {
        let value = match self.peek() {
            Some(Token::Value(value)) => value.clone(),
            Some(Token::Quoted(text)) => text.clone().into(),
            Some(Token::Word(word)) => match word.to_ascii_lowercase().as_str() {
                "true" => true.into(),
                "false" => false.into(),
                "null" => return Err(self.refuse("nothing equals NULL; write IS NULL or IS NOT NULL")),
                _ => {
                    return Err(self.refuse(format!("a value is expected; text goes in single quotes, as in '{word}'")));
                }
            },
            _ => return Err(self.refuse("a value is expected")),
        };
        self.rest.pop();
        Ok(value)
    }
}

fn negate(negated: bool, node: Node) -> Node {
    if negated { Node::Not(node.into()) } else { node }
}

fn compare(name: Text, value: Value, order: Option<Ordering>, or_equal: bool) -> Node {
    match order {
        Some(order) => Node::Property(name, Test::Beyond(value, order, or_equal)),
        None => negate(!or_equal, Node::Property(name, Test::In(value.label().into_iter().collect()))),
    }
}
