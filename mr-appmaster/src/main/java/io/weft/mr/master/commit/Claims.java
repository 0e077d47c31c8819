package io.weft.mr.master.commit;

import java.io.IOException;

/** Where claims are kept, for all masters of a job to see. */
public interface Claims {
  /** Atomically makes this the claim on that master's output, and returns it, unless it has one. */
  Claim claim(int master, Claim wanted) throws IOException;
}
