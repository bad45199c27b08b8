; Added to needles.scm for the grammars that have types.
(type_identifier) @prose
