package io.weft.mr.zstd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.weft.common.testing.Prerequisites;
import io.weft.mr.fs.FastLocalFileSystem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** weft's zstd codec, and Hadoop's others beside it, with no native library of Hadoop's. */
class CodecsTest {
  private static final byte[] TEXT =
      new Random(1)
          .ints(60_000, 0, 5000)
          .mapToObj(Integer::toString)
          .collect(joining("\n"))
          .getBytes(UTF_8);

  @TempDir File folder;
  private final Configuration configuration = new Configuration(false);

  @ParameterizedTest
  @CsvSource({"zst, zstd", "gz, gzip", "bz2, bzip2"})
  void aCodecAndItsProgramReadEachOther(String extension, String program) throws Exception {
    CompressionCodec codec = codec(extension);
    byte[] theirs = filter(TEXT, program, "-c");

    assertThat(decompress(codec, Bytes.concat(theirs, theirs))).isEqualTo(Bytes.concat(TEXT, TEXT));
    assertThat(filter(compress(codec, TEXT), program, "-dc")).isEqualTo(TEXT);
    assertThat(filter(compress(codec, new byte[0]), program, "-dc")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zst", "gz", "bz2", "deflate", "lz4", "snappy"})
  void sequenceFilesKeepTheirRecords(String extension) throws IOException {
    FastLocalFileSystem.configure(configuration);
    List<String> values = List.of("", "short", new String(TEXT, UTF_8), "last");
    for (CompressionType type : List.of(CompressionType.RECORD, CompressionType.BLOCK)) {
      Path file = new Path(new File(folder, type.name()).toURI());
      try (SequenceFile.Writer writer =
          SequenceFile.createWriter(
              configuration,
              SequenceFile.Writer.file(file),
              SequenceFile.Writer.keyClass(NullWritable.class),
              SequenceFile.Writer.valueClass(Text.class),
              SequenceFile.Writer.compression(type, codec(extension)))) {
        for (String value : values) {
          writer.append(NullWritable.get(), new Text(value));
        }
      }

      List<String> read = new ArrayList<>();
      try (var reader = new SequenceFile.Reader(configuration, SequenceFile.Reader.file(file))) {
        for (Text value = new Text(); reader.next(NullWritable.get(), value); ) {
          read.add(value.toString());
        }
      }
      assertThat(read).as("by %s", type).isEqualTo(values);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 4096, 1 << 20})
  void zstdWorksWithAnyBufferSize(int bytes) throws IOException {
    ZStandardCodec codec = (ZStandardCodec) codec("zst");
    configuration.setInt("io.compression.codec.zstd.buffersize", bytes);
    byte[] plain = Bytes.concat(TEXT, new byte[300_000]);
    ByteArrayOutputStream stored = new ByteArrayOutputStream();

    try (OutputStream out = codec.createOutputStream(stored, codec.createCompressor())) {
      for (int from = 0, length = 1; from < plain.length; from += length, length *= 2) {
        out.write(plain, from, Math.min(length, plain.length - from));
      }
    }

    InputStream source = new ByteArrayInputStream(stored.toByteArray());
    try (InputStream in = codec.createInputStream(source, codec.createDecompressor())) {
      assertThat(in.readAllBytes()).isEqualTo(plain);
    }
  }

  @Test
  void zstdTakesTheConfiguredLevelAlsoFromThePool() throws IOException {
    int usual = compress(codec("zst"), TEXT).length;

    configuration.setInt("io.compression.codec.zstd.level", 19);

    assertThat(compress(codec("zst"), TEXT)).hasSizeLessThan(usual);
  }

  @Test
  void zstdPassesOverSkippableFrames() throws IOException {
    byte[] skippable = {0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7};
    byte[] stored = Bytes.concat(skippable, compress(codec("zst"), TEXT), skippable);

    assertThat(decompress(codec("zst"), stored)).isEqualTo(TEXT);
  }

  @Test
  void zstdRefusesDataThatIsCutShortOrIsNotItsOwn() throws IOException {
    CompressionCodec codec = codec("zst");
    byte[] stored = compress(codec, TEXT);

    assertThatThrownBy(() -> decompress(codec, Arrays.copyOf(stored, stored.length - 1)))
        .isInstanceOf(EOFException.class);
    assertThatThrownBy(() -> decompress(codec, TEXT))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("as zstd");
    assertThat(decompress(codec, stored)).isEqualTo(TEXT);
  }

  @Test
  void zstdDecompressesBetweenDirectBuffers() throws IOException {
    ZStandardCodec codec = (ZStandardCodec) codec("zst");
    byte[] stored = compress(codec, TEXT);
    ByteBuffer source = ByteBuffer.allocateDirect(stored.length).put(stored).flip();
    ByteBuffer target = ByteBuffer.allocateDirect(TEXT.length);

    codec.createDirectDecompressor().decompress(source, target);

    assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(TEXT));
  }

  private CompressionCodec codec(String extension) {
    return new CompressionCodecFactory(configuration).getCodec(new Path("data." + extension));
  }

  private static byte[] compress(CompressionCodec codec, byte[] plain) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out = codec.createOutputStream(stored)) {
      out.write(plain);
    }
    return stored.toByteArray();
  }

  private static byte[] decompress(CompressionCodec codec, byte[] stored) throws IOException {
    try (InputStream in = codec.createInputStream(new ByteArrayInputStream(stored))) {
      return in.readAllBytes();
    }
  }

  private byte[] filter(byte[] input, String program, String option) throws Exception {
    Prerequisites.require(new File("/usr/bin", program).canExecute(), program);
    File file = Files.write(new File(folder, "input").toPath(), input).toFile();
    Process process = new ProcessBuilder(program, option).redirectInput(file).start();
    byte[] output = process.getInputStream().readAllBytes();
    assertThat(process.waitFor()).isZero();
    return output;
  }
}
