; The token that a needle lies in. A needle in any other token makes its file unchecked.
[(identifier) (property_identifier) (private_property_identifier) (statement_identifier)
 (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @name
[(string_fragment) (escape_sequence) (string) (template_string)] @text
[(regex_pattern) (hash_bang_line)] @prose
(comment) @comment
