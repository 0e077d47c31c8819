package io.weft.shell.client;

/** Says why a command could not start, where the kernel's and the shell's own words do not. */
final class StartDiagnosis {
  /**
   * For bash, once the command that starts with $first_word and $second_word has failed with
   * $status.
   */
  static final String SCRIPT =
      """
      set -- "$first_word" "$second_word"
      LC_ALL=C file=$1 program=$1 line=
      say() { echo "weft: $file $*" >&2; exit $status; }
      machine() { /usr/bin/od -An -j 18 -N 2 -- "$1"; }
      require_own_processor() {
        [ "$(machine "$file")" = "$(machine /bin/bash)" ] ||
          say "is not a program for the $HOSTTYPE processor of $NM_HOST. Build it for that."
      }
      case ${1##*/} in
        sh | bash | dash | zsh | ksh) [[ $2 == -* ]] || file=$2 program= ;;
      esac
      # Of an image's files, only those in the working folder can be seen from here.
      [ ! "$WEFT_IMAGE" ] || [[ $file != /* && ($file == */* || ! $program) && -f $file ]] || exit $status
      case $status:$file in
        12[67]:*/* | 12[67]:) ;;
        127:"$program")
          [ ! -f "$file" ] || [ "$(type -P -- "$file")" ] ||
            say "is in the working folder, which is not on the PATH. Write ./$file."
          file=$(type -P -- "$file") || { file=$1; say "is not on the PATH of $NM_HOST ($PATH)."; }
          ;;
        *:"$program") [[ $file == */* ]] || exit $status ;;
      esac
      if [[ $file && $status == 12[67] ]]; then
        [ -e "$file" ] || [ ! -L "$file" ] ||
          say "is a link to $(readlink -- "$file"), which $NM_HOST does not have."
        [ -e "$file" ] || say "does not exist on $NM_HOST. Bring a file of yours along with -f."
        [ ! -d "$file" ] || say "is a folder, not a program."
        [ ! "$program" ] || [ -x "$file" ] ||
          say "is not executable for $USER on $NM_HOST. Check its mode, and that its disk is not mounted noexec."
      fi
      [ -f "$file" ] && read -r -n 1000 line 2>/dev/null <"$file" || [ "$line" ] || exit $status
      if [ "$WEFT_IMAGE" ]; then
        case $program:$line in
          # The program that starts the command there has named what the image lacks.
          ?*:'#!'*) exit $status ;;
          *:$'\\x7fELF'*) require_own_processor; exit $status ;;
        esac
      fi
      case $status:$line in
        126:$'\\x7fELF'*) require_own_processor ;;
        127:$'\\x7fELF'*)
          loader=$(head -c 4096 -- "$file" | grep -aoEm 1 '/[[:alnum:]/._+-]*/ld[[:alnum:]._-]*\\.so[.0-9]*')
          [ ! "$loader" ] || [ -e "$loader" ] ||
            say "is to be loaded by $loader, which $NM_HOST does not have. Link it statically, or use --image."
          ;;
        *:$'\\x7fELF'*) ;;
        126:MZ*) say "is a program for Windows." ;;
        126:$'\\xcf\\xfa\\xed\\xfe'* | 126:$'\\xca\\xfe\\xba\\xbe'*) say "is a program for macOS, or a Java class." ;;
        *:$'\\xff\\xfe'* | *:$'\\xfe\\xff'*) say "is in UTF-16. Save it as UTF-8, without a byte order mark." ;;
        *:$'\\xef\\xbb\\xbf'*) say "starts with a byte order mark (BOM). Save it without one, or use dos2unix." ;;
        *$'\\r') say "has Windows line ends (CRLF). Convert it with dos2unix." ;;
        12[67]:'#!'*)
          read -r interpreter _ <<<"${line#??}"
          [ ! "$program" ] || [ -x "$interpreter" ] ||
            say "is to be run by $interpreter, which $NM_HOST does not have."
          ;;
        *:'#!'*) ;;
        *)
          [[ ! $program || $file != *.@(py|pl|rb|R|js) ]] ||
            say "has no #! line, so it was run as a shell script. Add one, or name its interpreter."
          ;;
      esac
      """;

  private StartDiagnosis() {}
}
