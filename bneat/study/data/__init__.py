"""From source files to prepared arrays, and from those to one run's rows."""
