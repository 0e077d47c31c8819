package io.weft.shell;

import com.google.common.base.Splitter;
import io.weft.common.errors.WeftException;
import io.weft.proto.shell.ShellJob;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sets of members, written as {@code --only} takes them: {@code 3,17-20}. */
public final class MemberIndexes {
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9}))?");

  private MemberIndexes() {}

  /** Those that the job runs. Refuses a list that is malformed, or names others than it has. */
  public static BitSet of(ShellJob job) {
    BitSet indexes = new BitSet();
    if (job.getOnly().isEmpty()) {
      indexes.set(0, job.getCount());
      return indexes;
    }
    for (String item : Splitter.on(',').trimResults().split(job.getOnly())) {
      Matcher range = RANGE.matcher(item);
      if (!range.matches()) {
        throw WeftException.invalidRequest(
            "--only takes indexes and ranges such as 3,17-20, not '" + item + "'.");
      }
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (last < first) {
        throw WeftException.invalidRequest("--only: put the lower end of " + item + " first.");
      }
      if (last >= job.getCount()) {
        throw WeftException.invalidRequest(
            "--only names %d, but with -n %d the last index is %d. Give -n the size of the whole job."
                .formatted(last, job.getCount(), job.getCount() - 1));
      }
      indexes.set(first, last + 1);
    }
    return indexes;
  }

  public static String format(BitSet indexes) {
    StringJoiner text = new StringJoiner(",");
    int first = indexes.nextSetBit(0);
    while (first >= 0) {
      int last = indexes.nextClearBit(first) - 1;
      text.add(last == first ? Integer.toString(first) : first + "-" + last);
      first = indexes.nextSetBit(last + 1);
    }
    return text.toString();
  }
}
