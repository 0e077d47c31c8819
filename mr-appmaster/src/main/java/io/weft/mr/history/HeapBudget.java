package io.weft.mr.history;

import io.weft.common.errors.WeftException;
import io.weft.common.web.DisplayFormats;

/**
 * The part of the heap that one reader may fill with a history, which its user wrote.
 *
 * @param remedy what to do about a history that does not fit
 */
public record HeapBudget(int bytes, String remedy) {
  private static final int MAX_BYTES = 1 << 30;

  /** How many times its size a crafted message can take once parsed, with room to spare. */
  private static final int MESSAGE_EXPANSION = 128;

  private static final int XML_EXPANSION = 32;

  /** Such text may all be shown at once, escaped. */
  private static final int TEXT_EXPANSION = 16;

  public static HeapBudget of(long bytes, String remedy) {
    return new HeapBudget((int) Math.min(MAX_BYTES, bytes), remedy);
  }

  /** For a command or a driver. */
  static HeapBudget ofClient() {
    return of(
        Runtime.getRuntime().maxMemory() / 2,
        "The limit is half of this program's heap, up to 1 GiB.");
  }

  static long ofText(String text) {
    return (long) TEXT_EXPANSION * text.length();
  }

  public int messageBytes() {
    return bytes / MESSAGE_EXPANSION;
  }

  public int xmlBytes() {
    return bytes / XML_EXPANSION;
  }

  /** For before a record is parsed. */
  public void admit(int recordBytes) {
    require(recordBytes <= messageBytes());
  }

  public void require(boolean fits) {
    if (!fits) {
      throw WeftException.invalidRequest(
          "The job's history may need more than the %s of heap that it can have. %s"
              .formatted(DisplayFormats.bytes(bytes), remedy));
    }
  }
}
