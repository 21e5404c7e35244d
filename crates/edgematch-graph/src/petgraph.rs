//! Conversion from and to `petgraph`.

use petgraph::EdgeType;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, IntoNodeReferences, NodeIndexable, NodeRef};

use crate::{Graph, Table, Text, UnknownVertex, Value};

/// The attributes of one vertex or edge.
type Attributes = Vec<(Text, Value)>;

impl Graph {
    /// Copies a `Graph`, `StableGraph`, `GraphMap` or any other graph of `petgraph`, in the order of its nodes and
    /// edges. The two functions turn a weight into attributes.
    ///
    /// It fails only if an edge ends at a node that the graph does not list.
    ///
    /// ```
    /// use edgematch_graph::Graph;
    ///
    /// let mut roads = petgraph::graph::UnGraph::new_undirected();
    /// let (bern, basel) = (roads.add_node("Bern"), roads.add_node("Basel"));
    /// roads.add_edge(bern, basel, 95.0);
    ///
    /// let graph = Graph::from_petgraph("roads", &roads, |&town| [("label", town)], |&km| [("km", km)])?;
    /// let back = graph.to_petgraph::<petgraph::Undirected>();
    /// assert_eq!(back[basel], [("label".into(), "Basel".into())]);
    /// # Ok::<(), edgematch_graph::UnknownVertex>(())
    /// ```
    pub fn from_petgraph<G, A, B, N, V, M, W>(
        id: impl Into<Text>,
        source: G,
        mut vertex: impl FnMut(&G::NodeWeight) -> A,
        mut edge: impl FnMut(&G::EdgeWeight) -> B,
    ) -> Result<Self, UnknownVertex>
    where
        G: IntoNodeReferences + IntoEdgeReferences + NodeIndexable + GraphProp,
        A: IntoIterator<Item = (N, V)>,
        B: IntoIterator<Item = (M, W)>,
        N: AsRef<str>,
        M: AsRef<str>,
        V: Into<Value>,
        W: Into<Value>,
    {
        let mut graph = Self::new(id);
        graph.directed = Some(source.is_directed());
        // Removed nodes leave holes among the indices.
        let mut positions = vec![usize::MAX; source.node_bound()];
        for node in source.node_references() {
            positions[source.to_index(node.id())] = graph.add_vertex(vertex(node.weight()));
        }
        for own in source.edge_references() {
            let [from, to] = [own.source(), own.target()].map(|end| positions[source.to_index(end)]);
            graph.add_edge(from, to, edge(own.weight()))?;
        }
        Ok(graph)
    }

    /// A `petgraph::Graph` whose indices are this graph's positions, and whose weights are the attributes by name.
    pub fn to_petgraph<D: EdgeType>(&self) -> petgraph::Graph<Attributes, Attributes, D> {
        let row = |table: &Table, row| table.row(row).map(|(name, value)| (name.into(), value.clone())).collect();
        let mut graph = petgraph::Graph::with_capacity(self.vertices().len(), self.ends().len());
        for vertex in 0..self.vertices().len() {
            graph.add_node(row(self.vertices(), vertex));
        }
        for (edge, ends) in self.ends().iter().enumerate() {
            let [source, target] = ends.map(NodeIndex::from);
            graph.add_edge(source, target, row(self.edges(), edge));
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use petgraph::visit::NodeFiltered;

    use super::*;
    use crate::NO_ATTRIBUTES;

    #[test]
    fn loops_parallel_edges_and_isolated_vertices_survive() -> Result<(), UnknownVertex> {
        let mut graph = Graph::new("g");
        graph.directed = Some(true);
        (0..3).for_each(|x| _ = graph.add_vertex([("x", x)]));
        for (weight, (source, target)) in [(1, 0), (1, 0), (0, 0)].into_iter().enumerate() {
            graph.add_edge(source, target, [("weight", weight)])?;
        }
        let theirs = graph.to_petgraph::<petgraph::Directed>();
        assert_eq!(Graph::from_petgraph("g", &theirs, Clone::clone, Clone::clone)?, graph);
        Ok(())
    }

    #[test]
    fn holes_among_the_indices_are_closed() -> Result<(), UnknownVertex> {
        let path = petgraph::graph::UnGraph::<(), ()>::from_edges([(0, 1), (1, 2), (2, 3)]);
        let rest = NodeFiltered::from_fn(&path, |node| node.index() != 1);
        let graph = Graph::from_petgraph("g", &rest, |()| NO_ATTRIBUTES, |()| NO_ATTRIBUTES)?;
        assert_eq!((graph.vertices().len(), graph.ends(), graph.directed), (3, &[[1, 2]][..], Some(false)));
        Ok(())
    }
}
