"""The words by which a prompt is known to answer the agent, or to add to its task. They are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ASSENT = _words(
    """
    y yes yeah yea yep yup ya aye ok okay k kk sure alright right correct exactly agreed approved confirmed fine good great
    nice cool perfect excellent awesome amazing lovely brilliant absolutely definitely lgtm sgtm ack thanks thank thx ty cheers
    wonderful fantastic splendid neat sweet reasonable
    looks sounds hmm hm ah oh oops sorry wait n nope nah
    sí si vale dale claro bueno perfecto gracias sim beleza ótimo perfeito obrigado obrigada valeu oui ouais d'accord parfait
    merci ja jawohl genau gut super passt danke nein sì certo perfetto grazie prima bedankt tak dobrze dzięki dziękuję evet
    tamam teşekkürler да ага ок хорошо ладно отлично спасибо нет так дякую добре 네 예 응 좋아 좋아요 고마워 감사합니다 아니
    نعم حسنا شكرا כן תודה हाँ हां ठीक धन्यवाद vâng ừ
    """
)
"""Words that accept, refuse or acknowledge what the agent said."""

RESUMING = _words(
    """
    continue proceed resume continúa continua continuar continuez continuer sigue adelante prossiga weiter weitermachen
    fortfahren procedi prosegui kontynuuj dalej devam продолжай продолжайте продолжи продолжить дальше продовжуй 계속 계속해
    계속해줘 진행해 진행해줘 تابع استمر המשך जारी lanjut lanjutkan
    """
)

NO_TOPIC = _words(
    """
    a all an and any anyway are as at be both but by can could did do does doing done else everything for go going got have
    i i'd i'll i'm if in is it it's its just let's lets like me much my no not now of off on one ones or our out please pls
    plz rest said same should so still suggested proposed planned recommended described that that's the them then there
    these they think this those to too up us very was way we well what what's will with would yet you you're your
    ahead again along carry keep try retry redo rerun repeat finish start begin apply implement make fix use take pick choose
    prefer want stop hold commit push ship merge open create pr changes change fixes plan option options approach choice
    step steps suggestion suggestions recommendation idea number item next first second third fourth last former latter
    other another remaining two three four five b c d job work works worked working better sense makes lot many really
    more doesn't didn't isn't failing fails failed broken error hi hello hey morning bye help
    thing things implementation decide whatever whichever best agree until call appreciate appreciated worries how about
    por favor hazlo otra vez de nuevo muchas muy bien pode isso muito bom faz vas-y allez-y encore s'il te vous plaît beaucoup
    très c'est bon non bitte mach das nochmal sehr schön vielen dank vai avanti va bene pure per favore ga door verder proszę
    всё все работает funciona funktioniert marche et lütfen
    давай давайте пожалуйста делай ещё еще раз попробуй большое 주세요 해줘 다시 है रखें रखो
    """
)
"""Other words that name nothing to work on: those that point back at the conversation, and the steps of any task."""

REPLY_PHRASES = (
    r"(?:(?:from )?where (?:you|we) (?:left off|stopped|were)|(?:re-?)?run (?:all )?(?:the )?(?:tests?|it|that|them)"
    r"|pull request|one more time|once more|(?:don't|do not) stop|never ?mind|go for it)"
)
"""A pattern for what names no topic although one of its words, used otherwise, might."""

# Chinese and Japanese have no spaces, so these are found inside a run of letters.
UNSPACED_ASSENT = _words(
    """
    好的 好 是的 是 对 對 嗯 可以 没问题 沒問題 谢谢 謝謝 不错 很好 はい うん ええ いいえ 了解
    確認しました わかりました 承知しました いいね ありがとう
    """
)
UNSPACED_RESUMING = _words("继续 繼續 接着 続けて 続行 続き 進めて")
UNSPACED_NO_TOPIC = _words(
    """
    请 請 吧 了 啊 你 行 做 再试一次 重试 提交 就这样 ください お願いします お願い ございます です
    それで もう一度 して を どうぞ
    """
)

CONNECTIVES = _words(
    """
    also and but plus or actually instead except only just don't dont btw additionally however then though
    y pero también además mas também et mais aussi und aber auch ma anche и а но также ещё еще 그리고 근데
    """
)
"""Words with which a prompt opens when it goes on from the last."""
FOLLOW_UP_OPENINGS = (
    r"(?:one (?:more|last|other) thing|(?:what|how) about|while you're|go ahead|do not|make sure|be sure|keep|leave"
    r"|you (?:forgot|missed|broke|didn't|left|still|also)|the \w+ you (?:just|added|wrote|made|changed))"
)
"""A pattern for longer openings of the same kind."""
UNSPACED_CONNECTIVES = _words("另外 还有 還有 还要 但是 不过 顺便 而且 それと それから あと でも ただし ついでに")

BACK_REFERENCES = _words("it that them those these they it's that's same again too instead also")
