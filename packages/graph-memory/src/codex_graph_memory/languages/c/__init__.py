"""C and C++, which share one set of global names as they do when linked.

There is no preprocessor here: every branch of an `#if` is read, and a macro is a symbol of its
own. A prototype is not a symbol, so a call leads to the function's body.
"""

import tree_sitter_c
import tree_sitter_cpp

from ..base import Language
from .declarations import C
from .preprocessor import find_header

# The commonest of the standard library, and those that projects supply where it lacks them.
_BUILTINS = """abort assert calloc exit fprintf free getline getopt malloc memcmp memcpy memmove
    memset offsetof printf realloc snprintf sprintf strcasecmp strchr strcmp strcpy strdup strerror
    strlcat strlcpy strlen strncmp strncpy strndup strnlen strstr vsnprintf"""

LANGUAGE = Language(
    family="c",
    # A `.h` file may be in either language, and the C++ grammar reads nearly all of C.
    grammar=lambda path: (tree_sitter_c if path.endswith(".c") else tree_sitter_cpp).language(),
    extract=C.extract,
    find_module=find_header,
    overloads=True,
    builtins=frozenset(_BUILTINS.split()),
    prelude="c/prelude.cpp.txt",
    capitals_are_classes=False,
)
