"""Where a file's comments and strings are. Each job yields one row, with the start, end and place of each region.

Regions come in order of their start, and may lie within one another.
"""

from collections.abc import Iterator

from ast_grep_py import Rule, SgNode

from axiom_daemon.checks.parser import trees
from axiom_daemon.checks.parser.nodes import span_of

Region = tuple[int, int, str]

_JAVASCRIPT = ("comment html_comment", "string template_string jsx_text", "template_substitution")
# By grammar, the kinds of node that are comments, that are strings, and that are code within a string.
_KINDS = {
    "bash": (
        "comment",
        "string raw_string ansi_c_string heredoc_body",
        "command_substitution expansion simple_expansion",
    ),
    "c": ("comment", "string_literal char_literal", ""),
    "cpp": ("comment", "string_literal raw_string_literal char_literal", ""),
    "csharp": (
        "comment",
        "string_literal raw_string_literal character_literal verbatim_string_literal interpolated_string_expression",
        "interpolation",
    ),
    "css": ("comment js_comment", "string_value", ""),
    "dart": ("comment block_comment", "string_literal", "template_substitution"),
    "elixir": ("comment", "string sigil charlist", "interpolation"),
    "go": ("comment", "raw_string_literal interpreted_string_literal rune_literal", ""),
    "haskell": ("comment haddock", "string", ""),
    "hcl": ("comment", "string_lit heredoc_template quoted_template", "template_interpolation"),
    "html": ("comment", "quoted_attribute_value", ""),
    "java": ("line_comment block_comment", "string_literal character_literal", ""),
    "javascript": _JAVASCRIPT,
    "json": ("comment", "string", ""),
    "kotlin": ("line_comment multiline_comment", "string_literal character_literal", "interpolated_expression"),
    "lua": ("comment", "string", ""),
    "markdown": ("", "", "fenced_code_block"),
    "nix": ("comment", "string_expression indented_string_expression", "interpolation"),
    "php": ("comment", "string encapsed_string heredoc nowdoc", ""),
    "python": ("comment", "string", "interpolation"),
    "ruby": ("comment", "string heredoc_body", "interpolation"),
    "rust": ("line_comment block_comment", "string_literal raw_string_literal char_literal", ""),
    "scala": ("comment block_comment", "string character_literal interpolated_string", "interpolation"),
    "solidity": ("comment", "string_literal unicode_string_literal", ""),
    "swift": (
        "comment multiline_comment",
        "line_string_literal multi_line_string_literal raw_string_literal",
        "interpolated_expression",
    ),
    "tsx": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "yaml": ("comment", "double_quote_scalar single_quote_scalar block_scalar", ""),
    "zig": ("comment", "string multiline_string", ""),
}


def by_grammar(grammar: str, source: str) -> Iterator[tuple[str, list[Region]]]:
    """Find the regions in a language that ast-grep parses. A Python docstring is a comment."""
    places = {}
    for place, kinds in zip(("comments", "strings", "code"), _KINDS[grammar], strict=True):
        places.update(dict.fromkeys(kinds.split(), place))
    regions = []
    for node in trees.parse(grammar, source).find_all(any=[Rule(kind=kind) for kind in places]):
        place = "comments" if grammar == "python" and _is_docstring(node) else places[node.kind()]
        regions.append((*span_of(node), place))
    yield "", regions


def _is_docstring(node: SgNode) -> bool:
    parent = node.parent()
    return (
        node.kind() == "string" and parent is not None and parent.kind() in ("expression_statement", "block", "module")
    )


def by_file_name(name: str, source: str) -> Iterator[tuple[str, list[Region]]]:
    """Find the regions in any other language that Pygments knows. A file of no known language has none."""
    from pygments.lexers import find_lexer_class_for_filename
    from pygments.token import Comment, String, is_token_subtype

    lexer = find_lexer_class_for_filename(name)
    regions = []
    for start, token, text in lexer().get_tokens_unprocessed(source) if lexer else ():
        if is_token_subtype(token, Comment) and token not in (Comment.Preproc, Comment.PreprocFile):
            regions.append((start, start + len(text), "comments"))
        elif is_token_subtype(token, String):
            regions.append((start, start + len(text), "strings"))
    yield "", regions
