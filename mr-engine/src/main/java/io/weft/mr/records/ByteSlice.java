package io.weft.mr.records;

/** A movable window on bytes that belong to someone else. */
public final class ByteSlice {
  private byte[] bytes = new byte[0];
  private int offset;
  private int length;

  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public void set(byte[] bytes, int offset, int length) {
    // Storing a reference costs a write barrier, and the array seldom changes.
    if (this.bytes != bytes) {
      this.bytes = bytes;
    }
    this.offset = offset;
    this.length = length;
  }
}
