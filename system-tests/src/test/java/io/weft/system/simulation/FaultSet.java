package io.weft.system.simulation;

/** How much goes wrong in one run. The less does, the more is promised. */
enum FaultSet {
  /** Daemons fail, nodes only briefly. Nothing may run twice. */
  DAEMONS_FAIL,

  /** So do ApplicationMasters. The commands of {@code weft run} must still run once. */
  MASTERS_FAIL,

  /** So do machines, disks and any container. Work may be repeated, but must come out right. */
  ANYTHING_FAILS
}
