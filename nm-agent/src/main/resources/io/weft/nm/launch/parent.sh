# The parent of one container. It stays outside the container's cgroups and outlives the
# NodeManager, so that the exit status always reaches the disk.
#
#   parent.sh RECORD_FOLDER OWN_JOIN_FILE... -- CONTAINERS_JOIN_FILE... -- COMMAND...
#
# Up to the launch it uses only the shell's built-in commands, since every fork would delay it.

record=$1
shift

while [ "$1" != -- ]; do
  echo 0 >"$1" || exit
  shift
done
shift

read -r self </proc/self/stat
printf '%s\n' "$self" >"$record/parent" || exit

# The shell's notice of a killed child is no error of the launch.
exec 2>/dev/null

# Sets "left" to what remains of the node's lease, in hundredths of a second. See LeaseFile.
has_lease() {
  read -r this_boot </proc/sys/kernel/random/boot_id
  read -r now _ </proc/uptime
  read -r boot end <"$record/lease" && [ "$boot" = "$this_boot" ] &&
    left=$((end - ${now%.*}${now#*.})) && [ "$left" -ge 10 ]
}

# Sets "found" to the processes in the sessions $1, and to the children of the processes $2.
find_processes() {
  found=
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    fields=${stat##*) }
    parent=${fields#* } session=${fields#* * * }
    case " $1 " in *" ${session%% *} "*) found="$found ${stat%% *}" && continue ;; esac
    case " $2 " in *" ${parent%% *} "*) found="$found ${stat%% *}" ;; esac
  done
}

# Kills what is in the container's session or in its cgroups, whose join files it is given. A
# command in an image leads a session of its own, as the child of a process in the first.
kill_container() {
  read -r leader _ <"$record/leader" || return
  kill -s STOP -- "-$leader"
  find_processes "$leader" ""
  find_processes "$leader" "$found"
  find_processes "$leader $found" ""
  kill -s KILL -- "-$leader" $found
  while [ "$1" != -- ]; do
    while read -r pid; do kill -s KILL "$pid"; done <"$1"
    shift
  done
}

# It needs no NodeManager, which may be the very thing that has stalled. Its naps are short, since
# they do not count the time that the machine is suspended.
watch_lease() {
  while kill -0 $$; do
    if has_lease || has_lease; then # a reading may cross a renewal
      [ "$left" -le 200 ] || left=200
      sleep "$((left / 100)).$((left / 10 % 10))"
    else
      true >"$record/lapsed"
      kill_container "$@"
      sleep 0.1
    fi
  done
}

if [ -L "$record/lease" ]; then
  if ! has_lease; then
    echo "The node has long been out of contact with the ResourceManager." >"$record/errors"
    exit 1
  fi
  watch_lease "$@" >/dev/null &
  # The command's children must not outlive the watcher either. That and its nap are all that is
  # left in this script's process group.
  trap 'kill_container "$@"; trap "" TERM; kill 0; wait' EXIT
fi

launch() {
  (
    exec 2>"$record/errors"
    while [ "$1" != -- ]; do
      echo 0 >"$1" || exit
      shift
    done
    shift

    read -r self </proc/self/stat
    printf '%s\n' "$self" >"$record/leader" || exit
    # Tells the NodeManager that a signal can now reach the container.
    printf '%s\n' "$self"

    # In a session of its own, the container cannot reach this script with "kill 0".
    # Its shell writes to 3 once it has the whole of its script.
    exec setsid "$@" >/dev/null 3>"$record/begun"
  )
  code=$?
  # It has the processor time of all that has been waited for.
  read -r self </proc/self/stat && printf '%s\n' "$self" >"$record/ended"
  echo $code >"$record/exit"
}

# Copies from one NodeManager after another to the container's stdin. See StdinRelay.
relay_stdin() {
  count=0
  until [ -e "$record/stdin-ended" ]; do
    report=$(dd if="$record/stdin" bs=65536 2>&1 >&4) && report=${report##*records out?} &&
      count=$((count + ${report%% *})) && echo $count >"$record/stdin-count" && continue
    # Or it would take a part of its input for the whole.
    echo "The node could not pass the container's input on. $report" >"$record/errors"
    kill_container "$@"
    return
  done
}

if [ -e "$record/stdin-count" ]; then
  mkfifo -m 600 "$record/stdin" 2>"$record/errors" || exit
  exec 5<&0
  trap : TERM
  # A pipe without a name, since opening /dev/stdin would hang on a named one that has ended.
  relay_stdin "$@" 4>&1 </dev/null 5<&- | {
    exec 4<&0 <&5 5<&-
    chmod a+r /proc/self/fd/4
    launch "$@"
    kill 0
  }
else
  launch "$@"
fi
