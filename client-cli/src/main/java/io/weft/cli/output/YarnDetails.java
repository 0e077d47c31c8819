package io.weft.cli.output;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.text.PlainText;

/** One thing's status as YARN prints it: a title, then indented "Key : value" lines. */
public final class YarnDetails {
  private final StringBuilder text;

  public YarnDetails(String title) {
    this.text = new StringBuilder(title).append(" : ");
  }

  @CanIgnoreReturnValue
  public YarnDetails addUnindented(String key, String value) {
    text.append('\n').append(key).append(" : ").append(PlainText.oneLine(value));
    return this;
  }

  /** A value's further lines are indented more, so that none can pass as a key. */
  @CanIgnoreReturnValue
  public YarnDetails add(String key, Object value) {
    text.append("\n\t")
        .append(PlainText.oneLine(key))
        .append(" : ")
        .append(PlainText.indented(value.toString().strip()).replace("\n", "\n\t"));
    return this;
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
