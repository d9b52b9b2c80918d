"""The tools that models can call: those that come with Toolglass, visitors' own, and the operator's."""
