#compdef idmint
# Completion for idmint. It reads the command's own help, so it always matches the release.

local idmint=${words[1]/#\~/$HOME} line option about action
local -a commands choices name specs match mbegin mend
commands=(${(f)"$($idmint --help |
    sed -n '/^Examples/q; s/^  \([a-z]\+\( [a-z]\+\)\?\)  \+/\1:/p')"})

if (( CURRENT == 2 )); then
    # A group, such as pool, is offered bare unless it is a command too.
    for line in $commands; do
        [[ ${line%%:*} == *' '* ]] && line=${line%% *}
        (( $choices[(I)$line(|:*)] )) || choices+=($line)
    done
    [[ $PREFIX == -* ]] && choices=(--help --version)
    _describe command choices
    return
fi

choices=(${${(M)commands:#$words[2] *}#* })
if (( CURRENT == 3 && $#choices )) && [[ $PREFIX != -* ]]; then
    _describe command choices
    return
fi

name=($words[2])
(( CURRENT > 3 && $choices[(I)${words[3]}:*] )) && name+=($words[3])
# The first sed joins the lines of a description that was wrapped.
$idmint $name --help 2>/dev/null | sed -zE 's/\n {10,}/ /g' |
    sed -n 's/^  \(-., \|    \)--/--/p' | while read -r option about; do
    # An option's choices are those that its help gives as "a, b or c".
    action=_files
    [[ $about == ([a-z]##, )#[a-z]##' or '[a-z]## ]] && action="(${${about//,/}/ or / })"
    [[ $option == --layout=* ]] && action='(16 20 25 spoken public)'
    about="[${about//(#b)([][:])/\\$match[1]}]"
    [[ $option == *=* ]] && specs+=("${option%=*}=$about:${option#*=}:$action") || specs+=($option$about)
done
shift $#name words
(( CURRENT -= $#name ))
_arguments $specs '*:file:_files'
