"""What is a genome? Its genes, its graph and its JSON."""
