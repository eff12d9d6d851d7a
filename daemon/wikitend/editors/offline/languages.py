"""The few patterns that the reader needs for each language."""

import re
from dataclasses import dataclass

from wikitend.editors.offline.lexicon import wordset

HAN = "\u3400-\u9fff\uf900-\ufaff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"


@dataclass(frozen=True)
class Language:
    letter: str  # One letter of its script.
    connective: str  # At the start; the sentence stands without it.
    dangling: str  # Anywhere; the sentence leans on its neighbours, or speaks to the reader.
    pronoun: str  # At the start; it stands for the last subject.
    naming: str  # Other names follow.
    within: str  # Puts a sentence in a product's scope.
    subject: str = ""  # At the start, with the groups `subject` and `verb`. English is parsed.
    defines: str = ""  # At the start of the predicate.
    chatty: str = r"(?!)"  # Anywhere; the sentence is talk, sales or anecdote.
    width: float = 1  # English letters that one of its own is worth.


_CONNECTIVES = (
    # Before a comma.
    r"(?:However|In (?:addition|fact|contrast|particular|short|summary|turn|conclusion)|Indeed|"
    r"In other words|As a result|As such|For (?:example|instance)|By contrast|On the contrary|"
    r"On the other hand|At the same time|That (?:is|said)|To summari[sz]e|Of course|Overall|"
    r"(?:First|Second|Third)(?:ly)?|Next|Then|Now|Finally|Lastly|Meanwhile|Still|Again|Instead|"
    r"Further|Besides|Likewise|Similarly|Conversely|Alternatively|Accordingly|Consequent(?:ial)?ly|"
    r"Specifically|Importantly|Interestingly|Notably|Crucially|Critically|Remarkably|Surprisingly|"
    r"(?:Unf|F)ortunately|Well|Okay|OK|Yes|No|Um|Uh|Sure|You know|Basically|Actually|"
    r"Ultimately|Intriguingly|By the way|Honestly), ",
    # With or without one.
    r"(?:But|And|Yet|So|Thus|Therefore|Hence|Also|Nonetheless|Nevertheless|Additionally|"
    r"Furthermore|Moreover),? (?!far\b|that\b)",
    r"(?:Note|Notice|Remember|Keep in mind) that |(?:Note|Tip|Warning|Important): ",
    r"(?:Here,? |In this (?:paper|study|work),? )?[Ww]e (?:also |further )?"
    r"(?:show|find|found|demonstrate|showed|conclude) that,? (?!.* and that )",
)
_DANGLING = (
    # It points back at an earlier sentence.
    r"^(?:otherwise|initially|as (?:mentioned|noted|discussed|shown)|today['’]s)\b",
    r"^(?:most|many|some) (?:are|have)\b|^(?:if|when) (?:it|they)\b|^in which\b",
    r"^in that (?:sense|case|respect)\b",
    r"\b(?:each|all|neither) of the (?:two|three|four|five|six)\b",
    r"^(?:that|those|such|both|others?|another|each of|all of|if (?:not|so|that))\b",
    r"^the (?:first|second|third|last|other|rest|same|result(?:s|ing)?|idea|reason|goal|problem|"
    r"answer)\b",
    r"^.{0,70}\bth(?:is|ese)\b|^(?:\w+ ){1,3}that \w+ \w+,|^in the \w+,",
    r"^[^,]{0,60}, (?:it|they|its|their)\b",
    r"\b(?:aforementioned|previously stated|such an?|this (?:case|way|is)|the (?:latter|former))\b",
    # It speaks of the document.
    r"^(?-i:By(?: [A-Z][a-z]+){2},)|\((?:far |top |bottom )?(?:left|right)[,)]",
    r"^(?:the (?:review|paper|article|study|authors?)|future (?:directions|work))\b",
    r"\bthis (?:paper|study|work|page|section|article|guide|tutorial|example|review|post|video|"
    r"document)\b",
    r"\bthe (?:article|discussion|essay|talk|guide|presentation) (?:also )?\w+s\b",
    r"\bthe (?:following|above|present|current (?:study|work)|example|previous|next step)\b",
    r"\b(?:is|are) (?:also )?(?:discussed|reviewed|considered[,.])",
    r"\b(?:above|below)(?:[,.)]| is\b)",
    r"\b(?:fig(?:ure)?s?|tables?|eq(?:uation)?s?|sections?|chapter|step|refs?)\.? ?\(?[A-Z]?\d",
    r"(?-i:\b(?:Equation|Figure|Table|Appendix|Section|Theorem|Proposition)\b)",
    r"\b(?:here|as follows|et al|see|click|more (?:information|details?))\b",
    # The writer speaks of themselves.
    r"\b(?:i(?!\.e|/)|we|our|(?-i:us)|my|me|let['’]s)\b",
)

ENGLISH = Language(
    letter="[a-z]",
    connective=f"(?:{'|'.join(_CONNECTIVES)})+",
    dangling=f"(?i){'|'.join(_DANGLING)}",
    pronoun=r"(?:It|Its|They|Their|He|His|She|Her)\b",
    naming=r"(?i)\b(?:known as|referred to (?:as|by)|called|abbreviated|spel(?:led|t)|or)\b",
    within="In {}, ",
    chatty=r"(?i)\b(?:your?|(?:kind|sort|lots?) of|a bit|super|really|truly|honestly|pretty|stuff|"
    r"just|going to|seamless\w*|powerful|crucial|unlock\w*|dramatically|incredibl\w+|exciting|"
    r"beautiful\w*|perfect)\b|\b(?:it|that|them)[.,]",
)
CHINESE = Language(
    letter=f"[{HAN}]",
    connective=r"(?:此外|另外|然而|但是?|不[过過]|因此|所以|同[时時]|而且|[并並]且|其中|总之|首先|其次)[，,]?",
    dangling=r"^(?:[这這该該此其那它他她而也又并並或即]|本[文节節章]|上述|以上|前者|[后後]者|同年|"
    r"次年|翌年|[随隨][后後]|之[后後]|[当當][时時]|例如|[请請])|[我你您]|它[们們]|如下|以下|下[图圖表]|"
    r"上[图圖]|[详詳参參][见見]|本[条條]目|[点點][击擊]",
    pronoun=r"[它他她][们們]?|[该該本](?:[属屬种種市区區县縣]|公司)",
    naming=r"又可?[名称稱叫]|[也亦或俗简簡别別通旧舊古][称稱名]|也叫",
    within="在{}中，",
    subject=r"(?:在[^，]{2,12}中，)?(?P<subject>[^，。、：]{2,24}?)\s*"
    r"(?:(?:，[^，。]{0,3}|又可?)[称稱名叫][^，。]{1,80}){0,3}，?"
    r"\s*(?P<verb>是|[为為指]|位[于於]|[属屬][于於]|可以|具有|包括|[拥擁]有|分[布佈]|使用|提供|支持|"
    r"成立|[创創][立建办辦]|建[于於成]|出生|生[产產])",
    defines=r"(?:位[于於][^。]{1,30}，)?(?:是(?:一|指|.{0,60}的[^，。]{1,14}[，。])|[为為]一|指|[属屬][于於])",
    width=2.6,
)
JAPANESE = Language(
    letter=f"[{KANA}{HAN}]",
    connective=r"(?:また|しかし|さらに|なお|ただし|そして|一方で?|そのため|したがって|つまり)、|なお|しかし(?!な)|ただし",
    dangling=r"^(?:[こそあ](?:[のれこう]|んな)|同[年月日社]|彼|前者|後者|例えば)|以下[のには]|今回|[本当]記事|本章|"
    r"記事中|以上が|解説し|まとめです|こういった|こちら|そちら|^次に|てみ(?:ます|まし)|ょうか|ので。|"
    r"思い?ます|[でま]すね|いたします|ため(?:である|です)。|次の|上記|下記|私|"
    r"ください|ましょう|参照|この記事|本稿",
    pronoun=r"(?:これ|それ|彼女?)(?=は)",
    naming=r"または|別名|略称|通称|とも",
    within="{}では、",
    subject=r"(?P<subject>[^、。]{1,30}?)\s*(?P<verb>とは|は)",
    defines=r"とは|は.{8}.*(?:である|であった|(?<!可能|必要|便利|重要|簡単|.的|.い)です|"
    r"のこと|を指す|をいう|の[一ひ]と?[つ種]|[^ぁ-ん])。",
    chatty=r"ました|でした|自分|だろう|でしょう|かもしれ|ぜひ",
    width=2.2,
)
KOREAN = Language(
    letter=f"[{HANGUL}]",
    connective=r"(?:또한?|그러나|하지만|그리고|따라서|그래서|한편|즉|특히),? ",
    dangling=r"^(?:[이그저](?:는|것|들|러한|런|후|때|를|에|와)?|같은 해|예를 들어) |"
    r"다음[과은]|아래|"
    r"[세시]요[.,]|십시오|우리는|저는|필자|(?:본|이번?) (?:글|포스팅)|바랍니다|"
    r"고자 합니다|때문(?:입니|이)다|겠습니다|(?:소개|공유|첨부)(?:합니다|하였|하는 글)",
    pronoun=r"(?!)",  # The particle depends on the name's last sound.
    naming=r"또는|줄여서|약칭|혹은",
    within="{}에서 ",
    subject=r"(?P<subject>[^,.]{1,30}?)\s*(?P<verb>이란|란|은|는) ",
    defines=r"이?란|.*(?:이다|입니다|말한다|가리킨다|뜻한다|하나다)\.",
    chatty=r"[했았었였]습니다|저희|여러분|^위 |^그것|려고 ?합니다",
    width=2.2,
)
RUSSIAN = Language(
    letter="[а-я]",
    connective=r"(?:Однако|Кроме того|Также|Таким образом|Поэтому|Например|Но|При этом|Итак),? ",
    dangling=r"(?i)^(?:эт\w+|так\w+|он[аои]?|его|е[её]|их|там|здесь|тогда|затем|данн\w+|"
    r"последн\w+|\w+[йи]те)\b|\b(?:я|мы|вы|наш\w*|ваш\w*|ниже|см|рис|следующ\w+|это(?:го|й|м))\b",
    pronoun=r"Он[аои]?\b",
    naming=r"\b(?:или|также|сокр)\b",
    within="{}: ",
    subject=r"(?P<subject>[^,.—–]{2,50}?)(?:,? (?:или|также) [^—–]{2,60}?)?,?\s+"
    r"(?P<verb>[—–-] |\w{2,}(?:[еёиаяюу]т|[аяие]л[аои]?|[её]н[аоы]?)(?:с[яь])?\b)",
    defines=r"[—–-] |явля[ею]тся|представля[ею]т собой",
)
# German, French, Spanish, Italian, Portuguese and Dutch. Others get sentences, but no definition.
OTHER = Language(
    letter=r"[^\W\d]",
    connective=r"(?:Cependant|Toutefois|De plus|Sin embargo|Además|Tuttavia|Inoltre|No entanto), ",
    dangling=r"(?i)^(?:dies\w*|er|sie|es|dabei|daher|ce(?:tte|s|la|t)?|ils?|elles?|est[aeo]s?|"
    r"quest[aeio]|el[ea]s?|deze|dit|hij|zij)\b|\b(?:ich|wir|nous|vous|nosotros)\b",
    pronoun=r"(?:Er|Sie|Il|Elle)(?= (?:wurde|a été|fut) (?!.*geboren))",
    naming=r"\b(?:oder|auch|ou|o|of)\b",
    within="{}: ",
    subject=r"(?:(?:D(?:er|ie|as|e)|Eine?|L[aeo]s?|El|Il|Un[ae]?|[OA]s?|Uma?|Het|Een) |L['’])?"
    r"(?P<subject>[^,.]{2,50}?)(?:,[^.]{2,80}?,)?\s+"
    r"(?P<verb>ist|sind|war|wird|wurde|hat|est|sont|était|es|son|fue|è|sono|é|são|foi|is|zijn) ",
    defines=r"\w+ (?:eine?|d(?:er|ie|as|e)|un[aeo]?|l[aeo]s?|l|el|il|uma?|[oa]|een|het)\b",
)

# Where capitals do not tell a name, a definition that calls it a company or a city does.
BODY = re.compile(
    r"(?:公司|企[业業]|城市|会社|メーカー|都市|회사|기업|도시)(?:[。，]|である|です|이다|입니다)|"
    r"\b(?:una empresa|una ciudad|une entreprise|une ville)\b"
)

_ENGLISH_WORDS = wordset("the and of to is are that with for it you this was by from")
_OTHER_WORDS = wordset(
    "der die das und ist ein eine le la les est et une des el los es y que il di è una um uma é "
    "het een van och är att jest się i w na ja on ve bir yang dan và của"
)


def language_of(text: str) -> Language:
    """By script, and for the Latin script by the commonest words."""
    sample = text[:6000].lower()

    def count(letters: str) -> int:
        return len(sample) - len(re.sub(f"[{letters}]+", "", sample))

    kana, han = count(KANA), count(HAN)
    weights = {
        ENGLISH: count("a-z"),
        JAPANESE if kana > han / 5 else CHINESE: (kana + han) * 2.5,
        KOREAN: count(HANGUL) * 2.5,
        RUSSIAN: count("а-я") * 1.5,
        OTHER: count("\u0370-\u03ff\u0530-\u0eff") * 1.5,
    }
    language = max(weights, key=lambda candidate: weights[candidate])
    if language is not ENGLISH:
        return language
    words = sample.split()
    foreign = sum(word in _OTHER_WORDS for word in words)
    return OTHER if foreign > 1 + sum(word in _ENGLISH_WORDS for word in words) else ENGLISH
