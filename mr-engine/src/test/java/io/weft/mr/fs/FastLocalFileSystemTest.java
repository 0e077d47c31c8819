package io.weft.mr.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FastLocalFileSystemTest {
  private final LocalFileSystem ours = new FastLocalFileSystem();
  private final LocalFileSystem hadoops = new LocalFileSystem();
  private final Random random = new Random(1);
  @TempDir File folder;

  @BeforeEach
  void initialize() throws IOException {
    for (LocalFileSystem files : Arrays.asList(ours, hadoops)) {

      files.initialize(URI.create("file:///"), new Configuration(false));
      files.setConf(new Configuration(false));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 512, 65_536, 200_001})
  void writesTheFilesAndChecksumsThatHadoopDoes(int size) throws IOException {
    byte[] data = bytes(size);
    write(ours, "ours", data);
    write(hadoops, "hadoops", data);

    assertThat(new File(folder, "ours")).hasBinaryContent(data);
    assertThat(new File(folder, ".ours.crc"))
        .hasSameBinaryContentAs(new File(folder, ".hadoops.crc"));
  }

  @Test
  void readsSeeksAndSkipsAsHadoopDoes() throws IOException {
    int size = 300_000;
    Path file = write(ours, "file", bytes(size));
    try (FSDataInputStream actual = ours.open(file);
        FSDataInputStream expected = hadoops.open(file)) {
      for (int step = 0; step < 2000; step++) {
        int amount = random.nextInt(1 << random.nextInt(18));
        switch (random.nextInt(4)) {
          case 0 -> assertThat(actual.read()).isEqualTo(expected.read());
          case 1 -> assertThat(actual.skip(amount)).isEqualTo(expected.skip(amount));
          case 2 -> {
            long position = Math.max(0, expected.getPos() - amount);
            actual.seek(position);
            expected.seek(position);
          }
          default -> assertThat(read(actual, amount)).isEqualTo(read(expected, amount));
        }
        assertThat(actual.getPos()).isEqualTo(expected.getPos());
      }
      assertThatThrownBy(() -> actual.seek(size + 1)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void noticesDamage() throws IOException {
    Path file = write(ours, "file", new byte[5000]);
    try (RandomAccessFile raw = new RandomAccessFile(new File(folder, "file"), "rw")) {
      raw.seek(3000);
      raw.write(1);
    }

    try (FSDataInputStream in = ours.open(file)) {
      assertThatThrownBy(in::readAllBytes).isInstanceOf(ChecksumException.class);
    }
  }

  @Test
  void setsAndDescribesPermissionsAsHadoopDoes() throws IOException {
    Path file = write(ours, "a/b c", bytes(10));
    ours.setPermission(file.getParent(), new FsPermission("1750"));

    for (Path path : Arrays.asList(file, file.getParent())) {
      FileStatus expected = hadoops.getFileStatus(path);
      assertThat(ours.getFileStatus(path))
          .returns(expected.getPermission(), FileStatus::getPermission)
          .returns(expected.getOwner(), FileStatus::getOwner)
          .returns(expected.getGroup(), FileStatus::getGroup)
          .returns(expected.getLen(), FileStatus::getLen)
          .returns(expected.getModificationTime(), FileStatus::getModificationTime)
          .returns(expected.getPath(), FileStatus::getPath);
    }
    assertThat(ours.getFileStatus(file.getParent()).getPermission()).hasToString("rwxr-x--T");
    assertThatThrownBy(() -> ours.getFileStatus(new Path(file, "below")))
        .isInstanceOf(FileNotFoundException.class);
  }

  @Test
  void doesNotOverwriteUnlessAskedTo() throws IOException {
    byte[] data = bytes(10);
    Path file = write(ours, "file", data);

    assertThatThrownBy(() -> ours.create(file, false))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(new File(folder, "file")).hasBinaryContent(data);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "*",
        "*/*",
        "a/?",
        "{a/x,b}",
        "{a,b}/[x-y]",
        "a/x",
        "a/none",
        "none/*",
        "{no/a,no/b}",
        "a/x/*",
        "*/x/y",
        "a/\\*",
        "*/../a"
      })
  void findsByAPatternWhatHadoopFinds(String pattern) throws IOException {
    for (String name : List.of("a/x", "a/y", "a/*", "b/x/y", "c")) {
      write(ours, name, bytes(1));
    }
    for (LocalFileSystem files : List.of(ours, hadoops)) {
      files.setWorkingDirectory(new Path(folder.toURI()));
    }

    for (Path path :
        List.of(new Path("./" + pattern), new Path("file:" + folder + "/" + pattern))) {
      assertThat(ours.globStatus(path)).isEqualTo(hadoops.globStatus(path));
    }
  }

  @Test
  void aNameMayHaveAColon() throws IOException {
    byte[] data = bytes(10);
    Path file = write(ours, "at 16:00/log_16:00:00.txt", data);
    Path renamed = new Path(file + ":old");

    assertThat(ours.rename(file, renamed)).isTrue();

    for (Path pattern : List.of(renamed, new Path(folder + "/*/*"))) {
      assertThat(ours.globStatus(pattern)).extracting(FileStatus::getPath).containsExactly(renamed);
    }
    try (FSDataInputStream in = ours.open(renamed)) {
      assertThat(in.readAllBytes()).isEqualTo(data);
    }
    assertThat(ours.delete(renamed, false)).isTrue();
    assertThat(new File(folder, "at 16:00")).isEmptyDirectory();
  }

  private byte[] bytes(int size) {
    byte[] data = new byte[size];
    random.nextBytes(data);
    return data;
  }

  private Path write(LocalFileSystem files, String name, byte[] data) throws IOException {
    Path file = new Path(new File(folder, name).toURI());
    try (FSDataOutputStream out = files.create(file)) {
      for (int done = 0; done < data.length; ) {
        out.write(data[done++]);
        int count = Math.min(data.length - done, random.nextInt(1 << random.nextInt(18)));
        out.write(data, done, count);
        done += count;
      }
    }
    return file;
  }

  private static byte[] read(FSDataInputStream in, int most) throws IOException {
    byte[] buffer = new byte[most];
    return Arrays.copyOf(buffer, Math.max(0, in.read(buffer, 0, most)));
  }
}
