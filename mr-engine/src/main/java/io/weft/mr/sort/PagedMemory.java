package io.weft.mr.sort;

import io.weft.mr.records.BigEndianBytes;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Memory that grows a page at a time, and in which one {@code int} is an address. Released pages
 * serve the next batch or the next task, unless the heap needs the room.
 */
final class PagedMemory {
  private static final int OFFSET_BITS = 18;

  /** With its header, a page's array divides the collector's regions evenly. */
  private static final int ARRAY_BYTES = (1 << OFFSET_BITS) - 64;

  /** What is left over lets the last key be read as whole words, like all the others. */
  static final int PAGE_BYTES = ARRAY_BYTES - BigEndianBytes.SHORT_BYTES;

  private static SoftReference<Deque<byte[]>> pool = new SoftReference<>(null);

  private byte[][] pages = new byte[16][];
  private int pageCount;
  private int nextAddress;
  private int roomBytes;
  private long usedBytes;

  static int offset(int address) {
    return address & ((1 << OFFSET_BITS) - 1);
  }

  byte[] page(int address) {
    return pages[address >>> OFFSET_BITS];
  }

  /** Reserves at most {@link #PAGE_BYTES}, which may hold anything. */
  int allocate(int length) {
    if (length > roomBytes) {
      usedBytes += roomBytes;
      nextAddress = add(takeFromPool());
      roomBytes = PAGE_BYTES;
    }
    int address = nextAddress;
    nextAddress += length;
    roomBytes -= length;
    usedBytes += length;
    return address;
  }

  /** Takes over an array that is larger than a page, and returns the address of its start. */
  int adopt(byte[] oversized) {
    usedBytes += oversized.length;
    return add(oversized);
  }

  long usedBytes() {
    return usedBytes;
  }

  /** Ends the life of every address. */
  void release() {
    for (int i = 0; i < pageCount; i++) {
      if (pages[i].length == ARRAY_BYTES) {
        giveToPool(pages[i]);
      }
    }
    pages = new byte[0][];
    pageCount = 0;
  }

  private int add(byte[] page) {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount);
    }
    pages[pageCount] = page;
    return pageCount++ << OFFSET_BITS;
  }

  private static synchronized byte[] takeFromPool() {
    Deque<byte[]> free = pool.get();
    return free == null || free.isEmpty() ? new byte[ARRAY_BYTES] : free.pop();
  }

  private static synchronized void giveToPool(byte[] page) {
    Deque<byte[]> free = pool.get();
    if (free == null) {
      free = new ArrayDeque<>();
      pool = new SoftReference<>(free);
    }
    free.push(page);
  }
}
