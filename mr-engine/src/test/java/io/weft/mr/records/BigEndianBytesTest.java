package io.weft.mr.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BigEndianBytesTest {
  @Property(tries = 300, seed = "1")
  void equalSeesEachByteOfTheRangeAndNoOther(
      @ForAll @IntRange(max = 20) int length,
      @ForAll @IntRange(max = 20) int bytesAfter,
      @ForAll long seed) {
    Random random = new Random(seed);
    byte[] left = new byte[3 + length + bytesAfter];
    byte[] right = new byte[length + random.nextInt(20)];
    random.nextBytes(left);
    random.nextBytes(right);
    System.arraycopy(left, 3, right, 0, length);

    for (int changed = 0; changed < left.length; changed++) {
      byte[] other = left.clone();
      other[changed] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      assertThat(BigEndianBytes.equal(other, 3, right, 0, length))
          .isEqualTo(Arrays.equals(other, 3, 3 + length, right, 0, length));
    }
  }
}
