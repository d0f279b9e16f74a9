"""From text in any script to a list of words."""

import re
import unicodedata
from functools import cache
from itertools import chain, pairwise

# Scripts that put no space between words.
UNSPACED = (
    "\u0e00-\u0eff"  # Thai, Lao
    "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaadf"  # Myanmar, Tai Viet
    "\u1780-\u17ff"  # Khmer
    "\u1950-\u19df\u1a00-\u1aaf"  # Tai Le, New Tai Lue, Buginese, Tai Tham
    "\u1b00-\u1b7f\ua980-\ua9df"  # Balinese, Javanese
    "\u3005-\u3007\u3040-\u312f\u31a0-\u31ff"  # kana, Bopomofo
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\ua000-\ua48f"  # Yi
)
ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
ZERO_WIDTH_SPACE = 0x200B

_STOP_WORDS = """
    a about above across after again against all almost along already also although always am among
    an and another any anyone anything are aren't around as at be because been before being below
    between both but by can can't cannot could couldn't did didn't do does doesn't doing don't down
    during each either else enough even ever every few for from further had hadn't has hasn't have
    haven't having he he'd he'll he's her here hers herself him himself his how however i i'd i'll
    i'm i've if in into is isn't it it's its itself just least less many may me might more most much
    must my myself neither never no nor not nothing now of off often on once one only onto or other
    others our ours ourselves out over own per perhaps quite rather same several shall she she'd
    she'll she's should shouldn't since so some someone something still such than that that's the
    their theirs them themselves then there there's therefore these they they'd they'll they're
    they've this those though through thus to too toward under until up upon us very was wasn't we
    we'd we'll we're we've were weren't what what's when where whether which while who who's whom
    whose why will with within without won't would wouldn't yet you you'd you'll you're you've your
    yours yourself yourselves
    aren couldn d didn doesn don hadn hasn haven isn ll m re s shouldn t ve wasn weren wouldn
"""  # the last line is what remains of contractions in text that has lost its apostrophes
ENGLISH_STOP_WORDS = frozenset(_STOP_WORDS.split())


def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation.

    A word is a run of letters and digits with their combining marks, and may have an apostrophe
    inside. Where a script has no spaces, each overlapping pair of characters stands for a word.

    >>> tokenize("It ISN'T dull: 10/10!")
    ['it', "isn't", 'dull', '10', '10']
    >>> tokenize("फ़िल्म अच्छी है")
    ['फ़िल्म', 'अच्छी', 'है']
    >>> tokenize("我爱电影")
    ['我爱', '爱电', '电影']
    """
    text = normalize(text)
    if text.isascii():
        return ASCII_WORD.findall(text)
    runs, character = _patterns()
    tokens = []
    for unspaced, word in runs.findall(text):
        pairs = [a + b for a, b in pairwise(character.findall(unspaced))]
        tokens += pairs or [word or unspaced]
    return tokens


def normalize(text: str) -> str:
    """One spelling for text that reads the same, whatever its case, width or encoding of accents.

    >>> normalize("ＣＡＦE\\u0301") == "café"
    True
    """
    if text.isascii():
        return text.lower()
    visible = unicodedata.normalize("NFKC", text.translate(_replacements()))
    folded = visible.casefold().replace("i\u0307", "i")  # Turkish İ folds to i and a second dot
    return unicodedata.normalize("NFKC", folded)


def _code_points(*categories: str) -> list[int]:
    planes = chain(range(0x20000), range(0xE0000, 0xE1000))  # the others hold no marks or signs
    return [code for code in planes if unicodedata.category(chr(code)) in categories]


@cache
def _replacements() -> dict[int, str]:
    """Soft hyphens, joiners and variation selectors vanish. Symbols part words, even ™."""
    invisible = chain(_code_points("Cf"), range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0))
    spaces = [ZERO_WIDTH_SPACE, *map(ord, "™℠")]
    return dict.fromkeys(invisible, "") | dict.fromkeys(spaces, " ") | {ord("’"): "'"}


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    # Python's \w leaves out combining marks, and would cut a Hindi word at each vowel sign.
    marks = "[" + "".join(map(chr, _code_points("Mn", "Mc", "Me"))) + "]*"
    character = rf"(?=[^\W\d])[{UNSPACED}]{marks}"
    letters = rf"(?:(?:[^\W_{UNSPACED}]|\d){marks})+"
    return re.compile(rf"((?:{character})+)|({letters}(?:'{letters})*)"), re.compile(character)
