"""The verbs that instructions open with."""

CLEAR_VERBS = frozenset(
    """
    accept acknowledge activate add adhere adjust adopt aim allow alter amend analyse analyze annotate append apply
    ask assert assign assume attach attempt avoid await be begin beware bind bring bump bypass call capitalize capture
    catch centralize choose cite clarify co-locate collapse colocate combine compare compose configure confine confirm
    conform consider consolidate construct consult convert copy cover create declare decouple define delegate delete
    depend deprecate derive describe destructure detect disable disclose discuss distinguish do drop edit eliminate
    embed embrace emit employ enable encapsulate enclose encode encrypt enforce ensure erase establish evaluate
    exclude execute exercise expect explain expose extend extract fail favor favour fetch fill find finish fix flatten
    follow force force-push freeze gate generate get give go guess hand-edit handle hard-code hardcode hide hold honor
    honour identify ignore implement include indent infer inherit initialize inject insert inspect instantiate
    introduce invent invoke isolate iterate justify keep kill land lean leave let leverage localize maintain make
    manage mask maximize mention migrate minimise minimize mirror mix modify move mutate navigate nest normalize obey
    offer omit open optimize organise organize overwrite pair pass pay perform persist pick pin place prefer prefix
    prepend preserve prevent prioritise prioritize propagate protect provide publish purge put raise re-export re-run
    reach rebase rebuild recheck recommend recompile redact redirect reduce refactor reformat refrain regenerate
    register reject rely remember remove rename render reorder repeat replace reproduce require rerun reserve resolve
    respect restrict retain return reuse revert rewrite rotate run sanitise sanitize save say seek send separate
    serialize set share ship silence simplify skip sort specify spell split squash start stay stick stop strip strive
    stub subclass submit suggest supply suppress surface swallow take tell throw touch translate treat trim trust try
    turn understand update upgrade use utilize validate verify wait warn wipe wrap write
    """.split()
)
NOUN_LIKE_VERBS = frozenset(
    """
    access address batch branch break build cache cast change check clean clear close comment commit compile default
    deploy design document duplicate end escape export filter flag focus format group guard import inline install
    label lead limit link lint list load lock log look mark match measure merge mock model name order parse plan print
    profile pull push query quote read record reference release report request reset review scope search sign stage
    state store structure style suffix support sync tag target test track type type-check typecheck work
    """.split()
)
"""These also open descriptions, as in "Test files are in `tests/`"."""
VERBS = CLEAR_VERBS | NOUN_LIKE_VERBS
