# shellcheck shell=bash
# Completion for idmint. It reads the command's own help, so it always matches the release.

_idmint() {
    local idmint=${1/#\~/$HOME} current=$2 previous=$3 commands name words
    # Bash makes three words of --option=value.
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    commands=$("$idmint" --help | sed -n '/^Examples/q; s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p')
    name=${COMP_WORDS[1]}
    if [ "$COMP_CWORD" -gt 2 ] && grep -qxF -- "$name ${COMP_WORDS[2]}" <<<"$commands"; then
        name+=" ${COMP_WORDS[2]}"
    fi

    if [ "$COMP_CWORD" -eq 1 ]; then
        words="$(cut -d ' ' -f 1 <<<"$commands" | uniq) --help --version"
    elif [ "$previous" = --layout ]; then
        words="16 20 25 spoken public"
    elif [[ $current == -* ]]; then
        # shellcheck disable=SC2086 # a name may be two words
        words=$("$idmint" $name --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [ "$COMP_CWORD" -eq 2 ]; then
        words=$(awk -v group="$name" '$1 == group { print $2 }' <<<"$commands")
    elif [[ $previous == --* ]]; then
        # An option's choices are those that its help gives as "a, b or c", perhaps over two lines.
        # shellcheck disable=SC2086
        words=$("$idmint" $name --help 2>/dev/null | sed -zE 's/\n {10,}/ /g' |
            sed -nE "s/.* $previous=[A-Z]+ +(([a-z]+, )*[a-z]+) or ([a-z]+)$/\1 \3/p" | tr -d ,)
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}

complete -o default -F _idmint idmint
