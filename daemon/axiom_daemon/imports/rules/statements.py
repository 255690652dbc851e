"""The rules that a rule file states, each with what explains it."""

import re

from axiom_daemon.imports.rules import grammar, recognition, rows, scopes, titles, topics
from axiom_daemon.imports.rules.statement import Statement, finished
from axiom_daemon.imports.rules.surroundings import Surroundings, Survey, is_label
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.lead_ins import LeadIn
from axiom_daemon.rulefiles.passages import BlockPassages, Passage, passages_by_block
from axiom_daemon.rulefiles.prose import mask_code

# Anything longer is a paragraph, and takes long to read.
_LONGEST_SENTENCE = 700
_LONGEST_TITLE_WITH_LIST = 300
_MOST_AFTERTHOUGHT_WORDS = 6
_EXCEPTION = re.compile(
    r"(?i)(?:the )?(?:only |one |sole )?exceptions?\b|(?:except|unless|however|but|only (?:if|when))\b"
    r"|.*\b(?:is|are) (?:\w+ )?(?:fine|ok|okay|allowed|permitted|acceptable|exempt)\b(?<!not allowed)(?<!not permitted)"
    r"|.*\b(?:you may|does not apply|doesn't apply|can be skipped|skip (?:it|this))\b"
    r"|only (?:the |`|\w+ (?:if|when)\b)|on (?:windows|macos|linux)\b|if (?:the user|I) (?:\w+ )?asks?\b|.*\bis optional\b"
)
_REFERS_BACK = re.compile(
    r"(?i)^(?:instead|otherwise|this|that|these|those|it|they|such|both|if (?:so|not|both|it|they|that))\b"
    r"|^(?:(?:do not|don't|never|always|only) )?(?:\w+ ){1,2}(?:it|its|them|their|this|these|those|one)\b(?! (?:repo|project))"
    r"|^(?:must |always )?run (?:before|after)\b|^all of (?:these|them)\b"
    r"|^(?!do not|don't|never).*\binstead\W*$|^(?:do not|don't|never) \S+(?: (?:manually|directly|by hand))?\W*$"
)
_ONLY_AN_EXAMPLE = re.compile(
    r"(?i)\b(?:this|these|that|here|below|above|it)\b|^\W*(?:bad|good|wrong|correct|avoid\W*$)"
)
# Any change to such sources needs the next step. A change to `package.json` may be for another reason.
_EDIT_STEP = re.compile(
    r"(?i)(?:edit|modify|change|update) (?:[a-z ]{1,30} in |the )?(`[^`]*(?:\*[^`]*|\.(?:proto|prisma|graphql))`)(?: files?)?\.?"
)
_DASH_AFTER_ONE_WORD = re.compile(r"^([\w']+) [-–—] ")
_RUN_STEP = re.compile(r"(?i)run `")
_LIST_OF_CASES = re.compile(
    r"(?i)\b(?:when|if|about|include|includes|including|such as|like|on|that|of|for|to|especially):$"
)


def statements_in(text: str, is_folder: scopes.IsFolder) -> list[Statement]:
    """List the rules that a file states. `is_folder` says whether a path that the file mentions is a folder."""
    reading = _Reading(is_folder)
    for each in passages_by_block(text):
        reading.read(each)
    return [finished(statement, is_folder) for statement in reading.statements]


class _Reading:
    """One pass through a file, which remembers the rules that later sentences may explain."""

    def __init__(self, is_folder: scopes.IsFolder) -> None:
        self.statements: list[Statement] = []
        self._survey = Survey(is_folder)
        self._last_in: dict[Block, Statement] = {}
        self._last_step: Block | None = None
        self._spells_out_bans: dict[Block, bool] = {}

    def read(self, each: BlockPassages) -> None:
        block = each.block
        surroundings = self._survey.around(block)
        if surroundings.topic == "manners":
            return
        previous = ""
        for index, passage in enumerate(each.passages):
            if len(passage.text) > _LONGEST_SENTENCE or self._explains_earlier_rule(passage, block):
                continue
            title = self._title(each, index, surroundings)
            is_persona = (
                title.startswith("You ") and topics.is_manners(each.passages[0].text) and "must" not in title.lower()
            )
            if title and index > 0 and _is_afterthought(title) and block in self._last_in:
                title = ""
            if title and not topics.is_manners(title) and not is_persona:
                if _REFERS_BACK.search(mask_code(title)) and previous and not topics.is_manners(previous):
                    title = f"{previous} {title}"
                self._add(passage, each, surroundings, title)
            elif not title:
                self._add_detail(passage, each)
            previous = passage.text
        if block.is_step:
            self._last_step = block

    def _add(self, passage: Passage, each: BlockPassages, surroundings: Surroundings, title: str) -> None:
        lead_in = passage.lead_in.lower()
        is_firm_list = bool(lead_in) and each.lead_in.sense in ("ban", "ask") and "avoid" not in lead_in
        is_flat = grammar.is_flat(title) or (
            (is_firm_list or "must" in lead_in) and not grammar.is_hedged(passage.text)
        )
        is_softened = "avoid" in lead_in and not grammar.is_flat(passage.text)
        # "They must not import X" holds only for what the last sentence names, which a package ban would not know.
        is_softened = is_softened or passage.text.startswith(("They ", "It ", "Those ", "Such "))
        statement = Statement(passage, each.block, surroundings, title, is_flat and not is_softened)
        self.statements.append(statement)
        self._last_in[each.block] = statement

    def _explains_earlier_rule(self, passage: Passage, block: Block) -> bool:
        """Add to the rule before it a sentence that makes an exception, or that cannot stand without it."""
        sentence = grammar.without_preamble(passage.text)
        masked = mask_code(sentence)
        own = self._last_in.get(block)
        if _EXCEPTION.match(masked) and (earlier := own or self._rule_above(block, masked)):
            earlier.has_exception = True
            if grammar.is_explicit(sentence) and not re.match(r"(?i).{0,12}except", masked):
                return False
            earlier.explanation.append(passage.text)
            return True
        if sentence.startswith("Instead") and own is None:
            own = self._rule_above(block, masked)
        if own and block.kind != "code" and _REFERS_BACK.search(masked) and not grammar.is_negative(sentence):
            own.explanation.append(passage.text)
            return True
        return False

    def _rule_above(self, block: Block, sentence: str) -> Statement | None:
        if block.parent in self._last_in:
            return self._last_in[block.parent]
        if not self.statements or not re.match(r"(?i).{0,12}except|unless|however|instead", sentence):
            return None
        last = self.statements[-1]
        return last if last.surroundings.headings == self._survey.around(block).headings else None

    def _add_detail(self, passage: Passage, each: BlockPassages) -> None:
        """Keep a sentence that is no rule with the rule that it follows or stands under."""
        block = each.block
        if block.kind == "code":
            return
        above = [other for other in (block, *block.ancestors[:2]) if other in self._last_in and other.kind != "heading"]
        if not above:
            return
        rule = self._last_in[above[0]]
        mark, _ = senses.without_mark(block.text)
        is_entry = rule.block is block.parent and passage is each.passages[0] and not mark
        is_open = rule.passage.text.endswith(":") and is_entry
        if is_open and len(rule.title) + len(passage.text) < _LONGEST_TITLE_WITH_LIST and not rule.explanation:
            rule.title += f"{' ' if rule.title.endswith(':') else '; '}{passage.text.rstrip('.')}"
        else:
            rule.explanation.append(f"{mark} {passage.text}".strip())

    def _title(self, each: BlockPassages, index: int, surroundings: Surroundings) -> str:
        """Word the rule that a passage states, or return nothing if it states none."""
        block = each.block
        written = each.passages[index].text
        if block.kind == "row":
            return rows.title_of(each, surroundings)
        if block.kind == "code":
            return _title_of_comment(each.passages[index])
        sentence = grammar.without_preamble(written)
        if sentence[:1] in "?\ufffd":  # A mark that the file's encoding has lost may have been a cross.
            return ""
        if index == len(each.passages) - 1 and _gives_sense(written, block):
            return ""
        label, rest = grammar.split_label(_DASH_AFTER_ONE_WORD.sub(r"\1: ", sentence))
        if label and senses.is_bare(label) and not label[0].isdigit():
            return self._title_of_entry(LeadIn(label, senses.sense_of(label)), rest, block, is_listed=False)
        if each.passages[index].lead_in:
            return self._title_of_entry(each.lead_in, sentence, block, is_listed=True)
        if senses.CROSS in written and not grammar.is_explicit(sentence.partition(senses.CROSS)[0]):
            return ""
        if title := self._as_step_after_an_edit(sentence, block):
            return title
        if self._is_case_of_parent(block) and not grammar.is_explicit(sentence):
            return ""
        if block.children and is_label(block.text) and block.kind != "heading":
            return ""
        return sentence if recognition.is_rule(sentence, block, surroundings, is_first=index == 0) else ""

    def _as_step_after_an_edit(self, sentence: str, block: Block) -> str:
        """Word as one rule the steps "Edit `db/*.sql`" and "Run `make gen`", and take back the first."""
        if not block.is_step or not _RUN_STEP.match(sentence) or self._last_step is None:
            return ""
        edit = _EDIT_STEP.fullmatch(self._last_step.text)
        if edit is None or self._last_step.parent is not block.parent:
            return ""
        if self.statements and self.statements[-1].block is self._last_step:
            self.statements.pop()
        return f"After changing {edit[1]}, {titles.lower_first(sentence)}"

    def _is_case_of_parent(self, block: Block) -> bool:
        return block.parent is not None and _LIST_OF_CASES.search(block.parent.text[-20:]) is not None

    def _title_of_entry(self, lead_in: LeadIn, entry: str, block: Block, *, is_listed: bool) -> str:
        is_phrase = not (grammar.opens_with_verb(entry) or grammar.is_explicit(entry))
        is_marked = block.text[:1] in senses.MARKS
        if is_phrase and (is_marked or lead_in.sense == "mistake") and block.parent in self._last_in:
            return ""  # It is an example of the rule above it.
        if is_listed and block.children and is_label(block.text) and is_phrase:
            return ""
        if lead_in.sense == "ban" and is_listed and not is_marked and self._has_spelled_out_bans(block.parent):
            return entry if titles.stands_alone(entry) else ""
        return titles.under_lead_in(lead_in, entry)

    def _has_spelled_out_bans(self, parent: Block | None) -> bool:
        """Tell whether most of a list's entries say "never" themselves, so that one that does not may be no ban."""
        if parent is None:
            return False
        if parent not in self._spells_out_bans:
            entries = [child.text[:80] for child in parent.children if child.kind in ("item", "paragraph")]
            bans = [entry for entry in entries if grammar.is_negative(grammar.without_preamble(entry))]
            self._spells_out_bans[parent] = 2 * len(bans) >= len(entries)
        return self._spells_out_bans[parent]


def _is_afterthought(sentence: str) -> bool:
    """Tell whether a sentence after a rule is too slight to be one itself, as "Create the folder if needed" is."""
    return (
        len(sentence.split()) <= _MOST_AFTERTHOUGHT_WORDS and "`" not in sentence and not grammar.is_explicit(sentence)
    )


def _gives_sense(sentence: str, block: Block) -> bool:
    """Tell whether a sentence is only the lead-in of the list under it."""
    if senses.is_bare(sentence):
        return True
    has_entries = any(child.kind == "item" for child in block.children[:3]) or not block.children
    return has_entries and sentence.endswith(":") and bool(senses.sense_of(sentence))


def _title_of_comment(passage: Passage) -> str:
    sentence = grammar.without_preamble(passage.text)
    first_clause = grammar.first_clause_of(sentence)
    opens_as_order = grammar.is_negative(sentence) or sentence.lower().startswith("always ")
    if not opens_as_order or _ONLY_AN_EXAMPLE.search(first_clause) or grammar.split_label(sentence)[0]:
        return ""
    return sentence if len(sentence.split()) > 3 and grammar.is_explicit(sentence) else ""
