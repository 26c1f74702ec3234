# Completion for bash, and for zsh with bashcompinit. Source it, or copy it to
# /etc/bash_completion.d. It asks the installed release for its commands at first use.
_edgewise_first_completion() {
  source <(edgewise completion) && _complete_edgewise
}
complete -F _edgewise_first_completion -o default edgewise
