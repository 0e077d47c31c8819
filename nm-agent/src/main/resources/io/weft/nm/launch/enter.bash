# Gives a further command the working folder and the environment of a container's first process. It
# runs as the container's account.
#
#   bash -p -c THIS weft LEADER WORK_FOLDER SECRETS_FOLDER COMMAND...

weft_environ=/proc/$1/environ
cd -- "$2" || exit 125
export WEFT_SECRETS_DIR=$3
shift 3
export -n OLDPWD SHELL

# The first process gets its variables a moment after it has started.
for ((weft_tries = 40; weft_tries > 0; weft_tries--)); do
  mapfile -d '' -t weft_variables <"$weft_environ"
  [[ " ${weft_variables[*]} " != *" WEFT_SECRETS_DIR=$WEFT_SECRETS_DIR "* ]] || break
  weft_variables=()
  sleep 0.05
done 2>/dev/null
((weft_tries > 0)) ||
  echo "weft: the container's first process hides its environment, so this command lacks it." >&2

weft_unusual=()
for weft_variable in "${weft_variables[@]}"; do
  [[ $weft_variable == TERM=* && -t 0 ]] || export -- "$weft_variable" 2>/dev/null || weft_unusual+=("$weft_variable")
done

if [[ $1 != */* ]] && ! type -P -- "$1" >/dev/null; then
  echo "weft: $1 is not on the container's PATH ($PATH)." >&2
  exit 127
fi
((${#weft_unusual[@]} == 0)) || set -- /usr/bin/env -- "${weft_unusual[@]}" "$@"
exec -- "$@"
