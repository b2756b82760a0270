"""What a sandboxed program may say. This is the first wall; `limits.py` is the second."""

import ast
import string

BUILTINS = (
    "abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod enumerate "
    "filter float format frozenset hex int isinstance issubclass iter len list map max min next object oct "
    "ord pow property range repr reversed round set slice sorted staticmethod str sum super tuple type zip "
    "ArithmeticError AssertionError AttributeError EOFError Exception IndexError KeyError LookupError "
    "NameError NotImplemented NotImplementedError OverflowError RuntimeError StopIteration TypeError "
    "UnicodeError ValueError ZeroDivisionError"
)

EVERYTHING = None
MODULES: dict[str, str | None] = {
    "base64": "b16decode b16encode b32decode b32encode b64decode b64encode b85decode b85encode "
    "urlsafe_b64decode urlsafe_b64encode",
    "bisect": EVERYTHING,
    "builtins": BUILTINS,
    "calendar": "isleap leapdays monthrange monthcalendar weekday day_name day_abbr month_name "
    "month_abbr timegm",
    "cmath": EVERYTHING,
    "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": "Callable Hashable Iterable Iterator Mapping Sequence Set",
    "colorsys": "hls_to_rgb hsv_to_rgb rgb_to_hls rgb_to_hsv",
    "copy": "copy deepcopy",
    "csv": "reader writer DictReader DictWriter Error QUOTE_ALL QUOTE_MINIMAL QUOTE_NONE QUOTE_NONNUMERIC",
    "datetime": "date datetime time timedelta timezone UTC",
    "decimal": "Decimal InvalidOperation getcontext localcontext ROUND_CEILING ROUND_DOWN ROUND_FLOOR "
    "ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP",
    "difflib": "get_close_matches SequenceMatcher",
    "fnmatch": "fnmatch fnmatchcase",
    "fractions": "Fraction",
    "functools": "cache cmp_to_key lru_cache partial reduce total_ordering",
    "hashlib": "md5 sha1 sha256 sha512",
    "heapq": EVERYTHING,
    "html": "escape unescape",
    "io": "StringIO",
    "ipaddress": "ip_address ip_network IPv4Address IPv4Network IPv6Address IPv6Network",
    "itertools": EVERYTHING,
    "json": "dumps loads JSONDecodeError",
    "keyword": "iskeyword",
    "math": EVERYTHING,
    "operator": "abs add and_ concat contains countOf eq floordiv ge getitem gt iadd indexOf inv invert "
    "itemgetter le lshift lt mod mul ne neg not_ or_ pos pow rshift sub truediv truth xor",
    "os": "sep",
    "os.path": "basename commonpath commonprefix dirname isabs join normpath sep split splitdrive splitext",
    "pathlib": "Path PurePath PurePosixPath PureWindowsPath",  # `environment.py` makes `Path` a pure one
    "re": "compile escape findall finditer fullmatch match search split sub subn error "
    "A ASCII DOTALL I IGNORECASE M MULTILINE S U UNICODE VERBOSE X",
    "shlex": "join quote split",
    "statistics": "fmean geometric_mean harmonic_mean mean median median_high median_low mode multimode "
    "pstdev pvariance stdev variance",
    "string": "ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable "
    "punctuation whitespace",
    "sys": "maxsize float_info exit",  # `environment.py` adds stand-ins for the streams
    "textwrap": "dedent fill indent shorten wrap",
    "typing": "Any Callable DefaultDict Deque Dict FrozenSet Generator Iterable Iterator List Mapping "
    "Optional Sequence Set Tuple Union",
    "unicodedata": "category combining decimal digit east_asian_width lookup name normalize numeric",
    "urllib": "parse",
    "urllib.parse": "parse_qs parse_qsl quote quote_plus unquote unquote_plus urldefrag urlencode urljoin "
    "urlparse urlsplit urlunparse urlunsplit",
    "zoneinfo": "ZoneInfo",
}
"""Each module that may be imported, with the names that a program finds in it."""

_METHODS = (
    "init repr str eq ne lt le gt ge hash len bool iter next contains getitem setitem call add sub mul neg"
)
_DEFINABLE = {f"__{name}__" for name in _METHODS.split()}
_INTERNAL = ("_", "gi_", "cr_", "ag_", "tb_", "co_")
_FRAME = {"f_back", "f_builtins", "f_code", "f_globals", "f_locals", "f_trace", "mro"}
_HOLDS_A_MODULE = {"parser"}  # that of a path, from Python 3.13
_CLOCK = {"now", "today", "utcnow"}
_REFUSED_ATTRIBUTES = _FRAME | _HOLDS_A_MODULE | _CLOCK
_FORMATTING = {"format", "format_map"}
# A class pattern reads attributes by names that need not be in the source.
_REFUSED_SYNTAX = {ast.AsyncFunctionDef, ast.AsyncFor, ast.AsyncWith, ast.Await, ast.MatchClass}


class Refused(Exception):
    """The program says something outside the allow-list."""


def inspect_tree(tree: ast.AST) -> bool:
    """Raise `Refused`, or tell whether the program assigns to an attribute, which may outlast it."""
    assigns_attribute = False
    pending: list[object] = [tree]
    # Not `ast.walk`, which takes three times as long as compiling the program.
    for node in pending:
        if type(node) is ast.Name:
            if node.id.startswith("__") and node.id not in ("__", "__name__"):
                raise Refused(f"the name {node.id}")
        elif type(node) is not ast.Constant and isinstance(node, ast.AST):
            if type(node) is ast.Attribute:
                _inspect_attribute(node)
                assigns_attribute |= type(node.ctx) is not ast.Load
            elif isinstance(node, ast.stmt) or type(node) in _REFUSED_SYNTAX:
                _inspect_statement(node)
            for field in node._fields:
                child = getattr(node, field, None)
                if type(child) is list:
                    pending += child
                else:
                    pending.append(child)
    return assigns_attribute


def _inspect_attribute(node: ast.Attribute) -> None:
    if node.attr.startswith(_INTERNAL) or node.attr in _REFUSED_ATTRIBUTES:
        raise Refused(f"the attribute {node.attr}")
    if node.attr in _FORMATTING:
        if not (isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)):
            raise Refused("a format string that is not a literal")
        _inspect_format(node.value.value)


def _inspect_format(template: str) -> None:
    for _, field, spec, _ in string.Formatter().parse(template):
        if field and "." in field:
            raise Refused("an attribute in a format string")
        if spec:
            _inspect_format(spec)


def _inspect_statement(node: ast.AST) -> None:
    if type(node) in _REFUSED_SYNTAX:
        raise Refused(f"the syntax {type(node).__name__}")
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        if node.name.startswith("__") and node.name.endswith("__") and node.name not in _DEFINABLE:
            raise Refused(f"the name {node.name}")
    elif isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
            if module not in MODULES:
                raise Refused(f"the module {module}")
            if alias.name.startswith("_") or (alias.asname or "").startswith("__"):
                raise Refused(f"the name {alias.asname or alias.name}")
