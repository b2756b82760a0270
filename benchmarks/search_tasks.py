"""Development tasks for the search: a reference expression, and the kinds of input that it is shown."""

import ast
import random
import re
import string
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

from branchline.execution.examples import Example
from branchline.execution.operators import NAMESPACE

FIRST = "Ada Grace Alan Edsger Barbara Donald Niklaus Radia Ken Frances Tim Margaret Jo Leslie Bjarne"
LAST = "King Hopper Turing Dijkstra Liskov Knuth Wirth Perlman Thompson Allen Lee Hamilton Wu Lamport"
WORDS = "red apple tree river stone quick data cloud a of the green paper light open market seven blue on"
CITIES = "Austin,San Jose,Boston,Salt Lake City,Reno,El Paso,Denver,New Haven,Tampa"

# In an input's pattern, # is a digit, @ a capital and {name} one of these.
FIELDS: dict[str, Callable[[random.Random], Any]] = {
    "first": lambda r: r.choice(FIRST.split()),
    "last": lambda r: r.choice(LAST.split()),
    "word": lambda r: r.choice(WORDS.split()),
    "words": lambda r: " ".join(r.sample(WORDS.split(), r.randint(2, 5))),
    "snake": lambda r: "_".join(r.sample(WORDS.split(), r.randint(2, 4))),
    "camel": lambda r: "get" + "".join(w.title() for w in r.sample(WORDS.split(), r.randint(1, 3))),
    "path": lambda r: "/".join(r.sample(WORDS.split(), r.randint(1, 4))),
    "city": lambda r: r.choice(CITIES.split(",")),
    "ext": lambda r: r.choice(["txt", "py", "jpeg", "csv", "html"]),
    "n": lambda r: r.randint(1, 10 ** r.randint(1, 4)),
    "big": lambda r: r.randint(1000, 10 ** r.randint(4, 8)),
    "small": lambda r: r.randint(1, 99),
    "x": lambda r: round(r.uniform(0, 10 ** r.randint(1, 3)), r.randint(2, 4)),
    "gap": lambda r: " " * r.randint(1, 3),
    "middle": lambda r: r.choice(["", r.choice(FIRST.split()) + " "]),
    "minus": lambda r: r.choice(["", "-"]),
    "re": lambda r: r.choice(["", "RE: "]),
    "mark": lambda r: r.choice("-./ "),
    "cased": lambda r: r.choice([str.lower, str.upper, str.title])(r.choice(["red", "cloud", "market"])),
    "digit": lambda r: r.randint(1, 3),
    "blank": lambda r: r.choice(["", r.choice(WORDS.split())]),
    "company": lambda r: r.choice(["Inc", "Ltd", "GmbH"]),
    "status": lambda r: r.choice(["ok", "error", "error", "done"]),
}

TEXT = r"""
{first} {last} => s.split()[1] + ', ' + s[0] + '.'
{first} {last} => (s[0] + s.split()[1]).lower() + '@example.org'
{first} {middle}{last} => s.split()[-1].upper()
{first} {middle}{last} => ''.join(w[0] for w in s.split())
{first} {middle}{last} => ''.join(w[0] + '.' for w in s.split())
{first} {middle}{last} => s.split()[-1] + ', ' + s.rsplit(' ', 1)[0]
{first} {middle}{last} => ' '.join(w[0] + '.' for w in s.split()[:-1]) + ' ' + s.split()[-1]
{first} {middle}{last} => s.split()[1] if len(s.split()) == 3 else ''
{last}, {first} => s.split(', ')[1] + ' ' + s.split(',')[0]
{first}|{last} => t.upper() + ' ' + s[:3].lower()
{first}|{last}|{city} => f'{s} {t[0]}. ({u})'
{first}.{last}@{word}.com => s.split('@')[0].replace('.', ' ')
{word}.{word}@{word}.org => s.split('@')[0].replace('.', ' ').title()
{word}{n}@{word}.co.uk => s.split('@')[1].split('.')[0]
{first} {last} <{word}@{word}.net> => s.split('<')[1][:-1]
{first}{small}@{word}.io => s[0] + '***@' + s.split('@')[1]
########## => f'({s[:3]}) {s[3:6]}-{s[6:]}'
(###) ### #### => re.sub(r'\D', '', s)
###{mark}###{mark}#### => f'{s[:3]}-{s[4:7]}-{s[8:]}'
#### #### #### #### => '**** ' + s[-4:]
{big} => '*' * (len(s) - 2) + s[-2:]
{n} {last} St, {city}, @@ ##### => s.split(', ')[1]
{n} {last} St, {city}, @@ ##### => s.split()[-2]
{n} {last} St, {city}, @@ ##### => s.split(', ')[1].upper() + '-' + s[-5:]
{n} {words} Road => s.partition(' ')[2]
/{path}/{word}.{ext} => s.split('/')[-1].split('.')[0]
/{path}/{word}.{ext} => s.rsplit('/', 1)[0] + '/'
/{path}/{word}.{ext} => s.rsplit('.', 1)[0] + '.bak'
/{path}/{word}.{ext} => s.count('/') - 1
/{path}/{word}.{ext} => s.split('/')[-2]
https://www.{word}.com/{path} => s.split('/')[2][4:]
https://{word}.org/{path}?id={n}&q={word} => s.split('id=')[1].split('&')[0]
{words} ({word}) {words} => s.split('(')[1].split(')')[0]
{words} [{n}] {word} => re.sub(r' \[.*\]', '', s)
{words} @@-#### {words} => re.search(r'[A-Z]{2}-\d+', s)[0]
{words} {x} kg {word} => re.search(r'[\d.]+', s)[0]
{n} {word} order {n} {words} => s.split('order ')[1].split()[0]
{word}={n};{word}={n};{word}={n} => s.split(';')[1].split('=')[1]
{word}={n};{word}={n};{word}={n} => ','.join(re.findall(r'\d+', s))
{words} => s.title().replace(' ', '')
{words} => s.capitalize() + '.'
{words} => ' '.join(s.split()[::-1])
{words} => ' '.join(w[::-1] for w in s.split())
{words} => ' '.join(s.split()[:2])
{words} => len(s.split())
{words} => len(s.replace(' ', ''))
{words} => max(s.split(), key=len)
{words} => s if len(s) <= 15 else s[:15] + '...'
{words} => ', '.join(sorted(s.split()))
{words} => ' '.join(w for w in s.split() if len(w) > 3)
{words} => ''.join(w[0] for w in s.split()).upper()
{words} => '-'.join(w[:2].upper() for w in s.split())
{words} => ' '.join(f'"{w}"' for w in s.split())
{words} => s.rfind(' ') + 1
{words}|{word} => s.replace(' ', ' ' + t + ' ', 1)
{words} {word}|{word} => 'found' if t in s.split() else 'missing'
{gap}{word}{gap}{word}{gap}{word}{gap} => ' '.join(s.split()).title()
{first}, {words}! => re.sub(r'[^a-z]+', '-', s.lower()).strip('-')
{snake} => s.split('_')[0] + ''.join(w.title() for w in s.split('_')[1:])
{snake} => s.replace('_', ' ').capitalize()
{camel} => re.sub('([A-Z])', r'_\1', s).lower()
{word}-{word}/{word}_{word} => re.sub('[-/_]', ' ', s)
<b>{words}</b> {word} => re.sub('<.*?>', '', s)
{re}{words} => s.removeprefix('RE: ')
{re}{words} => s if s.startswith('RE: ') else 'RE: ' + s
{word} {status} {n} => 'error' in s
{word} {status} {n} => 'ALERT ' + s.split()[2] if 'error' in s else s.split()[0]
{minus}{n} => f'({s[1:]})' if s[0] == '-' else s
{minus}{n} => s if s[0] == '-' else '+' + s
{first}|{last} => s if len(s) > len(t) else t
{word}|{word} => s + '.' * (12 - len(s) - len(t)) + t
{word} => s.upper().ljust(8, '_')
{word} => '-'.join(s.upper())
@@{n} => s[:2] + '-' + s[2:].zfill(5)
{word}{n} => re.sub(r'\d', '', s) + str(int(re.sub(r'\D', '', s)) + 1)
000{n} => s.lstrip('0')
{n} => s.zfill(6)
{big} => f'${int(s):,}.00'
{big} => f'{int(s) / 1000:.1f}K'
{big} => str(round(int(s), -2))
{small} => f'{int(s) // 10 * 10}-{int(s) // 10 * 10 + 9}'
{small} => 'high' if int(s) >= 50 else 'low'
{x} => f'{float(s):.1f}'
{x} => str(round(float(s) / 5) * 5)
{x} => f'{float(s):07.2f}'
0.### => f'{float(s) * 100:.1f}%'
${small},###.## => float(s[1:].replace(',', ''))
{x} USD => f'${float(s.split()[0]):.2f}'
{small}x{small} => int(s.split('x')[0]) * int(s.split('x')[1])
{small}h {small}m => int(s.split('h')[0]) * 60 + int(s.split()[1][:-1])
{n}|{n} => str(int(s) + int(t))
{n} => f'{int(s) // 60}:{int(s) % 60:02d}'
v#.{small}.{small} => s.rsplit('.', 1)[0] + '.' + str(int(s.split('.')[2]) + 1)
%Y-%m-%d => f'{d.month}/{d.day}/{d.year}'
%Y-%m-%d => d.strftime('%d %b %Y')
%Y-%m-%d => d.strftime('%A')
%Y-%m-%d => f'Q{(d.month + 2) // 3} {d.year}'
%Y-%m-%d => (d + timedelta(days=1)).strftime('%Y-%m-%d')
%m/%d/%Y => f'{d:%B} {d.day}, {d.year}'
%d.%m.%Y => d.strftime('%b-%y').upper()
%d %B %Y => d.strftime('%Y%m%d')
%b %d, %Y => d.strftime('%Y-%m-%d')
%Y%m%d => d.strftime('%d/%m/%y')
%a, %d %b %Y %H:%M => d.strftime('%m/%d %I:%M %p')
%Y-%m-%dT%H:%M:%S => f'{d.hour % 12 or 12}{d:%p}'.lower()
%I:%M %p => d.strftime('%H:%M')
%H:%M => f'{d:%H}:{d.minute // 15 * 15:02d}'
%H:%M => f'{d:%I}:00 {d:%p}-{d + timedelta(hours=1):%I:00 %p}'
%H:%M:%S => d.hour * 3600 + d.minute * 60 + d.second
due %m/%d/%Y {word} => d.strftime('%B %Y')
{word}_%Y-%m-%d.{ext} => d.strftime('%d %b')
{cased}|{cased} => 'same' if s.lower() == t.lower() else 'different'
{cased} {word}|{cased} => s.lower().startswith(t.lower())
{word} {cased} {word}|{cased} => 'Y' if t.lower() in s.lower() else 'N'
{word} {cased} {word} => 'red' in s.lower()
{cased} => 'shouting' if s.isupper() else 'calm'
{cased} => s == s.title()
{cased} => s if s.islower() else s + '!'
{words} => 'long' if len(s) > 18 else 'short'
{words} => str(len(s.split())) + ' words'
{words} => str(s.count('e'))
{words} => s + ' (' + str(len(s)) + ')'
{words} => s[0].upper() + s[1:-1] + s[-1].upper()
{words} => s[:len(s) // 2]
{words} => '=' * len(s)
{words} => s.split()[0] + ' ' + '*' * len(s.partition(' ')[2])
{words} => s.replace(' ', '_', 1)
{words} => ' and '.join(s.rsplit(' ', 1))
{words} => s.split()[-1] + ' ' + s.rsplit(' ', 1)[0]
{words} => s.replace(' ', '%20')
{words}|{digit} => s.split()[int(t) - 1]
{words}|{digit} => s[int(t):]
{words}|{digit} => s[:-int(t)]
{word}|{digit} => ', '.join([s] * int(t))
{word}|{digit} => s[:int(t)] + '-' + s[int(t):]
{word} red {words}|red|{word} => s.replace(t, u.upper())
{word}, {word}{mark}{word}|{mark} => s.replace(t, '')
{word}:{n}:{words}|{word} => s.split(':')[0] + ':' + t + ':' + s.split(':')[2]
{word}|{word} => str(len(s) - len(t))
{word}|{word} => s[0] == t[0] or len(s) == len(t)
{word}|{word} => min(s, t) + '/' + max(s, t)
{word}|{blank} => s + ', ' + t if t else s
{blank}|{word} => s or t
{blank} => s.upper() if s else 'N/A'
{path}|{word} => (s + '/' + t).upper()
{path} => s.split('/')[0] if '/' in s else 'root'
{path} => s.replace('/', ' > ').title()
{path} => '../' * s.count('/') + s.split('/')[-1]
{path} => s.count('/') >= 2
{word}.{ext} => s.endswith('.py')
{word}.{ext} => 'image' if s.endswith('jpeg') else 'text'
{word}.{ext} => s.split('.')[1].upper() + ' file'
{minus}{x} => 'debit' if s.startswith('-') else 'credit'
{minus}{x} => s.lstrip('-').replace('.', ',')
{minus}{x} => len(s.split('.')[1])
{minus}{n} => s[1:] + ' CR' if s[0] == '-' else s + ' DR'
{small} => s + (' item' if s == '1' else ' items')
{n} => ' ' * (6 - len(s)) + s
{n} => s[-1] + s[:-1]
{n} => 'even' if int(s) % 2 == 0 else 'odd'
{n}|{n} => 'up' if int(t) > int(s) else 'down'
{n}|{n} => f'{int(s) / int(t):.0%}'
{big} => s[:-3] + 'k'
{big} => s[:-2] + '.' + s[-2:]
{digit}/{small}/#### => s.split('/')[2] + '-' + s.split('/')[0].zfill(2)
{digit}:{small} => ':'.join(p.zfill(2) for p in s.split(':'))
{first} {last} {company} => ' '.join(s.split()[:2])
{words} {company} => s.replace(' Inc', '').replace(' Ltd', '').replace(' GmbH', '')
{city}, {blank} => s.strip(', ')
{first} {middle}{last} => s.split()[0] + ' ' + s.split()[-1][0] + '.'
{first} {middle}{last} => f'{s.split()[0]} {s.split()[1][0]}. {s.split()[2]}' if s.count(' ') > 1 else s
{gap}{words} => len(s) - len(s.lstrip())
{word} {n} {word} => re.search(r'\d', s).start() + 1
{words} +{word} {words} => '+' + s.split('+')[1].split()[0]
{word} {word}@{word}.com {words} => next(w for w in s.split() if '@' in w)
{words} "{words}" {word} => s.split('"')[1].upper()
{re}{first} {last} => s.split()[-1] + ' (re)' if ':' in s else s[0] + '. ' + s.split()[1].upper()
{minus}{n} {word} => 'owes ' + s[1:].split()[0] if '-' in s else s.split()[1].title() + ': ' + s[0]
"""

# a and b are lists of ints, c a list as long as a, p a list of indices of a, k and n small ints.
LISTS = """
[x * 3 - 1 for x in a]
[x * x + k for x in a]
[x - min(a) for x in a]
[sum(a) - x for x in a]
[x * i for i, x in enumerate(a)]
[x + len(a) - i for i, x in enumerate(a)]
[x // 2 if x % 2 == 0 else x for x in a]
[x if x > k else 0 for x in a]
[-x if i % 2 else x for i, x in enumerate(a)]
[max(x, 0) * 2 for x in a]
[min(max(x, -k), k) for x in a]
[abs(x - k) for x in a]
[x % 3 + x // 3 for x in a]
[x * (x + 1) // 2 for x in a]
[x * k + n for x in a]
[1 if x > 0 else -1 for x in a]
[x for x in a if x % 3 == 0]
[x for x in a if x > 0 and x % 2 == 1]
[x for x in a if x > a[0]]
[x for x in a if x * len(a) > sum(a)]
[x for x in a if -10 < x < 10]
[x for i, x in enumerate(a) if x > i]
[x * x for x in a if x < 0]
[x // 2 + 1 for x in a if x % 2 == 0]
[x - k for x in a if x > k]
[i for i, x in enumerate(a) if x < 0]
sorted(x * x for x in a)
sorted(x for x in a if x % 2)[::-1]
sorted(a)[-k:]
sorted(a)[1:-1]
sorted(a + b)[:k]
sorted(a, key=abs)
sorted(a, key=lambda x: x % 2)
sorted(a)[len(a) // 2]
sorted(a)[-2] - sorted(a)[1]
a[k:] + a[:k]
a[::-1][k:]
a[k:k + n]
a[:a.index(max(a))]
a + [sum(a)]
[x for x in a if x < 0] + [x for x in a if x >= 0]
[x * 2 for x in a[:k]]
[a[i] for i in p]
[a[i] + i for i in p]
[x * y + 1 for x, y in zip(a, c)]
[max(x, y) - min(x, y) for x, y in zip(a, c)]
[x + 2 * y for x, y in zip(a, b)]
[x if y > 0 else y for x, y in zip(a, c)]
[x for x, y in zip(a, c) if x > y]
[x + y for x, y in zip(a, a[::-1])]
[x - y for x, y in zip(a, sorted(a))]
[(x + y) // 2 for x, y in zip(a, a[1:])]
[x * x - y * y for x, y in zip(a, c)]
[x * k + y * n for x, y in zip(a, c)]
list(accumulate(a, lambda s, x: s - x))
list(accumulate(a, lambda s, x: 2 * s + x))
list(accumulate(a, lambda s, x: max(s + x, x)))
list(accumulate(x * x for x in a))
list(accumulate(a[::-1], max))[::-1]
list(accumulate(x for x in a if x > 0))
[m - x for m, x in zip(accumulate(a, max), a)]
[s // (i + 1) for i, s in enumerate(accumulate(a))]
[sum(y < x for y in a) for x in a]
[sum(y > x for y in b) for x in a]
[x * sum(b) for x in a]
[i * k for i in range(n)]
sum(x * y for x, y in zip(a, c))
sum((x - y) ** 2 for x, y in zip(a, c))
sum(x * x for x in a if x % 2 == 0)
sum(x > k for x in a)
sum(x < y for x, y in zip(a, a[1:]))
sum(x * (i + 1) for i, x in enumerate(a))
sum(sorted(a)[-k:])
sum(a[k:]) - sum(a[:k])
max(a) * min(b) + k
max(abs(x - y) for x, y in zip(a, a[1:]))
max(accumulate(a))
max(x % 10 for x in a)
min(x for x in a if x > 0)
min(a, key=lambda x: abs(x - k))
max(m - x for m, x in zip(accumulate(a, max), a))
sum(a) // len(a)
a[len(a) - k] * 2
sum(a) if k % 2 else max(a)
a[::-1] if a[0] > a[-1] else a
reduce(lambda s, x: s * k + x, a)
sorted(a)[sum(1 for x in a if x < 0) % len(a)]
list(takewhile(lambda x: x > -3, a))
"""

STAGES = """
[x + k for x in {}]
[x * 2 for x in {}]
[x * x for x in {}]
[x // 3 for x in {}]
[4 - x for x in {}]
[min(x, k) for x in {}]
[x for x in {} if x > 0]
[x for x in {} if x % 2 == 0]
[x for x in {} if x < k]
sorted({})
{}[::-1]
{}[:k]
{}[k:]
list(accumulate({}))
list(accumulate({}, min))
[x + y for x, y in zip({}, c)]
[x * y for x, y in zip({}, a)]
[max(x, y) for x, y in zip({}, c)]
"""

Drawn = tuple[str, list[Example]]


def text_tasks(seed: int, count: int) -> Iterator[Drawn]:
    for row in TEXT.strip().splitlines():
        rng = random.Random(f"{seed} {row}")
        pattern, reference = row.split(" => ")
        branches: dict[Any, list[Example]] = {}
        for _ in range(4 * count):
            with suppress(IndexError):
                branch, example = _text_example(pattern, reference, rng)
                branches.setdefault(branch, []).append(example)
        # A person shows each branch of a condition.
        yield (
            row,
            [example for turn in zip_longest(*branches.values()) for example in turn if example][:count],
        )


def _text_example(pattern: str, reference: str, rng: random.Random) -> tuple[Any, Example]:
    moment = datetime(1990, 1, 1) + timedelta(seconds=rng.randrange(40 * 365 * 86400))
    text = re.sub(
        r"(?<![\w}])@|#", lambda m: rng.choice(string.digits if m[0] == "#" else "CKMNTXZ"), pattern
    )
    text = moment.strftime(re.sub(r"\{(\w+)\}", lambda match: str(FIELDS[match[1]](rng)), text))
    args = tuple(text.split("|"))
    scope = {**NAMESPACE, "d": moment, **dict(zip("stu", args))}
    output = eval(reference, scope)
    tests = [node.test for node in ast.walk(ast.parse(reference)) if isinstance(node, ast.IfExp)]
    return (output is True, *(bool(eval(ast.unparse(test), scope)) for test in tests)), Example(args, output)


def list_tasks(seed: int, count: int) -> Iterator[Drawn]:
    for reference in LISTS.strip().splitlines():
        yield reference, _list_examples(reference, random.Random(f"{seed} {reference}"), count)


def pipeline_tasks(seed: int, count: int) -> Iterator[Drawn]:
    rng = random.Random(seed)
    for _ in range(60):
        reference = "a"
        for stage in rng.sample(STAGES.strip().splitlines(), rng.randint(2, 3)):
            reference = stage.format(reference)
        reference = rng.choice(["{}", "{}", "{}", "sum({})", "max({})"]).format(reference)
        if len(examples := _list_examples(reference, rng, count)) == count:
            yield reference, examples


def _list_examples(reference: str, rng: random.Random, count: int) -> list[Example]:
    names = [name for name in "abcpkn" if re.search(rf"\b{name}\b", reference)]
    examples: list[Example] = []
    for _ in range(20 * count):
        size, top = rng.randint(3, 9), rng.choice([9, 20, 50])
        sizes = {"a": size, "b": rng.randint(3, 9), "c": size}
        given: dict[str, Any] = {
            name: [rng.randint(-top // 2, top) for _ in range(length)] for name, length in sizes.items()
        }
        given |= {"p": rng.choices(range(size), k=sizes["b"]), "k": rng.randint(1, 5), "n": rng.randint(1, 6)}
        try:
            examples.append(Example(tuple(given[name] for name in names), eval(reference, NAMESPACE | given)))
        except (ValueError, IndexError):
            continue
    return examples[:count]
