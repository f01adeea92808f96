//! Orders things that have parents: a scene's objects, and a model's nodes.

use crate::limits;

/// With the index of a thing that has a parent.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// It is its own ancestor.
    Cycle(usize),
    /// It lies deeper than [`limits::DEPTH`].
    TooDeep(usize),
}

/// All the indices, with each parent before its children.
pub(crate) fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>, Fault> {
    // Each is marked with the start of the first walk up the family tree that met it.
    let mut order = Vec::new();
    let mut walks = vec![None; parents.len()];
    for start in 0..parents.len() {
        let first = order.len();
        for index in std::iter::successors(Some(start), |&index| parents[index]) {
            match walks[index] {
                None => walks[index] = Some(start),
                Some(walk) if walk == start => return Err(Fault::Cycle(index)),
                Some(_) => break,
            }
            order.push(index);
        }
        order[first..].reverse();
    }
    let mut depths = vec![0; parents.len()];
    for &index in &order {
        depths[index] = 1 + parents[index].map_or(0, |parent| depths[parent]);
        if depths[index] > limits::DEPTH {
            return Err(Fault::TooDeep(index));
        }
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_is_ordered_up_to_the_limit_unless_it_is_closed() {
        let chain = |length: usize| Vec::from_iter((1..length).map(Some).chain([None]));
        let most = limits::DEPTH as usize;
        assert_eq!(parents_first(&chain(most)), Ok(Vec::from_iter((0..most).rev())));
        assert_eq!(parents_first(&chain(most + 1)), Err(Fault::TooDeep(0)));
        assert_eq!(parents_first(&[Some(1), Some(2), Some(1)]), Err(Fault::Cycle(1)));
    }
}
