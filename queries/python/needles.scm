; The token that a needle lies in. A needle in any other token makes its file unchecked.
(identifier) @name
[(string_content) (escape_sequence) (format_specifier)] @text
(comment) @comment
