//! From a call to the argument in one of its slots.

use super::{Model, Step};
use crate::catalog::{Role, Slot};
use crate::ir::{Call, Kind, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given<'t> {
    Absent,
    /// It may be hidden in a spread or in an object from elsewhere.
    Unknown,
    Node(Node<'t>),
}

impl<'t> Given<'t> {
    pub fn node(self) -> Option<Node<'t>> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub fn is(self, node: Node<'t>) -> bool {
        self == Self::Node(node)
    }

    fn first_present(mut among: impl Iterator<Item = Self>) -> Self {
        among.find(|&given| given != Self::Absent).unwrap_or(Self::Absent)
    }
}

impl<'t> Model<'t> {
    /// A call's arguments, after any that were bound before, and with `*(a, b)` taken apart.
    pub fn arguments(&self, call: Call<'t>) -> Vec<Node<'t>> {
        let mut arguments = Vec::new();
        let partial = self.origins(self.callee(call)).first().and_then(|origin| origin.partial);
        if let Some(partial) = partial.filter(|partial| partial.span().end < call.span().end)
            && let Some(bound) = self.roles(partial).iter().find_map(|role| match role {
                Role::Partial { bound, .. } => Some(*bound),
                _ => None,
            })
        {
            arguments.extend(partial.arguments().skip(bound - 1));
        }
        let list =
            call.argument(1).filter(|list| list.is(Kind::List) && call.arguments().len() == 2);
        match (self.invoker(call), list) {
            (Some(true), Some(list)) => arguments.extend(list.parts()),
            (invoker, _) => arguments.extend(call.arguments().skip(usize::from(invoker.is_some()))),
        }
        let mut plain = Vec::with_capacity(arguments.len());
        for argument in arguments {
            match argument.value().filter(|list| argument.is(Kind::Spread) && list.is(Kind::List)) {
                Some(list) => plain.extend(list.parts()),
                None => plain.push(argument),
            }
        }
        plain
    }

    pub fn argument(&self, call: Call<'t>, slot: &Slot) -> Given<'t> {
        match slot {
            Slot::Receiver => call.receiver().map_or(Given::Absent, Given::Node),
            Slot::Argument { position, keyword } => {
                self.argument_at(call, *position, keyword.as_deref())
            }
            Slot::Option { position, field } => match self.argument_at(call, Some(*position), None)
            {
                Given::Node(options) => self.option(options, field, &mut Vec::new()),
                other => other,
            },
        }
    }

    fn argument_at(
        &self,
        call: Call<'t>,
        position: Option<usize>,
        keyword: Option<&str>,
    ) -> Given<'t> {
        let (keyed, positional): (Vec<_>, Vec<_>) =
            self.arguments(call).into_iter().partition(|node| node.is(Kind::Keyed));
        if let Some(named) = keyed.iter().rev().find(|node| Some(node.text()) == keyword) {
            return Given::Node(named.unkeyed());
        }
        let plain = positional.iter().take_while(|node| !node.is(Kind::Spread)).count();
        if let Some(position) = position.filter(|&position| position < plain) {
            return Given::Node(positional[position]);
        }
        Given::first_present(positional[plain..].iter().map(|spread| {
            match (spread.value(), keyword) {
                (Some(options), Some(keyword)) => self.option(options, keyword, &mut Vec::new()),
                _ => Given::Unknown,
            }
        }))
    }

    /// A field of an options object.
    fn option(&self, options: Node<'t>, key: &str, spread: &mut Vec<Node<'t>>) -> Given<'t> {
        if let Some(&stored) = self.stored_in(options, Step::Key(key)).last() {
            return Given::Node(stored);
        }
        let mut best = Given::Absent;
        for origin in self.origins(options).iter() {
            let given = match origin.node().map(|node| (node, node.kind())) {
                Some((object, Kind::Object)) => {
                    let fields = object.parts().rev();
                    let explicit =
                        fields.clone().filter(|at| at.is(Kind::Keyed) && at.text() == key);
                    let spreads = fields.filter(|at| at.is(Kind::Spread)).filter_map(Node::value);
                    let inherited = spreads.map(|inner| match self.is_first_visit(inner, spread) {
                        true => self.option(inner, key, spread),
                        false => Given::Unknown,
                    });
                    Given::first_present(
                        explicit.map(|at| Given::Node(at.unkeyed())).chain(inherited),
                    )
                }
                Some((_, Kind::Text | Kind::Concat | Kind::Function | Kind::Null)) => Given::Absent,
                _ => Given::Unknown,
            };
            match given {
                Given::Node(_) => return given,
                Given::Unknown => best = given,
                Given::Absent => {}
            }
        }
        best
    }

    /// Whether an argument is always this truth value.
    pub fn is_constant(&self, given: Given<'t>, value: bool) -> bool {
        given.node().and_then(|node| self.only_origin(node)).is_some_and(|origin| {
            match origin.kind() {
                Kind::Number => (origin.text() != "0") == value,
                kind => kind == if value { Kind::True } else { Kind::False },
            }
        })
    }
}
