package io.weft.sdk.journal;

import java.io.IOException;

/** Bytes of a journal are not those that were written, so records may be missing from there on. */
public final class DamagedJournalException extends IOException {
  public DamagedJournalException(String name, long position) {
    super(name + " is damaged in the record at byte " + position);
  }
}
