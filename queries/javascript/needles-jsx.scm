; Added to needles.scm for the grammars that have JSX.
(jsx_text) @prose
