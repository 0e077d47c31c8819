package io.weft.mr.runs;

import java.io.IOException;

/** Stored records that are not as they were written. */
public final class DamagedDataException extends IOException {
  DamagedDataException(String origin, String symptom) {
    super(origin + " is damaged: " + symptom + ".");
  }
}
