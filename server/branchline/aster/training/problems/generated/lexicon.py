"""Words and names for inputs, padded with invented ones so that a model copies rather than recalls."""

from random import Random


def _invented(count: int, seed: str) -> list[str]:
    rng = Random(seed)
    onsets = _list("b c d f g h j k l m n p r s t v w z br ch cl dr fl gr pl qu sh sp st th tr y")
    vowels = _list("a e i o u a e i o a e ea ee ou ai oo ie y")
    codas = ["", "", "", "", *_list("n r s t l m d x ck ng ll ss tt rd nt p g b z")]
    return [
        "".join(rng.choice(onsets) + rng.choice(vowels) for _ in range(rng.choice((1, 1, 2))))
        + rng.choice(codas)
        for _ in range(count)
    ]


def _list(text: str) -> list[str]:
    return [entry.replace("_", " ") for entry in text.split()]


def _names(text: str, seed: str) -> list[str]:
    return _list(text) * 6 + [word.title() for word in _invented(600, seed)]


FIRST_NAMES = _names(
    """Ada Alan Alice Amir Ana Andrew Anna Ben Bob Carla Carlos Chen Chloe Chris Daniel David Diego Elena
    Eli Emily Emma Eric Eva Fatima Frank George Grace Hana Harry Helen Ian Igor Isabel Ivan Jack James
    Jane Jin Joe John Jose Julia Karen Kate Ken Kim Laura Lee Leo Liam Linda Lucy Luis Maria Mark Mary
    Max Mei Mia Michael Nadia Nina Noah Olga Oliver Omar Oscar Paul Peter Priya Quinn Rachel Raj Robert
    Rosa Ruth Sam Sara Sofia Steve Susan Thomas Tim Tom Uma Victor Wei Wendy William Xavier Yara Yuki
    Zach Zoe""",
    "first",
)
LAST_NAMES = _names(
    """Adams Ali Allen Anderson Baker Bell Brown Campbell Carter Chang Clark Cohen Cook Cruz Davis Diaz
    Evans Fischer Ford Fox Garcia Gray Green Gupta Hall Harris Hill Hughes Ito Ivanov Jackson Jensen
    Johnson Jones Kelly Khan King Kumar Lewis Li Lopez Martin McDonald Meyer Miller Moore Morgan Murphy
    Nelson Nguyen Novak O'Neil Owens Park Patel Perez Price Reed Rivera Roberts Rossi Sato Schmidt Scott
    Silva Singh Smith Stone Taylor Torres Turner Vance Walker Wang Ward White Wilson Wood Wright Wu
    Young Zhang""",
    "last",
)
FILLERS = _list("the a an of to in on and is it for with at by this that my we you are not was I be or from")
WORDS = _list(
    """apple banana cherry grape lemon mango orange peach pear plum red green blue black white yellow cat
    dog bird fish horse lion mouse tiger zebra book box car chair city class cloud code coffee data day
    door earth file fire game garden hello home house idea item job key level light line list map milk
    money moon music name night noon note number ocean office order page paper party phone pizza plan
    program python queen radar rain report river road room school sea ship shop sky snow song star story
    string sun table task tea team test text time town train tree unit user value water week window word
    work world year big cold dark early easy fast good great happy high hot large last late little long
    new nice old open quick short slow small warm young buy call check eat find fly give go help jump
    keep learn like look love make move play read run see send sing sit start stop swim take talk try
    walk write running testing played jumped boxes cars words quickly slowly example exercise language
    computer message address account summer winter letter yes no"""
) * 4 + _invented(900, "words")
CITIES = _list(
    """Austin Berlin Boston Cairo Chicago Dallas Delhi Denver Dublin Lagos Lima Lisbon London Los_Angeles
    Madrid Miami Milan Mumbai Nairobi New_York Oslo Paris Portland Prague Rome Salt_Lake_City San_Diego
    San_Jose Santa_Fe Seattle Seoul Sydney Tokyo Toronto Vienna Hong_Kong Cape_Town Las_Vegas St._Louis"""
)
COUNTRIES = _list(
    """USA UK Canada France Germany India Japan Brazil Spain Italy China Mexico Kenya Peru Norway Egypt
    Chile New_Zealand South_Africa United_States Australia Sweden"""
)
STATES = _list("AL AZ CA CO CT FL GA IL IN MA MD MI MN NC NJ NV NY OH OR PA TN TX UT VA WA WI")
STREETS = _list("St St. Street Ave Avenue Rd Road Blvd Lane Drive Way Ct")
COMPANY_FORMS = _list("Inc Inc. LLC Ltd Ltd. Corp Co. GmbH Group")
TITLES = _list("Mr. Mrs. Ms. Dr. Prof. Miss Sir")
TOP_DOMAINS = _list("com com com org net edu io gov co.uk de fr info")
EXTENSIONS = _list("txt csv py pdf png jpg docx xlsx json html js md log zip mp3 tar.gz c")
UNITS = _list("kg g lb cm mm m km mi ml L oz GB MB px ms s h pcs ft in")
CURRENCIES = _list("USD EUR GBP JPY CAD INR CHF")
MONTHS = _list("January February March April May June July August September October November December")
WEEKDAYS = _list("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
STATUSES = _list("OK ERROR INFO WARN DEBUG done open closed pending yes no true false N/A")
