# Run by the git hooks that `axiomctl init --git-hooks` adds: git-hook.sh HOOK [ARGUMENTS].
# Nothing but the daemon's refusal stops a commit.
state="${0%/*}"
launch='trap "command . \"\$0/mend.sh\"; exit 0" 0; if [ -r "$0/hook.sh" ]; then . "$0/hook.sh"; fi'

# The shell reads all that is in the braces before it runs any, so the first line's trap stays set in a script that is cut.
{
    trap - 0
    trailers=$(printf '%s\0' "$PWD" "${GIT_INDEX_FILE:-}" "${2:-}" | sh -c "$launch" "$state" git "$1")
    case $? in
    10) exit 1 ;;
    11) # Open conflicts. An agent's shell may have a controlling terminal, so the output must be one too.
        if [ -t 2 ] && (: </dev/tty) 2>/dev/null; then
            sh "$state/hook.sh" axiomctl review --committing </dev/tty >/dev/tty
        fi ;;
    esac

    if [ "$1" = commit-msg ]; then
        printf '%s\n' "$trailers" | while IFS= read -r trailer; do
            case $trailer in
            Axiom-*) git interpret-trailers --in-place --no-divider --where end --if-exists add --trailer "$trailer" "$2" ;;
            esac
        done
    fi
    exit 0
}
