"""The rows, each `template :: arguments -> result :: cost [:: guard]`, and the constants they choose from."""

from typing import Any

from branchline.execution.operators.rows import Operator

_ARITHMETIC = """
$0 + $1 :: N N -> N :: 3
$0 - $1 :: N N -> N :: 3
$0 * $1 :: N N -> N :: 3
$0 // $1 :: int int -> int :: 4
$0 % $1 :: int int -> int :: 4
$0 // $1 :: float num -> float :: 6
$0 % $1 :: float num -> float :: 6
$0 ** $1 :: float int -> float :: 7 :: abs($1) <= 100
$0 / $1 :: num num -> float :: 4
$0 * $1 :: float int -> float :: 3
$0 + $1 :: float int -> float :: 4
$0 - $1 :: float int -> float :: 4
$0 - $1 :: int float -> float :: 5
$0 ** 2 :: N -> N :: 4
$0 ** 3 :: N -> N :: 6
$0 ** $1 :: int int -> int :: 6 :: 0 <= $1 <= 100
-$0 :: N -> N :: 5
abs($0) :: N -> N :: 5
min($0, $1) :: N N -> N :: 5
max($0, $1) :: N N -> N :: 5
$0 & $1 :: int int -> int :: 8
$0 | $1 :: int int -> int :: 8
$0 ^ $1 :: int int -> int :: 7
$0 << $1 :: int int -> int :: 8 :: $1 <= 100
$0 >> $1 :: int int -> int :: 9
$0.bit_length() :: int -> int :: 8
$0.bit_count() :: int -> int :: 7
divmod($0, $1) :: int int -> tuple[int] :: 9
int($0) :: float -> int :: 5
int($0) :: bool -> int :: 6
float($0) :: int -> float :: 7
round($0) :: float -> int :: 5
round($0, $1) :: float @places -> float :: 4
round($0, $1) :: int @tens -> int :: 7
math.floor($0) :: float -> int :: 6
math.ceil($0) :: float -> int :: 5
math.sqrt($0) :: num -> float :: 6
math.isqrt($0) :: int -> int :: 7
math.gcd($0, $1) :: int int -> int :: 7
math.lcm($0, $1) :: int int -> int :: 8
math.factorial($0) :: int -> int :: 7 :: $0 <= 34
math.comb($0, $1) :: int int -> int :: 8 :: $0 <= 130
math.hypot($0, $1) :: num num -> float :: 8
math.pi * $0 :: num -> float :: 5
math.radians($0) :: num -> float :: 9
math.degrees($0) :: num -> float :: 9
math.log($0) :: num -> float :: 9
math.log2($0) :: num -> float :: 9
math.log10($0) :: num -> float :: 10
math.exp($0) :: num -> float :: 10
math.sin($0) :: num -> float :: 10
math.cos($0) :: num -> float :: 10
math.tan($0) :: num -> float :: 10
math.atan2($0, $1) :: num num -> float :: 10
$0 * ($0 + 1) // 2 :: int -> int :: 7
[int($x) for $x in str(abs($0))] :: int -> list[int] :: 6
[$x for $x in range(1, $0 + 1) if $0 % $x == 0] :: int -> list[int] :: 8 :: $0 <= 2000
list(range($0)) :: int -> list[int] :: 5 :: $0 <= 300
list(range(1, $0 + 1)) :: int -> list[int] :: 5 :: $0 <= 300
list(range($0, $1)) :: int int -> list[int] :: 7 :: $1 - $0 <= 300
list(range($0, $1 + 1)) :: int int -> list[int] :: 6 :: $1 - $0 <= 300
[$x for $x in range(1, $0) if $0 % $x == 0] :: int -> list[int] :: 8 :: $0 <= 2000
[$x for $x in range(2, $0 + 1) if all($x % $y for $y in range(2, $x))] :: int -> list[int] :: 9 :: $0 <= 150
"""

_LOGIC = """
$0 == $1 :: T T -> bool :: 3
$0 != $1 :: T T -> bool :: 4
$0 < $1 :: num num -> bool :: 3
$0 <= $1 :: num num -> bool :: 4
$0 % 2 == 0 :: num -> bool :: 4
$0 % 2 == 1 :: num -> bool :: 4
$0 % $1 == 0 :: int int -> bool :: 5
$0 > 1 and all($0 % $x for $x in range(2, math.isqrt($0) + 1)) :: int -> bool :: 8 :: $0 < 10**7
math.isqrt(abs($0)) ** 2 == $0 :: int -> bool :: 9
$0 > 0 and $0 & ($0 - 1) == 0 :: int -> bool :: 9
$0 % 4 == 0 and ($0 % 100 != 0 or $0 % 400 == 0) :: int -> bool :: 11
not $0 :: bool -> bool :: 3
not $0 :: iter[T] -> bool :: 4
$0 and $1 :: bool bool -> bool :: 4
$0 or $1 :: bool bool -> bool :: 4
$1 in $0 :: str sep -> bool :: 3
$1 in $0 :: list[T] T -> bool :: 3
$1 in $0 :: set[T] T -> bool :: 3
$1 in $0 :: dict[K,V] K -> bool :: 3
$0.lower() in 'aeiou' :: str -> bool :: 8 :: len($0) == 1
$0.lower() == $1.lower() :: str str -> bool :: 5
$1.lower() in $0.lower() :: str sep -> bool :: 5
$0 < $1 :: str str -> bool :: 8
$0.startswith($1) :: str sep -> bool :: 4
$0.endswith($1) :: str sep -> bool :: 4
$0.isdigit() :: str -> bool :: 4
$0.isalpha() :: str -> bool :: 4
$0.isalnum() :: str -> bool :: 5
$0.isupper() :: str -> bool :: 4
$0.islower() :: str -> bool :: 4
$0.isspace() :: str -> bool :: 6
bool(re.search($1, $0)) :: str @pattern -> bool :: 5
$0 == $0[::-1] :: S -> bool :: 7
list($0) == sorted($0) :: S -> bool :: 7
len(set($0)) == len($0) :: S -> bool :: 7
len(set($0)) == 1 :: S -> bool :: 7
set($0) <= set($1) :: S S -> bool :: 7
any($x in $1 for $x in $0) :: S S -> bool :: 7
isinstance($0, int) :: any -> bool :: 7
isinstance($0, str) :: any -> bool :: 7
isinstance($0, list) :: any -> bool :: 8
isinstance($0, tuple) :: any -> bool :: 8
isinstance($0, float) :: any -> bool :: 8
sorted($0) == sorted($1) :: S S -> bool :: 8
$0 is None :: any -> bool :: 7
all($0) :: list[bool] -> bool :: 3
any($0) :: list[bool] -> bool :: 3
$1 if $0 else $2 :: bool T T -> T :: 6
"""

_TEXT = """
$0 + $1 :: str str -> str :: 4
$0 * $1 :: str index -> str :: 6 :: len($0) * $1 <= 500
$0 or $1 :: str str -> str :: 6
$0.lower() :: str -> str :: 3
$0.upper() :: str -> str :: 3
$0.title() :: str -> str :: 4
$0.capitalize() :: str -> str :: 4
$0.swapcase() :: str -> str :: 6
$0.strip() :: str -> str :: 4
$0.lstrip() :: str -> str :: 7
$0.rstrip() :: str -> str :: 7
$0.strip($1) :: str sep -> str :: 6
$0.lstrip($1) :: str sep -> str :: 6
$0.rstrip($1) :: str sep -> str :: 6
$0.removeprefix($1) :: str sep -> str :: 6
$0.removesuffix($1) :: str sep -> str :: 6
$0.replace($1, '') :: str sep -> str :: 4
$0.replace($1, $2) :: str sep sep -> str :: 4 :: len($0) * len($2) <= 20000
$0.replace($1, $2, 1) :: str sep sep -> str :: 8
$0.replace($1, '', 1) :: str sep -> str :: 7
$0.zfill($1) :: str index -> str :: 6 :: $1 <= 100
$0.rjust($1, $2) :: str index sep -> str :: 8 :: $1 <= 100
$0.ljust($1, $2) :: str index sep -> str :: 8 :: $1 <= 100
$0.split() :: str -> list[str] :: 2
$0.split($1) :: str sep -> list[str] :: 2
$0.splitlines() :: str -> list[str] :: 7
$0.partition($1)[2] :: str sep -> str :: 5
$0.rsplit($1, 1)[0] :: str sep -> str :: 5
' '.join($0.split()) :: str -> str :: 5
''.join($0) :: list[str] -> str :: 3
$1.join($0) :: seq[str] sep -> str :: 3 :: len($0) * len($1) <= 20000
''.join(map(str, $0)) :: list[N] -> str :: 5
$1.join(map(str, $0)) :: list[N] sep -> str :: 6 :: len($0) * len($1) <= 20000
$0.count($1) :: str sep -> int :: 4
$0.find($1) :: str sep -> int :: 4
$0.rfind($1) :: str sep -> int :: 6
ord($0) :: str -> int :: 6
chr($0) :: int -> str :: 7 :: 32 <= $0 < 256
re.findall($1, $0) :: str @pattern -> list[str] :: 4
re.sub($1, '', $0) :: str @pattern -> str :: 4
re.sub($1, $2, $0) :: str @pattern sep -> str :: 6 :: len($2) <= 8 and chr(92) not in $2
re.sub('(?<=[a-z0-9])(?=[A-Z])', $1, $0) :: str sep -> str :: 8 :: len($1) <= 8 and chr(92) not in $1
re.split($1, $0) :: str @pattern -> list[str] :: 7
"""

_FORMATS = """
str($0) :: num -> str :: 4
int($0) :: str -> int :: 4 :: len($0) <= 40
float($0) :: str -> float :: 5
int($0, 2) :: str -> int :: 8 :: len($0) <= 130
int($0, 16) :: str -> int :: 9 :: len($0) <= 32
format($0, $1) :: int @int_format -> str :: 5
format($0, $1) :: num @float_format -> str :: 5
datetime.strptime($0, $1) :: str @date_format -> date :: 4
$0.strftime($1) :: date @date_format -> str :: 3
$0.strftime($1) :: date @date_field -> str :: 3
$0.date() :: date -> date :: 4
$0.year :: date -> int :: 3
$0.month :: date -> int :: 3
$0.day :: date -> int :: 3
$0.hour :: date -> int :: 4
$0.minute :: date -> int :: 4
$0.weekday() :: date -> int :: 5
$0.isocalendar().week :: date -> int :: 7
($0.month + 2) // 3 :: date -> int :: 6
($0 - $1).days :: date date -> int :: 4
$0 + timedelta(days=$1) :: date index -> date :: 5
$0 - timedelta(days=$1) :: date index -> date :: 6
$0.replace(day=1) :: date -> date :: 7
$0 < $1 :: date date -> bool :: 4
"""

_SEQUENCES = """
len($0) :: iter[T] -> int :: 3
$0[0] :: S -> T :: 3
$0[-1] :: S -> T :: 3
$0[1] :: S -> T :: 4
$0[$1] :: S index -> T :: 4
$0[$1 - 1] :: S index -> T :: 6
$0[-$1] :: S index -> T :: 6
$0[len($0) // 2] :: S -> T :: 7
$0[1:-1] :: S -> S :: 5
$0[:-$1] :: S index -> S :: 6
$0[1:] :: S -> S :: 4
$0[:-1] :: S -> S :: 4
$0[:$1] :: S index -> S :: 4
$0[$1:] :: S index -> S :: 4
$0[-$1:] :: S index -> S :: 5
$0[$1:$2] :: S index index -> S :: 6
$0[::-1] :: S -> S :: 4
$0[::2] :: S -> S :: 6
$0[1::2] :: S -> S :: 6
$0[::$1] :: S index -> S :: 8
$0[$1:] + $0[:$1] :: S index -> S :: 8
$0[:$1] + $0[$1 + 1:] :: S index -> S :: 8
$0 + $1 :: L L -> L :: 4
$0 * $1 :: L index -> L :: 7 :: len($0) * $1 <= 300
[$0] :: T -> list[T] :: 6
($0, $1) :: T T -> tuple[T] :: 7
list($0) :: iter[T] -> list[T] :: 4
tuple($0) :: iter[T] -> tuple[T] :: 4
sum($0) :: list[N] -> N :: 3
sum($0) :: list[bool] -> int :: 3
sum($0) / len($0) :: list[N] -> float :: 5
math.prod($0) :: list[N] -> N :: 5 :: len($0) <= 100
min($0) :: iter[T] -> T :: 4
max($0) :: iter[T] -> T :: 4
min($0, key=len) :: list[S] -> S :: 6
max($0, key=len) :: list[S] -> S :: 5
max($0, key=$0.count) :: S -> T :: 7 :: len($0) <= 200
sorted($0) :: iter[T] -> list[T] :: 4
sorted($0, reverse=True) :: iter[T] -> list[T] :: 5
sorted($0, key=len) :: list[S] -> list[S] :: 7
$0.count($1) :: L T -> int :: 5
$0.index($1) :: L T -> int :: 5
$0.index($1) if $1 in $0 else -1 :: L T -> int :: 7
[$x for $x in $0 if $x] :: list[T] -> list[T] :: 7
(sorted($0)[len($0) // 2] + sorted($0)[~(len($0) // 2)]) / 2 :: list[N] -> float :: 9
list(dict.fromkeys($0)) :: seq[T] -> list[T] :: 6
[$x for $x in $0 if $0.count($x) == 1] :: S -> list[T] :: 8 :: len($0) <= 200
[$x for $x in $0 if $0.count($x) > 1] :: S -> list[T] :: 8 :: len($0) <= 200
[$x for $x in $0 if $x in $1] :: seq[T] seq[T] -> list[T] :: 7
[$x for $x in $0 if $x not in $1] :: seq[T] seq[T] -> list[T] :: 7
[$y for $x in $0 for $y in $x] :: list[list[T]] -> list[T] :: 5 :: sum(map(len, $0)) <= 2000
[list($x) for $x in zip(*$0)] :: list[list[T]] -> list[list[T]] :: 7
[$0[$x:$x + $1] for $x in range(0, len($0), $1)] :: S index -> list[S] :: 8
[$0[$x:$x + $1] for $x in range(len($0) - $1 + 1)] :: S index -> list[S] :: 9 :: $1 > 0 and len($0) <= 100
[list($y) for _, $y in groupby($0)] :: seq[T] -> list[list[T]] :: 8
[$x for $x, _ in groupby($0)] :: seq[T] -> list[T] :: 8
list(zip($0, $1)) :: seq[T] seq[K] -> list[tuple[any]] :: 7
list(zip($0, $0[1:])) :: seq[T] -> list[tuple[T]] :: 8
[$y for $x in zip($0, $1) for $y in $x] :: seq[T] seq[T] -> list[T] :: 9
list(combinations($0, 2)) :: seq[T] -> list[tuple[T]] :: 8 :: len($0) <= 25
list(combinations($0, $1)) :: seq[T] index -> list[tuple[T]] :: 10 :: len($0) <= 8
[($x, $y) for $x in $0 for $y in $1] :: seq[T] seq[T] -> list[tuple[T]] :: 9 :: len($0) * len($1) <= 200
[$0[$x:$y + 1] for $x in range(len($0)) for $y in range($x, len($0))] :: S -> list[S] :: 9 :: len($0) <= 14
list(accumulate($0)) :: list[N] -> list[N] :: 6
list(accumulate($0, max)) :: list[N] -> list[N] :: 7
list(accumulate($0, min)) :: list[N] -> list[N] :: 7
list(accumulate($0, lambda $y, $x: $y * $x)) :: list[N] -> list[N] :: 8 :: len($0) <= 30
[$y - $x for $x, $y in zip($0, $0[1:])] :: list[N] -> list[N] :: 7
[$x + $y for $x, $y in zip($0, $1)] :: list[N] list[N] -> list[N] :: 7
[$x - $y for $x, $y in zip($0, $1)] :: list[N] list[N] -> list[N] :: 7
[$x * $y for $x, $y in zip($0, $1)] :: list[N] list[N] -> list[N] :: 7
"""

_COLLECTIONS = """
set($0) :: seq[T] -> set[T] :: 4
$0 & $1 :: set[T] set[T] -> set[T] :: 3
$0 | $1 :: set[T] set[T] -> set[T] :: 4
$0 - $1 :: set[T] set[T] -> set[T] :: 4
$0 ^ $1 :: set[T] set[T] -> set[T] :: 5
sum($0) :: set[N] -> N :: 4
dict(Counter($0)) :: seq[T] -> dict[T,int] :: 6
Counter($0).most_common($1) :: seq[T] index -> list[tuple[any]] :: 9
dict(zip($0, $1)) :: seq[K] seq[V] -> dict[K,V] :: 7
dict($0) :: list[tuple[T]] -> dict[T,T] :: 6
list($0.values()) :: dict[K,V] -> list[V] :: 3
list($0.items()) :: dict[K,V] -> list[tuple[any]] :: 4
$0[$1] :: dict[K,V] K -> V :: 3
$0.get($1, $2) :: dict[K,V] K V -> V :: 5
$0 | $1 :: dict[K,V] dict[K,V] -> dict[K,V] :: 4
{$y: $x for $x, $y in $0.items()} :: dict[K,V] -> dict[V,K] :: 6
max($0, key=$0.get) :: dict[K,N] -> K :: 5
min($0, key=$0.get) :: dict[K,N] -> K :: 6
"""

_COMPREHENSIONS = """
[$1 for $x in $0] :: iter[T] x:T=>U -> list[U] :: 3
[$x for $x in $0 if $1] :: iter[T] x:T=>bool -> list[T] :: 3
[$2 for $x in $0 if $1] :: iter[T] x:T=>bool x:T=>U -> list[U] :: 5
[$2 for $x, $y in zip($0, $1)] :: seq[T] seq[K] x:T,y:K=>U -> list[U] :: 5
[$1 for $x, $y in zip($0, $0[1:])] :: seq[T] x:T,y:T=>U -> list[U] :: 7
[$1 for $y, $x in enumerate($0)] :: seq[T] x:T,y:int=>U -> list[U] :: 6
[$y for $y, $x in enumerate($0) if $1] :: seq[T] x:T=>bool -> list[int] :: 7
sum($1 for $x in $0) :: iter[T] x:T=>N -> N :: 4
sum(1 for $x in $0 if $1) :: iter[T] x:T=>bool -> int :: 4
all($1 for $x in $0) :: iter[T] x:T=>bool -> bool :: 4
any($1 for $x in $0) :: iter[T] x:T=>bool -> bool :: 4
next($x for $x in $0 if $1) :: seq[T] x:T=>bool -> T :: 7
sorted($0, key=lambda $x: $1) :: iter[T] x:T=>U -> list[T] :: 6
max($0, key=lambda $x: $1) :: seq[T] x:T=>N -> T :: 6
min($0, key=lambda $x: $1) :: seq[T] x:T=>N -> T :: 6
list(takewhile(lambda $x: $1, $0)) :: seq[T] x:T=>bool -> list[T] :: 8
list(dropwhile(lambda $x: $1, $0)) :: seq[T] x:T=>bool -> list[T] :: 9
list(accumulate($0, lambda $y, $x: $1)) :: list[N] x:N,y:N=>N -> list[N] :: 6 :: len($0) <= 16
{$x: $1 for $x in $0} :: seq[T] x:T=>U -> dict[T,U] :: 6
{$x: $1 for $x, $y in $0.items()} :: dict[K,V] y:V=>U -> dict[K,U] :: 5
{$x: $y for $x, $y in $0.items() if $1} :: dict[K,V] x:K,y:V=>bool -> dict[K,V] :: 5
"""

# A body that squares its running state doubles the digits at each pass, hence the short inputs.
_LOOPS = """
$r = $1
for $x in $0:
    $r = $2 :: seq[T] U r:U,x:T=>U -> U :: 7 :: len($0) <= 16

$r = []
$y = $1
for $x in $0:
    $y = $2
    $r.append($y) :: seq[T] N y:N,x:T=>N -> list[N] :: 8 :: len($0) <= 16

$r = $y = 0
for $x in $0:
    $y = $y + 1 if $1 else 0
    $r = max($r, $y) :: seq[T] x:T=>bool -> int :: 9

$r = $y = 0
for $x in $0:
    $y = max($y + $x, 0)
    $r = max($r, $y) :: list[N] -> N :: 10

$r = {}
for $x in $0:
    $r.setdefault($1, []).append($x) :: seq[T] x:T=>K -> dict[K,list[T]] :: 8

$r = {}
for $x, $y in $0:
    $r.setdefault($x, []).append($y) :: list[list[T]] -> dict[any,any] :: 8

$r = {}
for $x, $y in $0:
    $r[$x] = $r.get($x, 0) + $y :: list[list[T]] -> dict[any,any] :: 9

$r, $y, $x = [], $0, 2
while $x <= $y:
    while $y % $x == 0:
        $r.append($x)
        $y //= $x
    $x += 1 :: int -> list[int] :: 9 :: $0 <= 2000

$r, $y = $1, $2
for _ in range($0):
    $r, $y = $y, $3 :: int index index r:int,y:int=>int -> int :: 9 :: $0 <= 16
"""

CHOICES: dict[str, tuple[Any, ...]] = {
    "places": (2, 1, 3, 4),
    "tens": (-1, -2, -3),
    "pattern": (
        *(r"\d+", r"\d", r"\D", "[A-Z]", "[a-z]", "[A-Za-z]+", r"\w+", r"\s+", r"\W+", "[^A-Za-z]"),
        *("[^A-Za-z0-9]", "[A-Z]+", "[a-z]+", "[A-Z][a-z]*", r"-?\d+(?:\.\d+)?", "[aeiouAEIOU]"),
        *(r"[^\w\s]", r"\b\w", r"\(.*?\)"),
    ),
    "int_format": ("b", ",", "02d", "03d", "04d", "05d", "x", "X", "o", "08b", "+d"),
    "float_format": (".2f", ".1f", ".0f", ".3f", ",.2f", ",.0f", ".0%", ".1%", ".2%"),
    "date_field": ("%B", "%b", "%A", "%a", "%Y", "%y", "%m", "%d", "%H", "%I", "%M", "%S", "%p", "%j"),
    "date_format": (
        *("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y", "%Y%m%d"),
        *("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y", "%m/%d/%y", "%B %Y", "%Y-%m"),
        *("%H:%M", "%H:%M:%S", "%I:%M %p", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"),
    ),
}


def _read(group: str, rows: str, separator: str = "\n") -> list[Operator]:
    operators = []
    for row in rows.strip().split(separator):
        template, signature, cost, *guard = row.split(" :: ")
        args, result = signature.split(" -> ")
        operators.append(Operator(template, tuple(args.split()), result, int(cost), group, "".join(guard)))
    return operators


OPERATORS: tuple[Operator, ...] = (
    *_read("arithmetic", _ARITHMETIC),
    *_read("logic", _LOGIC),
    *_read("text", _TEXT),
    *_read("formats", _FORMATS),
    *_read("sequences", _SEQUENCES),
    *_read("collections", _COLLECTIONS),
    *_read("comprehensions", _COMPREHENSIONS),
    *_read("loops", _LOOPS, separator="\n\n"),
)
